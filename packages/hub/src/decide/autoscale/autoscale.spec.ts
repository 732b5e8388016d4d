import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { NAMES, sent, web, WEB } from '../plan/world.fixture.ts';
import { ScaledWorld, scaler, SCALER } from './members.fixture.ts';

const seeded = { seed: 19, numRuns: 15 };
const sum = (counts: Record<string, number>) => Object.values(counts).reduce((a, b) => a + b, 0);
const total = (world: ScaledWorld) => sum(world.pods);
const running = (world: ScaledWorld) => NAMES.filter((name) => world.pods[name] > 0);
const writes = (world: ScaledWorld) => NAMES.map((name) => world.on(name).writes);
const decided = (world: ScaledWorld) => world.last!.autoscaling!.workloads.get(WEB)!;
const setLiveness = (world: ScaledWorld, name: string, liveness: 'Live' | 'Silent') =>
  void (world.members.get(name)!.liveness = liveness);

function settled(min: number, max: number, load: ScaledWorld['load'], spec?: object) {
  const world = new ScaledWorld(scaler(min, max), spec);
  world.load = load;
  world.run(20);
  return world;
}

describe('the bounds', () => {
  test('are shared by weight, and add up', () => {
    const weights = [{ clusters: { names: ['east'] }, weight: 2 }];
    const world = settled(4, 12, 0, { replicas: { mode: 'Divide', weights } });
    expect(NAMES.map((name) => world.on(name).bounds)).toEqual([
      [2, 6],
      [1, 3],
      [1, 3],
    ]);
    expect(decided(world)).toMatchObject({ replicas: 4, limit: { reason: 'TooFewReplicas' } });
  });

  test('leave a cluster with no pods and no autoscaler where the minimum or maximum is below the number of clusters', () => {
    const world = settled(1, 2, 0);
    expect([total(world), world.boundsSum(0), world.boundsSum(1)]).toEqual([1, 1, 2]);
    world.load = 50;
    world.run();
    expect([total(world), world.boundsSum(1)]).toEqual([2, 2]);
    expect(decided(world).limit?.reason).toBe('TooManyReplicas');
  });

  test('move to the cluster that has the load, and then to the next', () => {
    const world = settled(3, 12, { east: 30 });
    expect(world.pods).toEqual({ east: 10, north: 1, west: 1 });
    world.load = { east: 30, west: 30 };
    world.run(20);
    expect([world.pods['east'], world.pods['west']].sort((a, b) => a - b)).toEqual([5, 6]);
    world.load = { north: 7 };
    world.run();
    expect(world.pods).toEqual({ east: 1, north: 7, west: 1 });
  });

  test('rise on one cluster only once another has reported that its own have fallen', () => {
    const world = settled(3, 12, 0);
    const [east, west] = [world.on('east'), world.on('west')];
    const sentMaxima = () => {
      for (let plans = 0; plans < 3; plans++) world.step();
      return NAMES.map((name) => (sent(world.last!)[name][SCALER] as any).spec.maxReplicas);
    };
    const report = (member: typeof east) => (member.report(), member.outbox.shift()!());
    east.autoscale(30);
    east.startPods();
    east.autoscale(30);
    report(east);
    expect(sentMaxima()).toEqual([4, 1, 1]);

    while (west.inbox.length > 0) west.accept();
    report(west);
    expect(sentMaxima()).toEqual([4, 1, 1]);
    west.applyScaler();
    expect(sentMaxima()).toEqual([4, 1, 1]);
    report(west);
    expect(sentMaxima()).toEqual([7, 1, 1]);
  });

  test('cannot be changed by an override', () => {
    const overrides = [{ resources: [{ kind: 'HorizontalPodAutoscaler' }], patch: { spec: { maxReplicas: 50 } } }];
    expect(settled(3, 9, 100, { overrides }).boundsSum(1)).toBe(9);
  });

  test('follow an edit at once, also in a paused placement', () => {
    const world = settled(3, 9, 100);
    world.change({ paused: true });
    world.setScaler(scaler(3, 5));
    world.run();
    expect([total(world), world.boundsSum(1)]).toEqual([5, 5]);
  });

  test('settle within the range for any load, meet the load if they can, and then write nothing', async () => {
    const load = fc.double({ min: 0, max: 20, noNaN: true });
    const anyLoad = fc.oneof(load, fc.record({ east: load, north: load, west: load }));
    const property = fc.property(
      fc.integer({ min: 1, max: 6 }),
      fc.nat(24),
      anyLoad,
      anyLoad,
      (min, more, first, then) => {
        const world = settled(min, min + more, first);
        world.load = then;
        world.run(70);
        expect([world.boundsSum(0), world.boundsSum(1)]).toEqual([Math.max(min, running(world).length), min + more]);
        const need = running(world).reduce((all, name) => all + world.loadOn(name), 0);
        expect(total(world)).toBeGreaterThanOrEqual(Math.min(min + more, need / 1.11));
        const before = [writes(world), world.stored.parts];
        world.run(25);
        expect([writes(world), world.stored.parts]).toEqual(before);
      },
    );
    await fc.assert(property, { ...seeded, numRuns: 12 });
  });

  test('never add up to more than the maximum, in any order of steps, silences and leaders', async () => {
    const cluster = fc.constantFrom(...NAMES);
    const steps = ['accept', 'applyWorkload', 'applyScaler', 'startPods', 'report', 'deliver', 'autoscale'] as const;
    const event = fc.oneof(
      { weight: 30, arbitrary: fc.tuple(fc.constantFrom(...steps), cluster) },
      { weight: 6, arbitrary: fc.tuple(fc.constant('plan'), cluster) },
      { weight: 2, arbitrary: fc.tuple(fc.constantFrom('load', 'round'), cluster) },
      { weight: 1, arbitrary: fc.tuple(fc.constantFrom('leader', 'silence', 'drain', 'wait'), cluster) },
    );
    const events = fc.array(event, { minLength: 400, maxLength: 400 });
    const property = fc.property(fc.integer({ min: 1, max: 4 }), fc.nat(10), events, (min, more, events) => {
      const world = settled(min, min + more, 2);
      for (const [what, name] of events) {
        const [each, member] = [world.on(name), world.members.get(name)!];
        if (what === 'plan') world.step();
        else if (what === 'round') world.run(1);
        else if (what === 'wait') world.nowMs += 400_000;
        else if (what === 'load') world.load = { [name]: 20 };
        else if (what === 'leader') world.newLeader();
        else if (what === 'drain') world.change({ clusters: { names: NAMES.filter((other) => other !== name) } });
        else if (what === 'autoscale') each.autoscale(world.loadOn(name));
        else if (what === 'deliver') each.outbox.shift()?.();
        else if (what !== 'silence') each[what]();
        // A cluster in its grace is silent, and has not been given up.
        else member.liveness = member.liveness === 'Live' ? 'Grace' : 'Live';
        expect(world.boundsSum(1)).toBeLessThanOrEqual(min + more);
      }
    });
    await fc.assert(property, seeded);
  });
});

