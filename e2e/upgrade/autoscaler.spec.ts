// The last release refused to divide a workload that has an autoscaler. Only the hub is upgraded here.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { SimulatedLoad } from '@skein/sandbox';
import { autoscaler, divided, maximum, sample, SCALING_MEMBERS, workload } from '../placement/autoscaled.ts';
import { expectAcross, expectOn, expectReason, replicas } from '../placement/support.ts';
import {
  apply,
  expectCondition,
  expectObject,
  newNamespace,
  placement,
  PROGRAMS,
  startTestFleet,
  type Fleet,
} from '../support/index.ts';
import { buildRelease, replaceProgram } from './release.ts';

let fleet: Fleet;
let load: SimulatedLoad;

beforeAll(async () => {
  fleet = await startTestFleet({ programs: await buildRelease(), members: SCALING_MEMBERS, controllers: 'workloads' });
  load = await SimulatedLoad.start(fleet.members);
}, 900_000);

afterAll(async () => {
  await load?.stop();
  await fleet?.stop();
});

test('refused workloads get one autoscaler for the fleet and keep their pods, with the released agents', async () => {
  const [running, unplaced] = [await newNamespace(fleet.hub), await newNamespace(fleet.hub)];
  const [web, scaler, app] = [workload(running, 2), autoscaler(running, 1, 8), placement(running, 'app', divided)];
  await apply(fleet.hub, web, app);
  await expectAcross(fleet, web, replicas, { east: 1, west: 1 });
  load.setCpu(running, { east: 600, west: 100 });
  await apply(
    fleet.hub,
    scaler,
    workload(unplaced, 1),
    autoscaler(unplaced, 2, 4),
    placement(unplaced, 'app', divided),
  );
  await expectAcross(fleet, web, replicas, { east: 6, west: 1 });
  await expectOn(fleet, autoscaler(unplaced, 2, 4), ['east', 'west']);
  for (const each of [app, placement(unplaced)]) await expectReason(fleet, each, 'DivisionRefused');

  const counts = sample(fleet, web, replicas);
  await replaceProgram(fleet.hubProcess, PROGRAMS.hub);
  for (const each of [app, placement(unplaced)]) await expectCondition(fleet.hub, each, 'Ready');
  await expectObject(fleet.hub, web, { spec: { replicas: 7 }, status: { readyReplicas: 7 } });
  expect(Math.min(...(await counts()))).toBe(7);
  await expectAcross(fleet, workload(unplaced, 1), replicas, { east: 1, west: 1 });
  await expectAcross(fleet, autoscaler(unplaced, 2, 4), maximum, { east: 2, west: 2 });

  load.setCpu(running, { east: 100, west: 1400 });
  await expectAcross(fleet, web, replicas, { east: 1, west: 7 });
  load.setCpu(running, 0);
  await expectObject(fleet.hub, web, { spec: { replicas: 1 }, status: { replicas: 1 } });
  load.setCpu(running, 390);
  await expectOn(fleet, scaler, ['east', 'west']);
});
