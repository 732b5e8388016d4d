// Jobs and Pods run once. Creating one again repeats its effects.
import { getAt, groupKindOf, type Condition, type KubeObject } from '@skein/kube';
import { digestOf } from './owned.ts';

/** A digest of what the object runs, or `undefined` for other kinds. */
export function runDigest(manifest: KubeObject): string | undefined {
  const kind = groupKindOf(manifest);
  if (kind === 'batch/Job') return digestOf(getAt(manifest, '/spec/template/spec'));
  return kind === '/Pod' ? digestOf(manifest['spec']) : undefined;
}

/** How long after it has finished the member deletes it by itself, if it does. */
export function cleanUpDelayMs(manifest: KubeObject): number | undefined {
  const seconds = groupKindOf(manifest) === 'batch/Job' && getAt(manifest, '/spec/ttlSecondsAfterFinished');
  return typeof seconds === 'number' ? seconds * 1000 : undefined;
}

export function hasFinished(live: KubeObject): boolean {
  const kind = groupKindOf(live);
  const { phase, conditions } = (live['status'] ?? {}) as { phase?: string; conditions?: Condition[] };
  // A running Pod that is deleted also ends in one of these phases.
  if (kind === '/Pod') return (phase === 'Succeeded' || phase === 'Failed') && !live.metadata.deletionTimestamp;
  if (kind !== 'batch/Job') return false;
  return (
    conditions?.some(({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True') ?? false
  );
}
