import {
  NO_PART,
  storedParts,
  type AutoscaledWorkload,
  type Autoscaling,
  type FleetAutoscaler,
  type Part,
} from '../../model/autoscaling.ts';
import { sumBy, type Placement } from '@skein/common';
import type { Members } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { Selection } from '../../model/selection.ts';
import type { Capacity } from '../capacity/capacity.ts';
import type { Freezes } from '../freeze/freezes.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import { autoscalersIn, fleetAutoscaler } from '../render/bounds.ts';
import type { Division, DivisionCluster } from '../render/division.ts';
import { Copy } from './copy.ts';
import { isScaled, isUnstarted, type ScaledCluster, type ScalingInput } from './inputs.ts';
import { nextParts } from './next-parts.ts';
import { Room } from './room.ts';

export interface AutoscaleInput {
  placement: Placement;
  selection: Selection;
  recipients: readonly DivisionCluster[];
  /** As it would be without autoscalers. */
  division: Division;
  last?: Plan | undefined;
  stored: { parts?: Entries | undefined };
  members: Members;
  placementHealth: PlacementHealth;
  freezes: Pick<Freezes, 'on'>;
  capacity: Capacity;
  nowMs: number;
}

interface Workload {
  key: string;
  copies: Copy[];
  hasLasted: ScalingInput['hasLasted'];
}

function scaledClusters(input: AutoscaleInput, { key, copies }: Workload, { kept }: FleetAutoscaler): ScaledCluster[] {
  const { placement, division, members, recipients, freezes } = input;
  const chosen = new Set(recipients.flatMap((each) => (each.chosen ? each.cluster.name : [])));
  // A frozen cluster that is no longer chosen stays as it is until it thaws.
  const waiting = new Set(recipients.flatMap((each) => (each.keepsShares ? each.cluster.name : [])));
  const liveness = (name: string): string => members.get(name)?.liveness ?? 'Silent';
  // The first shares are given out before every cluster has reported, as they are without an autoscaler.
  const isNew = copies.every(({ part }) => isUnstarted(part));
  return copies.map((copy) => {
    const { name, part } = copy;
    const lost = !chosen.has(name) && liveness(name) === 'Silent';
    const stays = waiting.has(name) && !lost;
    return {
      name,
      part,
      ...copy.load,
      weight: stays ? 1 : (division.weights.get(key)?.get(name) ?? 0),
      group: 0,
      fits: Infinity,
      trusted: Infinity,
      sheds: false,
      fixed: stays || (isNew ? liveness(name) === 'Silent' : copy.isFixed),
      lost,
      keepsAutoscaler: kept || placement.spec.sync?.whenRemoved === 'Keep' || freezes.on(name) !== undefined,
    };
  });
}

/** A cluster keeps its count until its autoscaler is gone. Only then is a new count an update there, and not drift. */
function withShare({ part, offered }: Copy, replicas: number, reachable: boolean): Part {
  if (reachable && isScaled(part) && !(offered && replicas > 0)) return { ...NO_PART, replicas: part.replicas };
  return { ...NO_PART, replicas, min: replicas, max: replicas };
}

/** Without an autoscaler on the hub, or at 0 replicas, the shares are the plain ones. A copy that is left is held to its share. */
function pin({ division, members }: AutoscaleInput, { key, copies }: Workload): Omit<AutoscaledWorkload, 'autoscaler'> {
  const shares = division.shares.get(key)?.byCluster;
  const parts = new Map(
    copies.map((copy) => [
      copy.name,
      withShare(copy, shares?.get(copy.name)?.replicas ?? 0, members.get(copy.name)?.reachable === true),
    ]),
  );
  return { parts, replicas: sumBy(parts.values(), ({ replicas }) => replicas), limit: undefined };
}

function share(
  input: AutoscaleInput,
  workload: Workload,
  autoscaler: FleetAutoscaler,
): Omit<AutoscaledWorkload, 'autoscaler'> {
  const { selection, division, capacity } = input;
  const { key, hasLasted } = workload;
  const plain = scaledClusters(input, workload, autoscaler);
  const weights = division.unallotted.has(key) ? division.weights.get(key) : undefined;
  const room = weights && new Room(capacity, key, weights, plain);
  const start = selection.divided.get(key)?.replicas ?? 0;
  const decided = nextParts({ autoscaler, clusters: room?.clusters ?? plain, start, hasLasted, seed: key });
  room?.settle(decided.parts);
  return decided;
}

function decideWorkload(input: AutoscaleInput, workload: Workload, hadParts: boolean): AutoscaledWorkload | undefined {
  const { key, copies } = workload;
  const divided = input.selection.divided.get(key);
  const isOffered = copies.some(({ offered }) => offered !== undefined);
  const isLeft = hadParts && copies.some(({ part }) => isScaled(part));
  if (!(isOffered && (divided || hadParts)) && !isLeft) return undefined;
  const autoscaler = fleetAutoscaler(input.selection, input.recipients, key);
  const decided = autoscaler ? share(input, workload, autoscaler) : pin(input, workload);
  const parts = copies.map((copy) => [copy.name, copy.send(decided.parts.get(copy.name) ?? NO_PART)] as const);
  return {
    ...decided,
    autoscaler,
    parts: new Map(parts.filter(([, part]) => part.replicas + part.held > 0 || part.pending)),
  };
}

/** Each cluster's part of each divided workload that has an autoscaler. `undefined` if there is none. */
export function autoscale(input: AutoscaleInput): Autoscaling | undefined {
  const { selection, recipients, division, last, members, placementHealth, nowMs } = input;
  if (division.shares.size === 0) return undefined;
  const stored = last ? undefined : storedParts(input.stored.parts);
  const byName = new Map(recipients.map((each) => [each.cluster.name, each]));
  const revisions = [...new Set(recipients.flatMap(({ revision }) => (revision ? [revision.shards] : [])))];
  const workloads = new Map<string, AutoscaledWorkload>();
  const sinceMs = new Map<string, number>();
  let wakeAtMs = Infinity;
  for (const key of division.shares.keys()) {
    const before = stored ? stored.get(key) : last?.autoscaling?.workloads.get(key)?.parts;
    if (!before && !revisions.some((shards) => autoscalersIn(shards).has(key))) continue;
    const hasLasted = (condition: string, ms: number): boolean => {
      const id = `${key} ${condition}`;
      const since = last?.autoscaling?.sinceMs.get(id) ?? nowMs;
      sinceMs.set(id, since);
      if (since + ms > nowMs) wakeAtMs = Math.min(wakeAtMs, since + ms);
      return since + ms <= nowMs;
    };
    const copies = [...new Set([...byName.keys(), ...(before?.keys() ?? [])])].sort().map(
      (name) =>
        new Copy({
          name,
          key,
          replicasPath: selection.objects.get(key)?.division?.is?.paths[0] ?? '/spec/replicas',
          recipient: byName.get(name),
          target: last?.targets.get(name),
          isNewLeader: !last,
          stored: before && (before.get(name) ?? NO_PART),
          liveness: members.get(name)?.liveness ?? 'Silent',
          placementHealth,
          hasLasted,
        }),
    );
    const decided = decideWorkload(input, { key, copies, hasLasted }, before !== undefined);
    if (decided) workloads.set(key, decided);
  }
  return workloads.size > 0 ? { workloads, sinceMs, wakeAtMs } : undefined;
}
