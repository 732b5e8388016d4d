import { expect, test } from '@jest/globals';
import { CAPABILITIES, changedConfig, configDigestsOf, objectKey } from '@skein/common';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { NAMES, sent, web, WEB, World } from '../plan/world.fixture.ts';
import { affectedObjects } from '../status/affected.ts';
import { rolledBackFailure, whyOnTrial } from '../status/rolled-back.ts';
import { copiesOf, memberViews } from '../status/views.ts';

const RESTART = { sync: { whenConfigChanges: 'Restart' } };
const STAGED = { rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] }, soak: '1h' }] } };

const config = (name: string, value: string, more: object = {}, kind = 'ConfigMap') => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace: 'shop', name, ...more },
  data: { value },
});

function put(world: World, ...objects) {
  const keys = objects.map(objectKey);
  world.objects = [...world.objects.filter((each) => !keys.includes(objectKey(each))), ...objects];
  world.draft = undefined;
}

function running(spec: object) {
  const world = new World({ ...RESTART, ...spec });
  world.settle();
  world.nowMs += 2 * 3_600_000;
  world.settle();
  return world;
}

/** The clusters whose agent restarts the workload for what `change` does. */
function restartedBy(world: World, change: () => void) {
  const before = sent(world.last!);
  change();
  const after = sent(world.settle());
  return NAMES.filter((name) => changedConfig(configDigestsOf(before[name][WEB]), after[name][WEB]).length > 0);
}

function withPod(pod: object) {
  const workload = web('v1', 6, 'a');
  Object.assign(workload.spec.template.spec, pod);
  return workload;
}

test('new data restarts its users, and a label, an unused object and a pull secret do not', () => {
  const world = running({ resources: [{ kind: 'Deployment' }, { kind: 'ConfigMap' }] });
  const pod = { imagePullSecrets: [{ name: 'pull' }], volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] };
  put(world, withPod(pod), config('pull', '1', {}, 'Secret'), config('tls', '1', {}, 'Secret'));
  world.settle();
  const after = (object) => restartedBy(world, () => put(world, object));
  expect(after(config('a', '2'))).toEqual(NAMES);
  expect(after(config('a', '2', { labels: { chart: '2' } }))).toEqual([]);
  expect(after(config('b', '2'))).toEqual([]);
  expect(after(config('pull', '2', {}, 'Secret'))).toEqual([]);
  expect(after(config('tls', '2', {}, 'Secret'))).toEqual(NAMES);
});

test('an override restarts only the cluster whose data it changes, and hides a change to what it replaces', () => {
  const world = running({});
  const overrides = [{ clusters: { names: ['west'] }, resources: [{ name: 'a' }], patch: { data: { value: 'own' } } }];
  const withOverride = () => {
    const { metadata, spec } = world.placement;
    world.placement = { metadata: { ...metadata, generation: 2 }, spec: { ...spec, overrides } };
  };
  expect(restartedBy(world, withOverride)).toEqual(['west']);
  expect(restartedBy(world, () => put(world, config('a', '2')))).toEqual(['east', 'north']);
});

test("a Secret's digest depends on the hub's key and on its name, and stays out of the pod template", () => {
  const digestOf = (name: string, key: string) => {
    const world = new World(RESTART);
    world.more = { digester: new Digester(Buffer.from(key)) };
    const workload = withPod({ volumes: [{ name: 'it', secret: { secretName: name } }] });
    put(world, workload, config(name, 'hunter2', {}, 'Secret'));
    const listed = sent(world.settle()).east[WEB];
    expect(listed.spec).toEqual(workload.spec);
    return /Secret\/\w+=(\w{16})$/.exec(configDigestsOf(listed))[1];
  };
  expect(new Set([digestOf('x', '1'), digestOf('x', '1'), digestOf('y', '1'), digestOf('x', '2')]).size).toBe(3);
});

test('a ConfigMap and an image that are applied together make one revision, also without a rollout', () => {
  const world = running({});
  put(world, config('a', '2'));
  world.step();
  put(world, web('v2', 6, 'a'));
  expect(world.settle().latest?.spec.revision).toBe(2);
});

test('the workload does not read as rolled out on a cluster that the new config has yet to reach', () => {
  const world = running(STAGED);
  const before = world.last;
  put(world, config('a', '2'));
  expect(affectedObjects(world.step(), before)).toContain(WEB);
  const made = world.settle();
  const copies = copiesOf(WEB, [made], world.inputs().members);
  const views = memberViews(
    WEB,
    copies,
    () => made.selection.objects.get(WEB)?.source.digest,
    () => undefined,
  );
  expect(views.map(({ current }) => current)).toEqual([true, false, false]);
});

test('a workload is on trial for its new config, and a rollback restarts it and fails its rollout', () => {
  const world = running({ rollout: { ...STAGED.rollout, onFailure: 'Rollback' } });
  expect(restartedBy(world, () => put(world, config('a', '2')))).toEqual(['east']);
  expect(whyOnTrial(world.last!, WEB)).toContain('may be rolled back');
  expect(restartedBy(world, () => (world.stricter = { east: 'Unhealthy' }))).toEqual(['east']);
  expect(rolledBackFailure(world.last!, WEB)?.message).toContain('revision 2 failed in stage canary');
});

test('a canary that does not restart is no evidence for clusters that would', () => {
  const own = { clusters: { names: ['east'] }, resources: [{ name: 'a' }], patch: { data: { value: 'own' } } };
  const world = running({ ...STAGED, overrides: [own] });
  put(world, config('a', '2', { labels: { chart: '2' } }));
  expect(world.settle().rollout?.status.stages[0]).toMatchObject({ reason: 'NoEvidence' });
});

test('a cluster whose agent is too old keeps its revision, and restarts once it is upgraded', () => {
  const world = running({});
  const east = world.members.get('east')!;
  east.capabilities = [CAPABILITIES.hooks];
  expect(restartedBy(world, () => put(world, config('a', '2')))).toEqual(['north', 'west']);
  expect(world.last?.targets.get('east')?.faults).toMatchObject([{ reason: 'AgentTooOld' }]);
  expect(restartedBy(world, () => (east.capabilities = Object.values(CAPABILITIES)))).toEqual(['east']);
});

test('a restart is due just when the data changes, whatever the leader, the replicas and the setting do', async () => {
  const step = fc.record({
    value: fc.nat(2),
    replicas: fc.nat(9),
    on: fc.nat(3).map(Boolean),
    newLeader: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const world = running({ replicas: { mode: 'Divide' } });
      let last = { value: -1, on: true };
      for (const { value, replicas, on, newLeader } of steps) {
        const restarted = restartedBy(world, () => {
          if (newLeader) world.newLeader();
          const sync = { whenConfigChanges: on ? 'Restart' : 'Ignore' };
          world.placement = { ...world.placement, spec: { ...world.placement.spec, sync } };
          put(world, config('a', String(value)), web('v1', replicas, 'a'));
        });
        expect(restarted).toEqual(on && last.on && value !== last.value ? NAMES : []);
        expect(configDigestsOf(sent(world.last!).east[WEB]) !== undefined).toBe(on);
        last = { value, on };
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});