describe('a cluster without pods', () => {
  test('is started as the fleet grows, and stopped once the load has stayed low', () => {
    const world = settled(1, 12, 0.5);
    expect(total(world)).toBe(1);
    world.load = 6;
    world.run();
    expect(running(world)).toEqual(NAMES);
    world.load = 0.5;
    world.run(15);
    expect(total(world)).toBe(3);
    world.run(15);
    expect([total(world), world.boundsSum(1)]).toEqual([1, 12]);
  });

  test('is neither started nor stopped by a load that hovers', () => {
    for (const low of [1.1, 1.9]) {
      const world = settled(1, 12, low + 0.3);
      const seen = new Set<string>();
      for (let round = 0; round < 40; round++) {
        world.load = low + (round % 2) * 0.3;
        world.run(3);
        seen.add(running(world).join());
      }
      expect(seen.size).toBe(1);
    }
  });

  test('gets its pods back when someone on the member scales them to 0', () => {
    const world = settled(3, 9, 0);
    world.on('east').replicas = 0;
    world.run();
    expect([world.pods['east'], world.on('east').bounds]).toEqual([1, [1, 3]]);
  });

  test('is every cluster once the workload is scaled to 0, until it is scaled up again', () => {
    const world = settled(3, 9, 5);
    world.edit(web('v1', 0, 'a'));
    world.run();
    expect([total(world), world.boundsSum(1)]).toEqual([0, 0]);
    world.load = 0;
    world.edit(web('v1', 1, 'a'));
    world.run();
    expect([total(world), world.boundsSum(1)]).toEqual([3, 9]);
  });
});

describe('a silent cluster', () => {
  test('keeps its maximum, under a new leader too, and takes no pod from the others', () => {
    const world = settled(3, 12, { east: 3, west: 3 });
    const [, held] = world.on('west').bounds!;
    setLiveness(world, 'west', 'Silent');
    world.newLeader();
    world.load = { east: 30, west: 30 };
    world.fewest = Infinity;
    world.run(40);
    expect([world.pods, world.fewest]).toEqual([{ east: 11 - held, north: 1, west: held }, 7]);
    expect(decided(world).limit?.reason).toBe('HeldElsewhere');
  });

  test('puts off the stop of another, which could not finish', () => {
    const world = settled(1, 12, 6);
    setLiveness(world, 'east', 'Silent');
    world.load = 0.3;
    world.run(4);
    const before = writes(world);
    world.run(50);
    expect(writes(world)).toEqual(before);
    setLiveness(world, 'east', 'Live');
    world.run(30);
    expect(total(world)).toBe(1);
  });

  test('is replaced once it is no longer chosen, although it held the whole maximum', () => {
    const world = settled(1, 6, 5, { clusters: { names: ['east'] } });
    setLiveness(world, 'east', 'Silent');
    world.on('east').room = 0;
    world.change({ clusters: { names: ['west'] } });
    world.run();
    expect([world.pods['west'], world.on('west').bounds]).toEqual([5, [1, 6]]);
  });
});

