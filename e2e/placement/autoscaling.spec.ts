import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SimulatedLoad } from '@skein/sandbox';
import {
  apply,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  expectQuiet,
  kubectl,
  newNamespace,
  placement,
  remove,
  skein,
  useFleet,
} from '../support/index.ts';
import { autoscaler, divided, maximum, sample, SCALING_MEMBERS, workload } from './autoscaled.ts';
import { across, expectAcross, expectConnected, expectOn, holders, replicas } from './support.ts';

const fleet = useFleet({ members: SCALING_MEMBERS, controllers: 'workloads' });
let load: SimulatedLoad;
beforeAll(async () => void (load = await SimulatedLoad.start(fleet.members)));
afterAll(() => load?.stop());

test('one autoscaler scales the fleet where the load is, and neither its coming nor its going takes a pod', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [web, scaler, app] = [
    workload(namespace, 4),
    autoscaler(namespace, 2, 8),
    placement(namespace, 'app', divided),
  ];
  load.setCpu(namespace, { east: 200, west: 200 });
  await apply(fleet.hub, web, app);
  await expectObject(fleet.hub, web, { status: { readyReplicas: 4 } });

  const [maxima, whileAdded] = [sample(fleet, scaler, maximum), sample(fleet, web, replicas)];
  await apply(fleet.hub, scaler);
  await expectAcross(fleet, scaler, maximum, { east: 4, west: 4 });
  const row = (pattern: RegExp) =>
    eventually(async () => expect(await kubectl(fleet.hub, `get hpa -n ${namespace} --no-headers`)).toMatch(pattern));
  await row(/Deployment\/web +cpu: 50%\/50% +2 +8 +4 /);
  expect(Math.min(...(await whileAdded()))).toBe(4);

  load.setCpu(namespace, { east: 1400, west: 100 });
  await expectAcross(fleet, web, replicas, { east: 7, west: 1 });
  await row(/cpu: 94%\/50% +2 +8 +8 /);
  await expectObject(fleet.hub, web, { spec: { replicas: 8 }, status: { replicas: 8, readyReplicas: 8 } });
  expect(await kubectl(fleet.hub, `rollout status deploy/web -n ${namespace}`)).toContain('successfully rolled out');
  await expectCondition(fleet.hub, scaler, 'ScalingLimited', { status: 'True', reason: 'TooManyReplicas' });
  await expectMetric(fleet.hubProcess, 'skein_autoscalers{limit="TooManyReplicas"}', 1);
  await eventually(async () =>
    expect(await skein(fleet.hub, `why deploy/web -n ${namespace}`)).toContain(
      "at 8 replicas (2 to 8): east runs 7 (1 to 7), west runs 1 (1 to 1). It is limited, since the load on east asks for more than the fleet's maximum of 8.",
    ),
  );
  await expectQuiet([fleet.hub, ...fleet.members], { ignore: /events/ });

  // East falls silent while it holds 7 of the 8, and a new leader knows only what was stored.
  fleet.member('east').link?.cut();
  await fleet.hubProcess.restart();
  await expectConnected(fleet, 1);
  load.setCpu(namespace, { east: 100, west: 1400 });
  await expectMetric(fleet.hubProcess, 'skein_autoscalers{limit="TooManyReplicas"}', 1);
  await expectAcross(fleet, web, replicas, { east: 1, west: 1 });
  fleet.member('east').link?.restore();
  await expectAcross(fleet, web, replicas, { east: 1, west: 7 });
  await expectObject(fleet.hub, web, { spec: { replicas: 8 }, status: { readyReplicas: 8 } });
  expect(Math.max(...(await maxima()))).toBe(8);

  const whileRemoved = sample(fleet, web, (live) => live.status.availableReplicas);
  await remove(fleet.hub, scaler);
  await expectAcross(fleet, web, replicas, { east: 4, west: 4 });
  await expectCondition(fleet.hub, app, 'Ready');
  expect(Math.min(...(await whileRemoved()))).toBeGreaterThanOrEqual(8);
  await expectObject(fleet.hub, app, { status: { revision: 3 } });
});

test('a queue that every cluster reads starts the idle cluster and stops it, and its autoscaler follows the workload', async () => {
  const namespace = await newNamespace(fleet.hub);
  const queue = {
    type: 'External',
    external: { metric: { name: 'queue' }, target: { type: 'AverageValue', averageValue: '10' } },
  };
  const [web, scaler] = [workload(namespace, 1), autoscaler(namespace, 1, 20, queue)];
  const spec = { ...divided, resources: [{ kind: 'Deployment' }], includeRelated: ['HorizontalPodAutoscaler'] };
  const total = async () => Object.values(await across(fleet, web, replicas)).reduce((a, b) => a + b);
  load.setExternal('queue', 5);
  await apply(fleet.hub, web, placement(namespace, 'app', spec), scaler);
  await expectObject(fleet.hub, scaler, {
    status: { currentReplicas: 1, currentMetrics: [{ external: { current: { averageValue: '5' } } }] },
  });
  const first = await holders(fleet, scaler);
  expect(first).toHaveLength(1);

  // Two autoscalers that each took the whole queue for their own would run 12. Each rounds up, so two may run 7.
  load.setExternal('queue', 60);
  await expectOn(fleet, scaler, ['east', 'west']);
  await eventually(async () => expect([6, 7]).toContain(await total()));

  load.setExternal('queue', 5);
  await expectOn(fleet, scaler, first);
  await eventually(async () => expect(await total()).toBe(1));
  await expectObject(fleet.hub, web, { spec: { replicas: 1 }, status: { readyReplicas: 1 } });
  await remove(fleet.hub, web);
  await expectGone(fleet.member(first[0]), scaler);
});
