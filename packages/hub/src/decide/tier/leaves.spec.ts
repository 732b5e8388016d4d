import { create } from '@bufbuild/protobuf';
import { describe, expect, test } from '@jest/globals';
import { CAPABILITIES, ObjectReportSchema, Receipt_Outcome } from '@skein/common';
import * as fc from 'fast-check';
import { Member } from '../../model/member.ts';
import { readReport } from '../../model/report.ts';
import { assess } from '../health/assess.ts';
import { withLeafHealth } from '../health/object-health.ts';
import { manifestHealth } from '../health/summary.ts';
import { NAMES, web, WEB, World } from '../plan/world.fixture.ts';
import { onLeaves, summarizeLeaves } from './leaves.ts';
import { whyRemains, type RemainsInput } from './remains.ts';

const CONFIG = '/ConfigMap/shop/a';
const APP = 'shop/app';

function inputOf(world: World, key: string, plans: object = {}): RemainsInput {
  const { objects, members } = world.inputs();
  return {
    region: 'eu',
    key,
    reaching: [world.placement],
    objects,
    members,
    mayHaveDependencies: (groupKind) => groupKind === 'apps/Deployment',
    plans: {
      get: () => world.last,
      isOutdated: () => false,
      isStale: () => false,
      maySelect: (_, object) => world.last?.selection.manifests.has(object) ?? true,
      failure: () => undefined,
      ...plans,
    },
  };
}

function settled(spec: object = {}): World {
  const world = new World(spec);
  world.settle();
  return world;
}

function report(world: World, cluster: string, key: string, fields: object): void {
  const member = world.members.get(cluster)!;
  const { digest } = member.report(APP, key)!;
  member.take(create(ObjectReportSchema, { placement: APP, key, digest, state: 'Applied', ...fields }));
}

function judge(world: World, cluster: string, key: string, healthResult: any): void {
  const member = world.members.get(cluster)!;
  const of = member.report(APP, key)!;
  member.setHealthCheck(APP, key, of, { of, kindVersion: 0, healthResult });
}

const TROUBLES: Record<string, (world: World, cluster: string) => void> = {
  none: () => {},
  lacks: (world, cluster) => world.members.get(cluster)!.forget(APP, CONFIG),
  old: (world, cluster) => report(world, cluster, CONFIG, { digest: 'old' }),
  refused: (world, cluster) => report(world, cluster, CONFIG, { state: 'Forbidden', message: 'no right' }),
  held: (world, cluster) => report(world, cluster, CONFIG, { state: 'Held', message: 'held' }),
  silent: (world, cluster) => void (world.members.get(cluster)!.liveness = 'Silent'),
  slow: (world, cluster) => judge(world, cluster, CONFIG, { health: 'Progressing', message: 'slow' }),
  broken: (world, cluster) => judge(world, cluster, CONFIG, { health: 'Unhealthy', message: 'broken' }),
};

function withTroubles(troubles: readonly string[]) {
  const world = settled();
  troubles.forEach((trouble, i) => TROUBLES[trouble]!(world, NAMES[i]!));
  return summarizeLeaves(inputOf(world, CONFIG))!;
}

