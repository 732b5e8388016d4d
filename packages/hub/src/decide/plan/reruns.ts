// A Job or Pod that is deleted and created again on the hub is a new run, even with the same content. Revisions cannot
// say so, since the deletion may fall between two of them. So each cluster is first sent its Works without the object,
// and gets it again once it has let go of the earlier run.
import type { BindingSpec, Placement } from '@skein/common';
import type { Plan } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { keyBits } from '../../model/shard.ts';
import type { PlacementHealth } from '../health/placement-health.ts';

export interface Runs {
  /** By key: the run of each selected Job and Pod, and of deleted ones that a cluster may still have. */
  known: ReadonlyMap<string, string>;
  /** The keys whose run differs from that in the last plan. An object restored from a backup is not a new run. */
  renewed: readonly string[];
}

/** Runs are stored with their placement's UID, which a restore of the whole hub changes along with those of the Jobs. */
export function runEntries({ metadata }: Placement, runs: Runs['known']): Entries {
  return new Map(runs.entries().map(([key, run]) => [key, `${metadata.uid}/${run}`]));
}

function storedRuns({ metadata }: Placement, entries: Entries): Runs['known'] {
  const prefix = `${metadata.uid}/`;
  const own = entries.entries().filter(([, value]) => value.startsWith(prefix));
  return new Map(own.map(([key, value]) => [key, value.slice(prefix.length)]));
}

export interface RunsInput {
  placement: Placement;
  selection: Selection;
  before: Plan | undefined;
  /** What the last leader stored, for when there is no plan before. */
  stored: Entries;
  placementHealth: PlacementHealth;
}

export function trackRuns({ placement, selection, before, stored, placementHealth }: RunsInput): Runs {
  if (selection === before?.selection) return { known: before.runs, renewed: [] };
  const known = new Map<string, string>();
  for (const [key, { source }] of selection.objects) if (source.run) known.set(key, source.run);
  const renewed: string[] = [];
  for (const [key, run] of before?.runs ?? storedRuns(placement, stored)) {
    if (!known.has(key)) {
      if (!before || before.targets.keys().some((cluster) => placementHealth.mayHold(cluster, key)))
        known.set(key, run);
    } else if (known.get(key) !== run && !selection.objects.get(key)?.source.restored) renewed.push(key);
  }
  return { known, renewed };
}

/** Lets an agent tell this run from one that it has released. A restored object's UID says nothing about that. */
export function runToSend({ selection, runs }: Plan, key: string): string | undefined {
  return selection.objects.get(key)?.source.restored ? undefined : runs.get(key);
}

/** The objects that a cluster must not be sent yet: it may have an earlier run, or its revision has that run's content. */
export function earlierRuns(
  spec: BindingSpec,
  revision: Revision,
  selection: Selection,
  { renewed }: Runs,
  placementHealth: PlacementHealth,
): string[] {
  const hasOldContent = (key: string): boolean => {
    const shard = revision.shards.find(({ bucket }) => keyBits(key).startsWith(bucket));
    const manifest = shard?.manifests.find((each) => each.key === key);
    return manifest !== undefined && manifest.digest !== selection.manifests.get(key)?.digest;
  };
  const candidates = new Set([...(spec.earlierRuns ?? []), ...renewed]);
  return [...candidates].filter((key) => placementHealth.mayHold(spec.clusterName, key) || hasOldContent(key)).sort();
}