describe('no pod goes before another is available', () => {
  const unmoved = (world: ScaledWorld, change: () => void) => {
    const before = world.available;
    world.fewest = Infinity;
    change();
    world.run(20);
    expect(world.fewest).toBe(before);
  };

  test.each([
    [9, 9, 9],
    [1, 1, 1],
    [3, 12, 9],
    [3, 9, 30],
  ])('when a cluster leaves, within %i to %i at a load of %i', (min, max, load) => {
    const world = settled(min, max, load);
    const [leaving] = running(world);
    const before = world.available;
    world.fewest = Infinity;
    world.change({ clusters: { names: NAMES.filter((name) => name !== leaving) } });
    world.run(20);
    // Once the pods have moved, an autoscaler may find that the load needs fewer.
    expect(world.fewest).toBeGreaterThanOrEqual(Math.min(before, load));
    expect([world.pods[leaving], world.boundsSum(1), world.last!.targets.has(leaving)]).toEqual([0, max, false]);
  });

  test('when a cluster joins', () => {
    const world = settled(6, 12, 0, { clusters: { names: ['east', 'west'] } });
    unmoved(world, () => world.change({ clusters: undefined }));
    expect(world.pods).toEqual({ east: 2, north: 2, west: 2 });
  });

  test('when the autoscaler is added', () => {
    const world = new ScaledWorld(undefined, {}, 7);
    world.load = 7;
    world.run();
    unmoved(world, () => world.setScaler(scaler(1, 8)));
    expect(world.boundsSum(1)).toBe(8);
  });

  test.each([false, true])('when the autoscaler is removed, and paused is %s', (paused) => {
    const world = settled(3, 12, { east: 7 });
    world.change({ paused });
    unmoved(world, () => world.setScaler(undefined));
    expect(world.pods).toEqual({ east: 3, north: 3, west: 3 });
    expect(world.last!.autoscaling === undefined).toBe(!paused);
  });

  test('when whole autoscalers give way to shared bounds, as after an upgrade', () => {
    const world = settled(1, 10, { east: 6, west: 2 }, { replicas: { mode: 'Duplicate' } });
    expect(world.boundsSum(1)).toBe(30);
    unmoved(world, () => world.change({ replicas: { mode: 'Divide' } }));
    expect([world.pods, world.boundsSum(1)]).toEqual([{ east: 6, north: 1, west: 2 }, 10]);
  });
});

test('a cluster gets the whole autoscaler as soon as a rollout brings it Duplicate', () => {
  const stages = [{ name: 'canary', clusters: { names: ['east'] }, approval: 'Manual' }];
  const world = settled(3, 9, 0);
  world.change({ replicas: { mode: 'Duplicate' }, rollout: { stages, maxUnavailable: 1, progressDeadline: '10m' } });
  world.run();
  expect(NAMES.map((name) => world.on(name).bounds)).toEqual([
    [3, 9],
    [1, 1],
    [1, 1],
  ]);
});

test('steps in pods follow where the pods are', () => {
  const policies = [{ type: 'Pods', value: 6 }];
  const world = new ScaledWorld(scaler(3, 12, { behavior: { scaleUp: { policies } } }));
  world.load = { east: 4 };
  world.run();
  const steps = NAMES.map((name) => (sent(world.last!)[name][SCALER] as any).spec.behavior.scaleUp.policies[0].value);
  expect(steps).toEqual([4, 1, 1]);
});

test.each([
  [
    'both the autoscalers web and other',
    [scaler(1, 3), { ...scaler(1, 3), metadata: { namespace: 'shop', name: 'other' } }],
    {},
  ],
  [
    'leaves /spec of its autoscaler',
    [scaler(1, 3)],
    { sync: { ignoreFields: [{ kind: 'HorizontalPodAutoscaler', paths: ['/spec'] }] } },
  ],
])('refuses with "%s"', (message, autoscalers, spec) => {
  const world = new ScaledWorld(undefined, spec);
  world.objects.push(...autoscalers);
  expect(world.step().selection.faults).toMatchObject([
    { reason: 'DivisionRefused', message: expect.stringContaining(message) },
  ]);
});
