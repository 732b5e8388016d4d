import { groupKindOf, isRecord, ownField, type KubeObject } from '@skein/kube';

/** Replaces a Secret's values. It is not base64, so that an API server refuses masked output instead of storing it. */
const MASK = '***';

/** A Secret without its values. Those that differ in `other` are marked with `side`, so that a diff shows them. */
export function masked(object: KubeObject, other?: KubeObject, side?: 'before' | 'after'): KubeObject {
  if (groupKindOf(object) !== '/Secret') return object;
  const result = { ...object };
  for (const field of ['data', 'stringData']) {
    const [values, others] = [object[field], other?.[field]];
    if (values === undefined) continue;
    const mask = (key: string, value: unknown): string =>
      isRecord(others) && (ownField(others, key) ?? value) !== value ? `${MASK} (${side})` : MASK;
    result[field] = isRecord(values)
      ? Object.fromEntries(Object.entries(values).map(([key, value]) => [key, mask(key, value)]))
      : MASK;
  }
  return result;
}
