import { divideRoundingUp, formatQuantity, getAt, NANOS_PER_UNIT, parseQuantity } from '@skein/kube';
import { fieldsOf, omitEmpty, recordsOf, type Fields } from '../model/fields.ts';
import { toNodeClaim } from './node-claim.ts';

type Amounts = Map<string, bigint>;

const COUNTED = /^(cpu|memory|ephemeral-storage|pods)$|^(hugepages|attachable-volumes)-|\//;
const IN_BYTES = /^(memory|ephemeral-storage)$|^hugepages-/;

/** As the scheduler counts: CPU in thousandths, all else in whole units, rounded up. */
function amountsOf(resources: Fields): Amounts {
  const entries = Object.entries(resources).filter(([name]) => COUNTED.test(name));
  return new Map(
    entries.map(([name, quantity]) => {
      const unit = name === 'cpu' ? NANOS_PER_UNIT / 1000n : NANOS_PER_UNIT;
      return [name, divideRoundingUp(parseQuantity(quantity).nanos, unit) * unit];
    }),
  );
}

function combine(into: Amounts, resources: Fields, merge: (a: bigint, b: bigint) => bigint): void {
  for (const [name, amount] of amountsOf(resources)) into.set(name, merge(into.get(name) ?? 0n, amount));
}

/** Containers add up, init containers run one at a time, and the overhead comes on top. */
function effective(spec: Fields, resourcesOf: (container: Fields) => Fields): Fields | undefined {
  const amounts: Amounts = new Map();
  for (const container of recordsOf(spec['containers'])) combine(amounts, resourcesOf(container), (a, b) => a + b);
  for (const container of recordsOf(spec['initContainers']))
    combine(amounts, resourcesOf(container), (a, b) => (a > b ? a : b));
  combine(amounts, fieldsOf(spec['overhead']), (a, b) => a + b);
  const quantities = [...amounts]
    .filter(([, nanos]) => nanos > 0n)
    .map(([name, nanos]) => [name, formatQuantity({ nanos, format: IN_BYTES.test(name) ? 'binary' : 'decimal' })]);
  return quantities.length > 0 ? (Object.fromEntries(quantities) as Fields) : undefined;
}

function nonEmpty(fields: Fields): Fields | undefined {
  return Object.keys(fields).length > 0 ? fields : undefined;
}

/** What one pod of a template asks of a node. A limit with no request stands for one. */
export function podRequirements(template: Fields): Fields | undefined {
  const spec = fieldsOf(template['spec']);
  const nodeClaim = toNodeClaim({
    hardNodeAffinity: getAt(spec, '/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution'),
    nodeSelector: spec['nodeSelector'],
    tolerations: spec['tolerations'],
  });
  const resourceRequest = effective(spec, (container) => ({
    ...fieldsOf(getAt(container, '/resources/limits')),
    ...fieldsOf(getAt(container, '/resources/requests')),
  }));
  return nonEmpty(omitEmpty({ nodeClaim: nonEmpty(nodeClaim), resourceRequest }));
}
