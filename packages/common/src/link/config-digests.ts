// Under `sync.whenConfigChanges: Restart`, the hub lists on each workload the ConfigMaps and Secrets that its pods use,
// with a keyed digest of each one's data. The list is outside the pod template, so adding or dropping it rolls nothing.
// The agent restarts the pods when it writes a list that differs from the one on the member.
import type { KubeObject } from '@skein/kube';
import { GROUP } from '../api/names.ts';

/** Annotation on a workload: `KIND/NAME=DIGEST`, comma-separated. */
export const CONFIG_DIGESTS = `${GROUP}/config`;

/** `digests` is by `KIND/NAME`. */
export function formatConfigDigests(digests: Iterable<readonly [string, string]>): string {
  return Array.from(digests, (entry) => entry.join('=')).join(',');
}

export function configDigestsOf(workload: KubeObject | undefined): string | undefined {
  return workload?.metadata.annotations?.[CONFIG_DIGESTS];
}

/**
 * The keys of the objects whose data is new in `after`. There are none unless both have a list. An object that has left
 * the list does not count, since it may only have moved to another placement.
 */
export function changedConfig(before: string | undefined, after: KubeObject): string[] {
  if (before === undefined) return [];
  const known = new Set(before.split(','));
  const entries = configDigestsOf(after)?.split(',') ?? [];
  return entries.flatMap((entry) => {
    const [, kind, name] = /^(\w+)\/(.+)=/.exec(entry) ?? [];
    return name && !known.has(entry) ? `/${kind}/${after.metadata.namespace}/${name}` : [];
  });
}
