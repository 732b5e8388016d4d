// A Job or Pod that is deleted and created again on the hub is a new run, even with the same content. Revisions cannot
// say so, since the deletion may fall between two of them. So each cluster is first sent its Works without the object,
// and gets it again once it has let go of the earlier run.
import type { BindingSpec } from '@skein/common';
import type { Selection } from '../select/selection.ts';
import type { Revision } from '../snapshot/history.ts';
import { keyBits } from '../snapshot/shard.ts';
import type { MemberFacts } from './member-facts.ts';
import type { Plan } from './plan.ts';

export interface Runs {
  /** By key: the run of each selected Job and Pod, and of deleted ones that a cluster may still have. */
  known: ReadonlyMap<string, string>;
  /** Those that are another run than in the last plan. */
  renewed: readonly string[];
}

export function trackRuns(selection: Selection, before: Plan | undefined, facts: MemberFacts): Runs {
  if (selection === before?.selection) return { known: before.runs, renewed: [] };
  const known = new Map<string, string>();
  for (const [key, { source }] of selection.objects) if (source.run) known.set(key, source.run);
  const renewed: string[] = [];
  for (const [key, run] of before?.runs ?? []) {
    if (known.has(key) && known.get(key) !== run) renewed.push(key);
    if (!known.has(key) && before?.targets.keys().some((cluster) => facts.mayHold(cluster, key))) known.set(key, run);
  }
  return { known, renewed };
}

/** The objects that a cluster must not be sent yet: it may have an earlier run, or its revision has that run's content. */
export function earlierRuns(
  spec: BindingSpec,
  revision: Revision,
  selection: Selection,
  { renewed }: Runs,
  facts: MemberFacts,
): string[] {
  const hasOldContent = (key: string): boolean => {
    const shard = revision.shards.find(({ bucket }) => keyBits(key).startsWith(bucket));
    const manifest = shard?.manifests.find((each) => each.key === key);
    return manifest !== undefined && manifest.digest !== selection.manifests.get(key)?.digest;
  };
  const candidates = new Set([...(spec.earlierRuns ?? []), ...renewed]);
  return [...candidates].filter((key) => facts.mayHold(spec.clusterName, key) || hasOldContent(key)).sort();
}
