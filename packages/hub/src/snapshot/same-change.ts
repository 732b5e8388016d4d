// A cluster that joins, leaves or is relabelled can add a dependency of its own to a placement, or take one away. That
// needs a new revision, but nobody has changed anything: the rollout goes on as it was, with its halt and its approvals.
import type { ResourceSnapshot } from '@skein/common';
import type { Manifest } from '../select/manifest.ts';
import type { Content, Revision } from './history.ts';

/** The revision that first had this one's change. */
export function changeOf({ spec }: ResourceSnapshot): number {
  return spec.continues ?? spec.revision;
}

/** Whether a draft differs from a revision in nothing but which dependencies it holds for single clusters. */
export function isSameChange(
  { snapshot: { spec }, shards }: Pick<Revision, 'snapshot' | 'shards'>,
  draft: Content,
  manifests: ReadonlyMap<string, Manifest>,
): boolean {
  if (spec.overrides !== draft.overrides || !draft.clusterDependencies) return false;
  const before = new Map(shards.flatMap((shard) => shard.manifests.map(({ key, digest }) => [key, digest])));
  const [mayGo, mayCome] = [new Set(spec.clusterDependencies), new Set(draft.clusterDependencies)];
  return (
    before.keys().every((key) => manifests.has(key) || mayGo.has(key)) &&
    manifests.values().every(({ key, digest }) => (before.has(key) ? before.get(key) === digest : mayCome.has(key)))
  );
}
