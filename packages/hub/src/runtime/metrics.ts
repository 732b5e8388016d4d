import { ROLLBACK_REASONS } from '@skein/common';
import { LATENCY_BUCKETS, lazily } from '@skein/kube';
import { Counter, Gauge, Histogram } from 'prom-client';
import type { Member } from '../model/member.ts';
import type { Plan } from '../model/plan.ts';
import { isWritten } from '../model/report.ts';
import type { Fleet } from '../state/fleet.ts';
import type { Plans } from '../state/plans.ts';
import { exportCapacityMetrics } from './capacity-metrics.ts';
import { exportTierMetrics } from './tier-metrics.ts';

const propagation = lazily(
  () =>
    new Histogram({
      name: 'skein_propagation_seconds',
      help: 'From the hub seeing a change to a member reporting it applied.',
      buckets: LATENCY_BUCKETS,
    }),
);

let members: () => Member[] = () => [];

function fleetGauge(name: string, help: string, measure: (member: Member) => number): Gauge {
  const gauge: Gauge = new Gauge({
    name,
    help,
    collect: () => gauge.set(members().reduce((all, member) => all + measure(member), 0)),
  });
  return gauge;
}

const fleetGauges = lazily(() => [
  fleetGauge('skein_clusters', 'Member clusters. Only the leader counts them.', () => 1),
  fleetGauge('skein_connected_clusters', 'Member clusters whose agent is connected.', ({ connected }) =>
    Number(connected),
  ),
  fleetGauge(
    'skein_drifted_objects',
    'Objects that differ on their member and are not repaired.',
    ({ drifted }) => drifted,
  ),
  fleetGauge(
    'skein_leftovers_in_use',
    'Objects that are no longer placed, and stay on a member that needs them.',
    ({ placements, leftovers }) =>
      leftovers > 0 ? placements.values().reduce((all, { needed }) => all + needed.size, 0) : 0,
  ),
]);

/** Exports the fleet's gauges. None has a label per cluster, so clusters that leave take no series with them. */
function exportFleetMetrics(source: () => Member[]): void {
  members = source;
  fleetGauges();
  propagation();
}

const HOLDS = ['Halted', 'NoEvidence', 'AwaitingApproval'];
let plans: () => readonly Plan[] = () => [];

const heldRollouts = lazily(() => {
  const gauge: Gauge = new Gauge({
    name: 'skein_held_rollouts',
    help: 'Rollouts that wait for a person, by cause. Only the leader counts them.',
    labelNames: ['reason'],
    collect() {
      const stages = plans().flatMap(({ rollout }) => rollout?.status.stages ?? []);
      for (const hold of HOLDS)
        gauge.set(
          { reason: hold },
          stages.filter(({ phase, reason }) => (reason === 'NoEvidence' ? reason : phase) === hold).length,
        );
    },
  });
  return gauge;
});

const overLimit = lazily(() => {
  const isOver = ({ refusals }: Plan): boolean => refusals?.some(({ reason }) => reason === 'LimitExceeded') ?? false;
  const gauge: Gauge = new Gauge({
    name: 'skein_placements_over_limit',
    help: "Placements whose next revision is refused by their namespace's limits. Only the leader counts them.",
    collect: () => gauge.set(plans().filter(isOver).length),
  });
  return gauge;
});

const SCALING_LIMITS = ['None', 'TooFewReplicas', 'TooManyReplicas', 'NoRoom', 'HeldElsewhere'];

const autoscalers = lazily(() => {
  const gauge: Gauge = new Gauge({
    name: 'skein_autoscalers',
    help: 'Autoscalers of divided workloads, by what keeps them from following their load. Only the leader counts them.',
    labelNames: ['limit'],
    collect() {
      const workloads = plans().flatMap(({ autoscaling }) => [...(autoscaling?.workloads.values() ?? [])]);
      const limits = workloads.flatMap(({ autoscaler, limit }) => (autoscaler ? (limit?.reason ?? 'None') : []));
      for (const limit of SCALING_LIMITS) gauge.set({ limit }, limits.filter((each) => each === limit).length);
    },
  });
  return gauge;
});

const rollbacks = lazily(
  () =>
    new Counter({
      name: 'skein_rollbacks_total',
      help: 'Revisions that onFailure Rollback has taken back, by how they failed.',
      labelNames: ['reason'],
    }),
);

const pinnedPlacements = lazily(() => {
  const gauge: Gauge = new Gauge({
    name: 'skein_pinned_placements',
    help: 'Placements of which an undo or a rollback still pins something. Only the leader counts them.',
    labelNames: ['cause'],
    collect() {
      const pinned = plans().filter(({ latest }) => latest?.spec.pinnedOver);
      const rolledBack = pinned.filter(({ latest }) => latest?.spec.rollback).length;
      gauge.set({ cause: 'Rollback' }, rolledBack);
      gauge.set({ cause: 'Undo' }, pinned.length - rolledBack);
    },
  });
  return gauge;
});

function exportRolloutMetrics(source: () => readonly Plan[]): void {
  plans = source;
  autoscalers();
  // A series that begins at 1 shows no increase, so an alert would miss the first rollback.
  for (const reason of ROLLBACK_REASONS) rollbacks().inc({ reason }, 0);
  pinnedPlacements();
  overLimit();
  heldRollouts();
}

/** Exports the figures that only the leader has. Returns the function that ends that. */
export function exportLeaderMetrics(fleet: Fleet, published: Plans): () => void {
  exportFleetMetrics(() => fleet.all());
  exportRolloutMetrics(() => published.all());
  const endCapacityMetrics = exportCapacityMetrics(published);
  const endTierMetrics = exportTierMetrics(fleet);
  published.published.listen(({ plan }) => {
    const { rollback, undoneTo } = plan?.latest?.spec ?? {};
    if (plan?.revised && rollback && undoneTo) rollbacks().inc({ reason: rollback.reason });
  });
  fleet.objectReported.listen(({ member, placement, report, previous }) => {
    const plan = published.get(placement);
    const arrived = isWritten(report) && (previous?.digest !== report?.digest || previous?.state === 'Pending');
    if (arrived && plan?.changedAtMs && plan.targets.has(member.name) && member.liveness === 'Live')
      propagation().observe((Date.now() - plan.changedAtMs) / 1000);
  });
  return () => {
    endCapacityMetrics();
    endTierMetrics();
    exportFleetMetrics(() => []);
    exportRolloutMetrics(() => []);
  };
}
