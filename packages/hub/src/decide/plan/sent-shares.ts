// While replicas move, a cluster keeps the share that it was last sent. Works record that too late for a new leader to
// go by them, so each share is stored before it is sent.
import { parseJson } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import type { Plan } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { WorkContent } from '../../model/works.ts';
import type { DivisionCluster } from '../render/division.ts';
import type { Share } from '../schedule/shares.ts';
import type { PlanPass } from './inputs.ts';

const sharesIn = memoize(({ differences }: WorkContent): [key: string, share: string][] =>
  [...differences.values()].flatMap(({ key, replicas, of, completions }) =>
    replicas === undefined || of === undefined ? [] : [[key, JSON.stringify({ replicas, of, completions })]],
  ),
);

/** By `CLUSTER OBJECT`: each share in a plan, as JSON. */
export function shareEntries({ targets }: Plan): Entries {
  const entries = new Map<string, string>();
  for (const { cluster, works } of targets.values())
    for (const work of works.values())
      for (const [key, share] of sharesIn(work)) entries.set(`${cluster} ${key}`, share);
  return entries;
}

/** For a new leader: the share that a cluster was last sent. `undefined` if none is stored, as after an earlier release. */
export function storedShares({ last, stored }: PlanPass, cluster: string): DivisionCluster['sentShare'] {
  if (last || stored.shares.size === 0) return undefined;
  return (key) => {
    const share = stored.shares.get(`${cluster} ${key}`);
    return share === undefined ? undefined : parseJson<Share>(share);
  };
}
