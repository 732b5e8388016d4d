import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, HookReport_State, Hooks_Step, TAINTS } from '@skein/common';
import * as fc from 'fast-check';
import { isSameContent } from '../../model/freeze.ts';
import { assess } from '../health/assess.ts';
import { plan } from '../plan/plan.ts';
import { NAMES, sent, web, WEB, World } from '../plan/world.fixture.ts';
import { placementStatus } from '../status/placement-status.ts';

const MINUTE = 60_000;
const STAGED = { rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }], maxUnavailable: 1 } };
const DRAINED = [{ key: TAINTS.drained, effect: 'NoExecute' }];
const ZONED = { overrides: [{ patch: { metadata: { labels: { zone: '${cluster.labels.zone}' } } } }] };

class Fleet extends World {
  readonly clusters = new Map(NAMES.map((name) => [name, { metadata: { name, labels: { zone: 'a' } }, spec: {} }]));
  override more = { clusters: this.clusters };

  set(name: string, spec: object, metadata: object = {}) {
    const cluster = this.clusters.get(name)!;
    this.clusters.set(name, { metadata: { ...cluster.metadata, ...metadata }, spec: { ...cluster.spec, ...spec } });
  }

  respec(spec: object, more: object = {}) {
    const { metadata } = this.placement;
    const generation = metadata.generation + 1;
    this.placement = { metadata: { ...metadata, generation, ...more }, spec: { ...this.placement.spec, ...spec } };
  }

  publish(image: string, replicas = 6) {
    this.edit(web(image, replicas, 'a'));
    return this.settle();
  }

  across(pick) {
    return NAMES.map((name) => sent(this.last!)[name]?.[WEB]).map((object) => object && pick(object));
  }

  get images() {
    return this.across(({ spec }) => spec.template.spec.containers[0].image);
  }

  get ready() {
    const [made, { placement }] = [this.last!, this];
    const assessed = [...made.targets.values()].map((each) => [
      each,
      assess(made, each, this.members.get(each.cluster)),
    ]);
    const { conditions } = placementStatus({ placement, plan: made, assessed, statusFaults: [] });
    const { reason, message } = conditions.find(({ type }) => type === 'Ready');
    return `${reason}: ${message}`;
  }

  get canary() {
    return this.last!.rollout!.status.stages[0];
  }
}

function running(spec: object = {}) {
  const fleet = new Fleet(spec);
  fleet.settle();
  return fleet;
}

describe.each([
  ['without a rollout', {}],
  ['with a rollout', { rollout: { maxUnavailable: 1 } }],
])('%s', (_, spec) => {
  test('a frozen cluster gets no first revision and no later one, and delays no other of its stage', () => {
    const fleet = new Fleet(spec);
    fleet.set('east', { frozen: true });
    fleet.settle();
    expect(fleet.images).toEqual([undefined, 'v1', 'v1']);
    expect(fleet.ready).toBe(
      'Frozen: east: revision 1 waits, since the cluster is frozen until someone runs "kubectl skein thaw"',
    );
    fleet.set('east', { frozen: false });
    fleet.settle();
    fleet.set('east', { frozen: true });
    fleet.settle();
    expect(fleet.ready).toMatch(/^Ready/);
    fleet.publish('v2');
    expect([fleet.images, fleet.ready]).toEqual([['v1', 'v2', 'v2'], expect.stringMatching(/^Frozen: east: rev/)]);
  });

  test('the annotation lets just the revision that it names through', () => {
    const fleet = running(spec);
    fleet.set('east', { frozen: true }, { annotations: { [ANNOTATIONS.allowRevision]: 'app/2, shop/other/2' } });
    fleet.publish('v2');
    expect(fleet.images[0]).toBe('v1');
    fleet.set('east', {}, { annotations: { [ANNOTATIONS.allowRevision]: 'app/2, shop/app/2' } });
    fleet.settle();
    expect([fleet.images[0], fleet.ready]).toEqual(['v2', expect.stringMatching(/^Ready/)]);
    fleet.publish('v3');
    expect(fleet.images).toEqual(['v2', 'v3', 'v3']);
  });

  test('a return to what a frozen cluster runs does not wait for it', () => {
    const fleet = running(spec);
    fleet.set('west', { frozen: true });
    fleet.publish('v2');
    fleet.publish('v1');
    expect(fleet.ready).toMatch(/^Ready: revision 3/);
  });
});

