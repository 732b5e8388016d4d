// Selectors as a query carries them. The hub's API server reads each one first, and refuses any that is malformed.
import { getAt, matchesLabels, type KubeObject, type LabelSelector } from '@skein/kube';

type Expression = NonNullable<LabelSelector['matchExpressions']>[number];

export interface LabelTerm {
  key: string;
  text: string;
  matches(labels: Record<string, string> | undefined): boolean;
}

export interface FieldTerm {
  field: string;
  equal: boolean;
  value: string;
}

const LABEL_TERM = /^(!?)\s*([^\s!=<>()]+)\s*(==?|!=|<|>|in|notin|)\s*\(?([^()]*)\)?$/;

export function parseLabelTerms(selector: string): LabelTerm[] {
  const texts = selector.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .map((text) => {
      const [, not, key = '', sign = '', list = ''] = LABEL_TERM.exec(text) ?? [];
      const values = list.split(',').map((value) => value.trim());
      if (sign === '<' || sign === '>') {
        const order = sign === '<' ? -1 : 1;
        const matches: LabelTerm['matches'] = (labels) =>
          /^\d+$/.test(labels?.[key] ?? '') && Math.sign(Number(labels?.[key]) - Number(list)) === order;
        return { key, text, matches };
      }
      const positive: Expression['operator'] = sign === '!=' || sign === 'notin' ? 'NotIn' : 'In';
      const operator = sign ? positive : not ? 'DoesNotExist' : 'Exists';
      return {
        key,
        text,
        matches: (labels) => matchesLabels({ matchExpressions: [{ key, operator, values }] }, labels),
      };
    });
}

export function parseFieldTerms(selector: string): FieldTerm[] {
  return (selector.match(/(?:\\.|[^,])+/gs) ?? []).map((text) => {
    const [, field = '', sign, value = ''] = /^(.*?)(!=|==|=)(.*)$/s.exec(text) ?? [];
    return { field, equal: sign !== '!=', value: value.replaceAll(/\\(.)/gs, '$1') };
  });
}

export function formatFieldTerms(terms: readonly FieldTerm[]): string {
  return terms
    .map(({ field, equal, value }) => `${field}${equal ? '=' : '!='}${value.replaceAll(/[\\,=]/g, '\\$&')}`)
    .join();
}

export function matchesFields(terms: readonly FieldTerm[], object: KubeObject): boolean {
  return terms.every(({ field, equal, value }) => {
    const found = (getAt(object, `/${field.replaceAll('.', '/')}`) ?? '') as string | number;
    return (String(found) === value) === equal;
  });
}
