// A cluster that joins, leaves or is relabelled can add a dependency of its own to a placement, or take one away. That
// needs a new revision, but nobody has changed anything: the rollout goes on as it was, with its halt and its approvals.
// So it is when an upgraded hub adds the dependencies that an earlier release did not place, and when a data source is
// added, which concerns only clusters that could not have the revision without it.
import type { ResourceSnapshot } from '@skein/common';
import type { Content, Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';

type Drafted = Pick<Selection, 'manifests' | 'ownedDependencies' | 'dataSources'>;

/** The revision that first had this one's change. */
export function changeOf({ spec }: ResourceSnapshot): number {
  return spec.continues ?? spec.revision;
}

/** The dependencies that a draft may add to a revision. Hubs that wrote format 1 placed none that has a controller. */
function mayComeAfter({ spec }: ResourceSnapshot, draft: Content, { ownedDependencies }: Drafted): Set<string> {
  return new Set([...(draft.clusterDependencies ?? []), ...(spec.format === 1 ? ownedDependencies : [])]);
}

/** False when {@link isSameChange} would be, for which the revision's shards need not be read. */
export function maybeSameChange(snapshot: ResourceSnapshot, draft: Content, drafted: Drafted): boolean {
  if (snapshot.spec.overrides !== draft.overrides || snapshot.spec.steps !== draft.steps) return false;
  return draft.clusterDependencies !== undefined || mayComeAfter(snapshot, draft, drafted).size > 0;
}

/** Whether a draft differs from a revision in nothing but such dependencies. */
export function isSameChange(
  { snapshot, shards, dataShards = [] }: Pick<Revision, 'snapshot' | 'shards' | 'dataShards'>,
  draft: Content,
  drafted: Drafted,
): boolean {
  if (!maybeSameChange(snapshot, draft, drafted)) return false;
  const { manifests, dataSources } = drafted;
  const sources = dataShards.flatMap((shard) => shard.manifests);
  if (sources.some(({ key, digest }) => dataSources.get(key)?.digest !== digest)) return false;
  const before = new Map(shards.flatMap((shard) => shard.manifests.map(({ key, digest }) => [key, digest])));
  const [mayGo, mayCome] = [new Set(snapshot.spec.clusterDependencies), mayComeAfter(snapshot, draft, drafted)];
  return (
    before.keys().every((key) => manifests.has(key) || mayGo.has(key)) &&
    manifests.values().every(({ key, digest }) => (before.has(key) ? before.get(key) === digest : mayCome.has(key)))
  );
}