test('a window holds a revision until it opens, and the plan wakes then', () => {
  const fleet = running();
  fleet.set('east', { windows: [{ schedule: '20 * * * *', duration: '5m' }] });
  expect(fleet.publish('v2').wakeAtMs).toBe(20 * MINUTE);
  expect(fleet.ready).toContain('frozen until its next window opens at 1970-01-01T00:20:00Z');
  fleet.nowMs = 20 * MINUTE;
  expect([fleet.settle().wakeAtMs, fleet.images[0]]).toEqual([25 * MINUTE, 'v2']);
});

test('a frozen canary is no evidence, and the stage says whom it waits for, however long', () => {
  const fleet = running(STAGED);
  fleet.set('east', { frozen: true });
  fleet.publish('v2');
  fleet.nowMs += 60 * MINUTE;
  fleet.settle();
  expect(fleet.images).toEqual(['v1', 'v1', 'v1']);
  const message = 'it waits for east, frozen until someone runs "kubectl skein thaw"';
  expect(fleet.canary).toMatchObject({ phase: 'Progressing', reason: 'Frozen', message });
});

test('the deadline stands still under a freeze, across leaders, and then has only its rest to run', () => {
  const fleet = running(STAGED);
  const after = (minutes: number) => {
    fleet.nowMs += minutes * MINUTE;
    fleet.newLeader();
    fleet.settle();
    return fleet.canary.phase;
  };
  fleet.publish('slow-on-east');
  expect(after(6)).toBe('Progressing');
  fleet.set('east', { frozen: true });
  expect([after(0), after(60), after(60)]).toEqual(['Progressing', 'Progressing', 'Progressing']);
  fleet.set('east', { frozen: false });
  expect([after(0), after(2), after(2)]).toEqual(['Progressing', 'Progressing', 'Halted']);
  fleet.set('east', { frozen: true });
  expect([after(0), after(1)]).toEqual(['Halted', 'Halted']);
});

test('a drained cluster keeps its objects and its replicas while it is frozen, and scaling goes on', () => {
  const fleet = running({ replicas: { mode: 'Divide' } });
  const replicas = () => fleet.across(({ spec }) => spec.replicas);
  fleet.set('east', { frozen: true });
  fleet.publish('v1', 9);
  expect([replicas(), fleet.ready]).toEqual([[3, 3, 3], expect.stringMatching(/^Ready/)]);
  fleet.set('east', { taints: DRAINED });
  fleet.settle();
  expect([replicas()[0], fleet.ready]).toEqual([3, expect.stringMatching(/^Frozen: east: the removal waits/)]);
  fleet.set('east', { frozen: false });
  expect(fleet.settle().targets.get('east')?.role).toBe('Removing');
});

test.each([
  ['Delete', 'Replaced'],
  ['Keep', 'Removing'],
])('a frozen cluster that leaves with %s is %s', (leaving, role) => {
  const fleet = running();
  fleet.set('east', { frozen: true, leaving });
  expect(fleet.settle().targets.get('east')).toMatchObject({
    role,
    freeze: leaving === 'Keep' ? undefined : { cause: 'Frozen' },
  });
});

test('a withdrawal first reads the clusters, in case a freeze is seen late', () => {
  const fleet = running();
  fleet.respec({}, { deletionTimestamp: '1970-01-01T00:00:00Z' });
  expect(plan(fleet.inputs({ caughtUp: false })).needs?.caches).toEqual({ clusters: true });
});

test('a failover prefers a cluster that is not frozen', () => {
  for (const index of [0, 1]) {
    const fleet = running({ clusters: { count: 1 }, failover: { after: '1s' } });
    const [failed] = fleet.last!.schedule.chosen;
    const others = NAMES.filter((name) => name !== failed);
    fleet.set(others[index], { frozen: true });
    const failingSinceMs = ({ name }) => (name === failed ? 0 : undefined);
    fleet.more = { ...fleet.more, members: { get: (name) => fleet.members.get(name), failingSinceMs } };
    expect(fleet.step().schedule.chosen).toEqual([others[1 - index]]);
  }
});