describe('the summary of the leaves', () => {
  test.each([
    [['none', 'none', 'none'], 'Applied', undefined, ''],
    [['none', 'lacks', 'old'], 'Pending', 'Pending', 'eu/north, eu/west: waiting for its agent to apply it'],
    [['lacks', 'refused', 'broken'], 'Forbidden', 'Forbidden', 'eu/north: no right'],
    [['lacks', 'slow', 'broken'], 'Pending', 'Unhealthy', 'eu/west: broken'],
    [['none', 'slow', 'none'], 'Applied', 'Progressing', 'eu/north: slow'],
    [['none', 'held', 'lacks'], 'Held', 'Held', 'eu/north: held'],
    [['silent', 'slow', 'none'], 'Applied', 'ClusterUnreachable', expect.stringMatching(/^eu\/east: its agent/)],
  ])('%j is %s, %s', (troubles, state, reason, message) => {
    expect(withTroubles(troubles)).toMatchObject({ state, message, leaves: { reason } });
  });

  test('the parent finds it done only if no leaf has any trouble, and applied only if each has it', async () => {
    const troubles = fc.array(fc.constantFrom(...Object.keys(TROUBLES)), { minLength: 3, maxLength: 3 });
    const holds = fc.property(troubles, (each) => {
      const { state, message, leaves } = withTroubles(each);
      const received = readReport(create(ObjectReportSchema, { state, message, leaves }), undefined);
      const healthResult = withLeafHealth({ health: 'Healthy', rule: 'built-in' }, received);
      received.shared.healthCheck = { of: received, kindVersion: 0, healthResult };
      const atTop = manifestHealth(CONFIG, received);
      const isWell = each.every((trouble) => trouble === 'none');
      expect([atTop.reason === undefined, atTop.health === 'Healthy']).toEqual([isWell, isWell]);
      expect(atTop.state === 'Applied').toBe(!each.some((trouble) => /lacks|old|refused|held/.test(trouble)));
    });
    await fc.assert(holds, { seed: 1, numRuns: 60, examples: [[['none', 'none', 'none']]] });
  });

  test('names three leaves however many there are', () => {
    const leaves = Array.from({ length: 1000 }, (_, i) => `c${i}`);
    expect(onLeaves('eu', leaves, 'late')).toBe('eu/c0, eu/c1, eu/c2 and 997 more: late');
  });

  test('an edit that the plan lacks is on no leaf', () => {
    const world = settled();
    world.edit(web('v2', 6, 'a'));
    expect(summarizeLeaves(inputOf(world, WEB))).toMatchObject({ state: 'Pending' });
  });

  test('an object that no Placement selects is not done', () => {
    expect(summarizeLeaves(inputOf(settled(), '/ConfigMap/shop/b'))).toMatchObject({
      state: 'Pending',
      message: expect.stringContaining('no Placement of the region selects it'),
    });
  });

  test.each([[{ names: ['nowhere'] }], [{ count: 4 }]])('nor is one that lacks clusters: %j', (clusters) => {
    expect(summarizeLeaves(inputOf(settled({ clusters }), WEB))).toMatchObject({
      state: 'Pending',
      message: expect.stringContaining('can be chosen'),
    });
  });

  test('says nothing before a plan that may name more clusters, or before a leaf is heard', () => {
    const world = settled();
    expect(summarizeLeaves(inputOf(world, WEB, { isOutdated: () => true }))).toBeUndefined();
    expect(summarizeLeaves(inputOf(world, WEB, { get: () => undefined }))).toBeUndefined();
    const failing = { isOutdated: () => true, failure: () => 'etcd is full' };
    expect(summarizeLeaves(inputOf(world, WEB, failing))?.message).toContain('etcd is full');
    world.members.get('west')!.liveness = 'Unheard';
    expect(summarizeLeaves(inputOf(world, WEB))).toBeUndefined();
  });

  test('an object rests only if it does on every leaf', () => {
    const world = settled();
    const rest = (cluster: string) => judge(world, cluster, WEB, { health: 'Progressing', resting: 'it is paused' });
    rest('east');
    expect(summarizeLeaves(inputOf(world, WEB))?.leaves).toMatchObject({ health: 'Healthy', resting: undefined });
    NAMES.forEach(rest);
    expect(summarizeLeaves(inputOf(world, WEB))?.leaves).toMatchObject({ reason: undefined, resting: 'it is paused' });
  });

  test.each([
    [{}, true],
    [{ replicas: { mode: 'Divide' } }, false],
    [{ clusters: { count: 1 } }, false],
  ])('under %j, the replicas are duplicated: %s', (spec, duplicated) => {
    expect(summarizeLeaves(inputOf(settled(spec), WEB))?.leaves).toMatchObject({ reason: undefined, duplicated });
  });

  test('they are duplicated too if the Placement that divides them lacks their autoscaler', () => {
    const world = settled({ replicas: { mode: 'Divide' } });
    report(world, 'east', WEB, { autoscaled: true });
    judge(world, 'east', WEB, { health: 'Healthy' });
    expect(summarizeLeaves(inputOf(world, WEB))?.leaves.duplicated).toBe(true);
  });
});

