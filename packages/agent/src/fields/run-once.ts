// Jobs and Pods run once. Creating one again repeats its effects.
import { getAt, groupKindOf, hasFinished, type KubeObject } from '@skein/kube';
import { digestOf } from './owned.ts';

/** A digest of what the object runs, or `undefined` for other kinds. */
export function runDigest(manifest: KubeObject): string | undefined {
  const kind = groupKindOf(manifest);
  if (kind === 'batch/Job') return digestOf(getAt(manifest, '/spec/template/spec'));
  return kind === '/Pod' ? digestOf(manifest['spec']) : undefined;
}

/** A Job's `ttlSecondsAfterFinished` in milliseconds, or `undefined` if the member never deletes it by itself. */
export function cleanUpDelayMs(manifest: KubeObject): number | undefined {
  const seconds = groupKindOf(manifest) === 'batch/Job' && getAt(manifest, '/spec/ttlSecondsAfterFinished');
  return typeof seconds === 'number' ? seconds * 1000 : undefined;
}

/** Whether a Job or Pod has run to its end. A Pod that is deleted while it runs also gets a final phase, and does not count. */
export function ranToEnd(live: KubeObject): boolean {
  const kind = groupKindOf(live);
  return hasFinished(kind, live) && !(kind === '/Pod' && live.metadata.deletionTimestamp);
}
