// Times one Placement's decision, and the hub's whole `plan` around it, in this process and with every estimate at hand.
import { Capacity } from '../../packages/hub/src/decide/capacity/capacity.ts';
import { scheduleByRoom } from '../../packages/hub/src/decide/capacity/choose.ts';
import { concludeCapacity } from '../../packages/hub/src/decide/capacity/conclude.ts';
import { PlacementHealth } from '../../packages/hub/src/decide/health/placement-health.ts';
import type { PlanInputs } from '../../packages/hub/src/decide/plan/inputs.ts';
import { divideObjects } from '../../packages/hub/src/decide/render/division.ts';
import { candidatesFor } from '../../packages/hub/src/decide/schedule/candidates.ts';
import type { ClusterIdentity } from '../../packages/hub/src/model/cluster-override.ts';
import type { Plan } from '../../packages/hub/src/model/plan.ts';
import { plan } from '../../packages/hub/src/decide/plan/plan.ts';
import { sized, SizedWorld } from '../../packages/hub/src/decide/plan/sized-world.fixture.ts';
import { count, milliseconds, verdict } from '../measure/output.ts';
import { median, range } from '../measure/timing.ts';

const TARGET_MS = 50;
const SAMPLES = 30;

function medianMs(action: () => unknown): number {
  return median(
    range(SAMPLES).map(() => {
      const startedAt = performance.now();
      action();
      return performance.now() - startedAt;
    }),
  );
}

/** The stages of `plan` that choose clusters, divide replicas and explain both. It leaves out rendering each cluster's objects. */
function decide(inputs: PlanInputs, { key, selection, targets, capacity: expected }: Plan): void {
  const { placement, clusters, last, stored } = inputs;
  const placementHealth = new PlacementHealth({ ...inputs, key, plan: last, bindings: stored.bindings });
  const identityOf = (name: string): ClusterIdentity => clusters.get(name)?.metadata ?? { name };
  const capacity = new Capacity({ ...inputs, key, placementHealth, identityOf });
  const bound = new Map(stored.bindings.entries().map(([name, { spec }]) => [name, spec]));
  const { candidates } = candidatesFor({ ...inputs, selection, clusters: [...clusters.values()], bound });
  const recipients = scheduleByRoom(capacity, selection, candidates).chosen.map((name) => ({
    cluster: identityOf(name),
    chosen: true,
    revision: targets.get(name)?.revision,
    previous: last?.targets.get(name)?.works ?? new Map(),
    isDone: (object: string) => placementHealth.isDone(name, object),
  }));
  divideObjects(placement, selection, recipients, undefined, capacity);
  if (concludeCapacity(capacity, selection, targets)?.entries.size !== expected?.entries.size)
    throw new Error('the stages that were timed did not decide what the plan did');
}

export function measureDecisions(clusters: number): string[][] {
  const room = Object.fromEntries(range(clusters).map((index) => [`cluster-${index}`, 5 + ((index * 37) % 40)]));
  const names = Object.keys(room);
  const prefer = [{ names: names.slice(0, clusters / 10) }, { names: names.slice(clusters / 10, clusters / 2) }];
  const replicas = { mode: 'Divide', weightBy: 'Capacity', whenUnschedulable: 'Move' };
  const total = 10 * clusters;

  const fresh = (spec: object, size: number): SizedWorld => {
    const world = new SizedWorld(spec, room, size);
    world.answer(plan(world.inputs()).awaited?.questions ?? new Map());
    return world;
  };
  const scaled = (spec: object, by: number): SizedWorld => {
    const world = fresh(spec, total);
    world.settle();
    if (by !== 0) world.edit(sized(total + by));
    return world;
  };
  const cases: [string, () => SizedWorld][] = [
    ['Choose 10 clusters by room', () => fresh({ clusters: { count: 10 } }, 20)],
    [`Divide ${count(total)} replicas by room for the first time`, () => fresh({ replicas }, total)],
    ['Scale them up by 100', () => scaled({ replicas }, 100)],
    ['The same with three preferred groups', () => scaled({ replicas, clusters: { prefer } }, 100)],
    ['The same by fixed weights, for comparison', () => scaled({ replicas: { mode: 'Divide' } }, 100)],
    ['Take in an estimate that moves nothing', () => scaled({ replicas }, 0)],
  ];
  const rows = cases.map(([title, make]) => {
    const inputs = make().inputs();
    const { plan: decided } = plan(inputs);
    if (!decided) throw new Error(`no plan was made for: ${title}`);
    const wholeMs = medianMs(() => plan(inputs));
    if (!decided.capacity) return [title, '', '', milliseconds(wholeMs)];
    const decisionMs = medianMs(() => decide(inputs, decided));
    return [
      title,
      milliseconds(decisionMs),
      `${TARGET_MS} ms: ${verdict(decisionMs < TARGET_MS)}`,
      milliseconds(wholeMs),
    ];
  });
  return [[`Over ${count(clusters)} clusters`, 'The decision', 'Target', 'The whole plan'], ...rows];
}