test('a frozen cluster begins no hook, and goes on from the same step when it thaws', () => {
  const fleet = new Fleet({ resources: [{ kind: 'Deployment' }, { kind: 'Job' }] });
  for (const when of ['Before', 'After']) {
    const metadata = { namespace: 'shop', name: when.toLowerCase(), annotations: { [ANNOTATIONS.hook]: when } };
    fleet.objects.push({ apiVersion: 'batch/v1', kind: 'Job', metadata });
  }
  const stepWhen = (frozen: boolean, steps = 4) => {
    fleet.set('east', { frozen });
    for (let i = 0; i < steps; i++) fleet.step();
    return fleet.last!.targets.get('east')!.steps?.message;
  };
  expect(stepWhen(true)).toBeUndefined();
  const before = stepWhen(false);
  expect(before?.step).toBe(Hooks_Step.BEFORE);
  const done = { ...before, state: HookReport_State.DONE, finishedRun: '', succeeded: [], bytes: 0 };
  fleet.members.get('east')!.setHookProgress('shop/app', false, done);
  expect([stepWhen(true), fleet.images[0]]).toEqual([undefined, undefined]);
  stepWhen(false, 1);
  expect([stepWhen(true)?.step, fleet.images[0]]).toEqual([Hooks_Step.OBJECTS, 'v1']);
  const after = stepWhen(false);
  expect(after?.step).toBe(Hooks_Step.AFTER);

  const failed = { ...after, state: HookReport_State.FAILED, finishedRun: '', succeeded: [], bytes: 0 };
  fleet.members.get('east')!.setHookProgress('shop/app', false, failed);
  stepWhen(true);
  fleet.respec({}, { annotations: { [ANNOTATIONS.retry]: '1' } });
  expect(stepWhen(true)?.digest).toBe(after?.digest);
  expect(stepWhen(false)?.digest).not.toBe(after?.digest);
});

test('whatever happens, a frozen cluster is sent the same but for its share, and Ready means that it lacks nothing', async () => {
  const cluster = fc.constantFrom(...NAMES);
  const actions = fc.oneof(
    fc.tuple(cluster, fc.boolean()).map(
      ([name, frozen]) =>
        (fleet: Fleet) =>
          fleet.set(name, { frozen }),
    ),
    fc.tuple(cluster, fc.constantFrom('a', 'b')).map(([name, zone]) => (fleet: Fleet) => {
      fleet.set(name, {}, { labels: { zone } });
    }),
    fc.boolean().map((drained) => (fleet: Fleet) => fleet.set('west', { taints: drained ? DRAINED : [] })),
    fc
      .tuple(fc.nat(3), fc.constantFrom(6, 9), fc.constantFrom('a', 'b'))
      .map(([n, replicas, uses]) => (fleet: Fleet) => {
        fleet.edit(web(`v${n}`, replicas, uses));
      }),
    fc.constantFrom('Repair', 'Report').map((whenDrifted) => (fleet: Fleet) => fleet.respec({ sync: { whenDrifted } })),
    fc.constant((fleet: Fleet) => fleet.newLeader()),
  );
  const contentOn = ({ last }: Fleet, name: string) => {
    const objects = sent(last!)[name] ?? {};
    if (objects[WEB]) objects[WEB].spec.replicas = undefined;
    const { policyJson = '{}', digest = '' } = last!.targets.get(name)?.assignment ?? {};
    return { objects, sync: JSON.parse(String(policyJson)).sync, digest };
  };
  await fc.assert(
    fc.property(fc.constantFrom({}, STAGED), fc.array(actions, { maxLength: 25, size: 'max' }), (spec, script) => {
      const fleet = running({ ...spec, ...ZONED, replicas: { mode: 'Divide' } });
      fleet.set('north', { frozen: true });
      const isCurrent = (name: string) => {
        const { objects, sync } = contentOn(fleet, name);
        expect(objects[WEB].spec.template).toEqual(fleet.objects[0].spec.template);
        expect(objects[WEB].metadata.labels.zone).toBe(fleet.clusters.get(name)!.metadata.labels.zone);
        expect(sync.whenDrifted).toBe(fleet.placement.spec.sync?.whenDrifted ?? 'Repair');
      };
      for (const act of script.flatMap((each) => [each, () => {}])) {
        const before = new Map(NAMES.map((name) => [name, contentOn(fleet, name)]));
        act(fleet);
        fleet.step();
        for (const [name, { digest, ...content }] of before) {
          if (!fleet.clusters.get(name)!.spec.frozen || Object.keys(content.objects).length === 0) continue;
          const { digest: nextDigest, ...next } = contentOn(fleet, name);
          // Without an assignment, a cluster is sent nothing.
          if (!nextDigest) continue;
          expect([next, isSameContent(digest, nextDigest)]).toEqual([content, true]);
        }
        if (fleet.ready.startsWith('Ready')) fleet.last!.schedule.chosen.forEach(isCurrent);
      }
      for (const name of NAMES) fleet.set(name, { frozen: false });
      fleet.settle();
      fleet.settle().schedule.chosen.forEach(isCurrent);
    }),
    { seed: 1, numRuns: 25 },
  );
});
