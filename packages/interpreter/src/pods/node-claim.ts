// Karmada passes node claims through Kubernetes' types, which lose unknown fields and empty values. So does this.
import { isRecord } from '@skein/kube';
import { fieldsOf, omitEmpty, recordsOf, type Fields } from '../model/fields.ts';

function toToleration({ key, operator, value, effect, tolerationSeconds }: Fields): Fields {
  const texts = omitEmpty({ key, operator, value, effect });
  // Zero seconds means at once, and none means never.
  return tolerationSeconds === undefined || tolerationSeconds === null ? texts : { ...texts, tolerationSeconds };
}

function toMatches(matches: unknown): Fields[] {
  return recordsOf(matches).map(({ key = '', operator = '', values }) => ({ key, operator, ...omitEmpty({ values }) }));
}

function toTerm({ matchExpressions, matchFields }: Fields): Fields {
  return omitEmpty({ matchExpressions: toMatches(matchExpressions), matchFields: toMatches(matchFields) });
}

/** What a pod asks of a node, apart from resources. */
export function toNodeClaim({ hardNodeAffinity, nodeSelector, tolerations }: Fields): Fields {
  return omitEmpty({
    hardNodeAffinity: isRecord(hardNodeAffinity) && {
      nodeSelectorTerms: recordsOf(hardNodeAffinity['nodeSelectorTerms']).map(toTerm),
    },
    nodeSelector: Object.keys(fieldsOf(nodeSelector)).length > 0 && nodeSelector,
    tolerations: recordsOf(tolerations).map(toToleration),
  });
}
