// What `require("kube")` gives a script.
import { addQuantities, formatQuantity, isRecord, parseQuantity, quantityAsNumber } from '@skein/kube';
import { fieldsOf, type Fields } from '../model/fields.ts';
import { podDependencies } from '../pods/dependencies.ts';
import { podRequirements } from '../pods/requirements.ts';
import { fromLua } from './values.ts';

function toTemplate(value: unknown): Fields {
  if (!isRecord(value) && !Array.isArray(value)) throw new Error('it needs a pod template');
  return fieldsOf(fromLua(value, []));
}

export const KUBE_LIBRARY: Record<string, (...values: unknown[]) => unknown> = {
  resourceAdd: (...terms) => formatQuantity(addQuantities(terms.map((term) => parseQuantity(term ?? 0)))),
  getResourceQuantity(quantity) {
    const amount = quantityAsNumber(parseQuantity(quantity ?? 0));
    if (amount < 0 || amount === Infinity) throw new Error('the quantity is negative or too large');
    return amount;
  },
  accuratePodRequirements: (template) => podRequirements(toTemplate(template)),
  getPodDependencies: (template, namespace) =>
    podDependencies(toTemplate(template), typeof namespace === 'string' ? namespace : 'default'),
};