describe('a deleted object', () => {
  test('remains until the plan has dropped it, and every leaf has answered without it', () => {
    const world = settled();
    const remains = () => whyRemains(inputOf(world, WEB));
    expect(remains()).toBe("the region's hub still has it");
    world.objects = world.objects.slice(1);
    world.edited.add(WEB);
    expect(remains()).toContain('waiting for the next plan');
    world.settle();
    expect(remains()).toBeUndefined();

    const west = world.members.get('west')!;
    west.take(create(ObjectReportSchema, { placement: APP, key: WEB, state: 'Leftover', message: 'a finalizer' }));
    expect(remains()).toBe('eu/west: a finalizer');
    west.reportsOf(APP).receipt!.outcome = Receipt_Outcome.AHEAD;
    expect(remains()).toMatch(/^eu\/west: .* "kubectl skein rewind" there$/);
    // A new leader has no report of a silent leaf.
    world.members.set('west', new Member('west', 'Silent', 0));
    expect(remains()).toMatch(/^eu\/west: its agent is not connected/);
    expect(whyRemains(inputOf(world, WEB, { get: () => undefined }))).toContain('waiting for the next plan');
  });

  test('remains while a paused Placement keeps it on the leaves', () => {
    const world = settled();
    world.placement = { ...world.placement, spec: { ...world.placement.spec, paused: true } };
    world.objects = world.objects.slice(1);
    world.edited.add(WEB);
    world.settle();
    expect(whyRemains(inputOf(world, WEB))).toMatch(/^eu\/east, eu\/north, eu\/west: .* still places it there/);
  });
});

describe('at the parent', () => {
  test('a share that a region duplicates is refused', () => {
    const world = settled({ replicas: { mode: 'Divide' } });
    const east = Object.assign(world.members.get('east')!, { capabilities: [CAPABILITIES.tiers] });
    const reason = (duplicated: boolean) => {
      report(world, 'east', WEB, { leaves: { health: 'Healthy', duplicated } });
      return assess(world.last!, world.last!.targets.get('east')!, east).unsynchronized?.reason;
    };
    expect([reason(false), reason(true)]).toEqual([undefined, 'DivisionRefused']);
  });

  test('a reason of a later release is not taken for done', () => {
    const message = create(ObjectReportSchema, { state: 'Applied', leaves: { reason: 'Novel', health: 'Novel' } });
    expect(manifestHealth(WEB, readReport(message, undefined))).toMatchObject({
      reason: 'HealthUnknown',
      health: 'Unknown',
    });
  });

  test.each([
    [{ reason: 'Novel', health: 'Healthy' }, 'HealthUnknown'],
    // As when a check has failed on leaves where the object is suspended.
    [{ reason: 'Unhealthy', health: 'Healthy', resting: 'it is suspended' }, 'Unhealthy'],
  ])('an applied object is not available while its region says %j', (leaves, reason) => {
    const world = settled();
    const east = world.members.get('east')!;
    report(world, 'east', WEB, { leaves });
    expect(assess(world.last!, world.last!.targets.get('east')!, east).unavailable?.reason).toBe(reason);
    const { health, resting } = withLeafHealth({ health: 'Healthy' }, east.report(APP, WEB)!);
    expect([health, resting]).toEqual(['Unknown', undefined]);
  });

  test('its own ResourceInterpreter must agree with the leaves', () => {
    const received = readReport(create(ObjectReportSchema, { leaves: { health: 'Healthy' } }), undefined);
    const health = (rule: string) => withLeafHealth({ health: 'Progressing', rule }, received).health;
    expect([health('general'), health('ResourceInterpreter widgets')]).toEqual(['Healthy', 'Progressing']);
  });
});
