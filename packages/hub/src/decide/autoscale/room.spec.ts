import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CAPACITY } from '../../model/timing.ts';
import { NAMES, WEB } from '../plan/world.fixture.ts';
import { ScaledWorld, scaler } from './members.fixture.ts';

type Counts = Record<string, number>;

// A round takes 15 s, so each of these waits takes four.
const MINUTE = { behavior: { scaleDown: { stabilizationWindowSeconds: 60 } } };
const PREFER = { clusters: { prefer: [{ names: ['east'] }, { names: ['west'] }], returnAfter: '1m' } };
const MOVE = { replicas: { mode: 'Divide', whenUnschedulable: 'Move', moveAfter: '1m' } };
const BY_ROOM = { replicas: { mode: 'Divide', weightBy: 'Capacity' } };
const ROOM = { east: 4, west: 8, north: 20 };

const pods = (world: ScaledWorld) => Object.fromEntries(Object.entries(world.pods).filter(([, count]) => count));
const writes = (world: ScaledWorld) => NAMES.map((name) => world.on(name).writes);
const setLiveness = (world: ScaledWorld, name: string, liveness: 'Live' | 'Silent') =>
  void (world.members.get(name)!.liveness = liveness);

function resize(world: ScaledWorld, room: Counts) {
  for (const [name, count] of Object.entries(room)) world.on(name).room = count;
}

function sized(spec: object, room: Counts, [min, max]: number[], load: ScaledWorld['load']) {
  const world = new ScaledWorld(scaler(min, max, MINUTE), spec);
  resize(world, room);
  world.load = load;
  world.run(16);
  world.fewest = Infinity;
  return world;
}

/** Each distinct value that `read` has after some round. */
function seenDuring<T>(world: ScaledWorld, rounds: number, read: () => T): T[] {
  const seen = new Map<string, T>();
  world.afterRound = () => void seen.set(JSON.stringify(read()), read());
  world.run(rounds);
  world.afterRound = undefined;
  return [...seen.values()];
}

describe('with preferred clusters', () => {
  test('the load fills each group in turn, and leaves the last first', () => {
    const world = sized(PREFER, ROOM, [2, 30], 1);
    expect([pods(world), world.on('east').bounds]).toEqual([{ east: 2 }, [2, 4]]);
    for (const [load, expected] of [
      [4, { east: 4 }],
      [8, { east: 4, west: 4 }],
      [16, { east: 4, west: 8, north: 4 }],
      [4.5, { east: 4, west: 2 }],
      [3, { east: 3 }],
      [0, { east: 2 }],
    ] as const) {
      world.load = load;
      world.run(16);
      expect([load, pods(world)]).toEqual([load, expected]);
    }
  });

  test('the first has shrunk by the time that the second is stopped', () => {
    const world = sized(PREFER, ROOM, [2, 30], 8);
    world.load = 2;
    expect(seenDuring(world, 12, () => pods(world))).not.toContainEqual({ east: 4 });
    expect(pods(world)).toEqual({ east: 2 });
  });

  test('a load that stays on a full cluster starts one more, and says what is lacking', () => {
    const world = sized(PREFER, ROOM, [2, 30], { east: 25 });
    expect(seenDuring(world, 20, () => pods(world))).toEqual([{ east: 4, west: 1 }]);
    expect(world.last!.autoscaling!.workloads.get(WEB)!.limit?.reason).toBe('NoRoom');
  });

  test('a load that hovers around the room of the first starts and stops nothing', () => {
    const world = sized(PREFER, ROOM, [2, 30], 5);
    let round = 0;
    const seen = seenDuring(world, 40, () => ((world.load = ++round % 12 < 6 ? 3.5 : 5), world.pods['west'] > 0));
    expect(seen).toEqual([true]);
  });

  test('pods that fit nowhere wait in the last group, and the placement says so', () => {
    const world = sized(PREFER, { east: 2, west: 2, north: 2 }, [1, 9], 12);
    expect(pods(world)).toEqual({ east: 2, west: 2, north: 4 });
    expect(world.last!.capacity!.shortage?.message).toContain('2 replicas short (2 on north for lack of cpu)');
  });

  test.each([
    ['in part', 30, 7, { east: 7, west: 3 }],
    ['all', 30, 20, { east: 8 }],
    ["all, at the fleet's maximum", 8, 20, { east: 8 }],
  ])('pods come back %s, once new room has lasted', (_, max, room, expected) => {
    const world = sized(PREFER, ROOM, [2, max], 8);
    for (const count of [room, 4, room, 4]) {
      resize(world, { east: count });
      expect(seenDuring(world, 3, () => pods(world))).toEqual([{ east: 4, west: 4 }]);
    }
    resize(world, { east: room });
    world.run(24);
    expect([pods(world), world.fewest]).toEqual([expected, 8]);
  });

  test('late metrics neither swing a minimum nor take away the pods that have come back', () => {
    const world = sized(PREFER, ROOM, [2, 30], 8);
    world.hasLateMetrics = true;
    resize(world, { east: 20 });
    const minima = seenDuring(world, 24, () => world.on('east').bounds![0]);
    expect([pods(world), world.fewest, minima]).toEqual([{ east: 8 }, 8, [4, 8, 2]]);
  });

  test('a pod that fails puts off the return, and one that is starting does not', () => {
    const world = sized(PREFER, ROOM, [2, 30], 10);
    world.load = { east: 2, west: 6 };
    resize(world, { east: 20 });
    const minimaDuring = (rounds: number) => seenDuring(world, rounds, () => world.on('east').bounds![0]);
    for (let lapses = 0; lapses < 4; lapses++) {
      expect(minimaDuring(3)).toEqual([4]);
      world.on('east').available = 3;
    }
    world.run(1);
    world.load = { east: 7, west: 6 };
    expect(minimaDuring(8).at(-1)).toBe(13);
  });

  test.each([8, 30])('a standby takes over and hands back, under a maximum of %i', (max) => {
    const world = sized({ ...PREFER, failover: { after: '1s' } }, { ...ROOM, east: 10 }, [2, max], 8);
    setLiveness(world, 'east', 'Silent');
    Object.assign(world.on('east'), { room: 0, available: 0 });
    world.run();
    expect(world.pods).toMatchObject({ west: 8, north: 0 });
    setLiveness(world, 'east', 'Live');
    resize(world, { east: 10 });
    world.fewest = Infinity;
    world.run(30);
    expect([pods(world), world.fewest]).toEqual([{ east: 8 }, 8]);
  });

  test.each([8, 30])('a return to a cluster whose pods never start takes none, under a maximum of %i', (max) => {
    const world = sized(PREFER, { ...ROOM, east: 0 }, [2, max], 8);
    Object.assign(world.on('east'), { room: 10, isBroken: true });
    const seen = seenDuring(world, 60, () => world.pods['east']);
    expect([seen.includes(8), world.fewest]).toEqual([true, 8]);
  });

  test.each([8, 30])('a return on a wrong estimate is called off for good, under a maximum of %i', (max) => {
    const world = sized(PREFER, ROOM, [2, max], 8);
    world.on('east').estimate = 20;
    world.run(30);
    expect(seenDuring(world, 30, () => pods(world))).toEqual([{ east: 4, west: 4 }]);
    expect([world.fewest, world.on('west').bounds?.[0]]).toEqual([8, 1]);
  });

  test('the first shrinks with the load although the second may not be stopped', () => {
    const world = sized({ ...PREFER, sync: { whenRemoved: 'Keep' } }, { ...ROOM, east: 10 }, [2, 30], 14);
    world.load = 1;
    world.run();
    expect(pods(world)).toEqual({ east: 2, west: 1 });
  });

  test('nothing moves while a new leader has heard of only some room, or when an estimate fails', () => {
    const world = sized(PREFER, ROOM, [2, 30], 3);
    const before = world.stored.parts;
    world.newLeader();
    world.on('east').answer(undefined);
    for (let plans = 0; plans < 3; plans++) world.step();
    expect(world.stored.parts).toEqual(before);
    world.on('east').estimate = null;
    expect(seenDuring(world, 20, () => pods(world))).toEqual([{ east: 3 }]);
    world.load = 6;
    world.run();
    expect(pods(world)).toEqual({ east: 3, west: 3 });
  });

  test.each([
    ['the last group', 'west', 10, { east: 3, west: 4 }],
    ['the first group', 'east', 18, { east: 9, west: 5, north: 1 }],
  ])('no bound falls because %s is silent', (_, silent, peak, load) => {
    const world = sized(PREFER, { ...ROOM, east: 6 }, [2, 30], peak);
    world.load = load;
    world.run(20);
    const read = () => [world.pods, NAMES.map((name) => world.on(name).bounds)];
    const before = read();
    setLiveness(world, silent, 'Silent');
    expect(seenDuring(world, 30, read)).toEqual([before]);
  });

  test('no pod moves when the autoscaler comes or goes', () => {
    const world = new ScaledWorld(undefined, PREFER, 7);
    resize(world, ROOM);
    world.load = 7;
    world.run();
    for (const autoscaler of [scaler(1, 20, MINUTE), undefined]) {
      world.setScaler(autoscaler);
      expect(seenDuring(world, 16, () => pods(world))).toEqual([{ east: 4, west: 3 }]);
      const shown = NAMES.map((name) => world.last!.capacity!.scheduling.get(name)!.workloads![0].replicas);
      expect(shown).toEqual([4, 0, 3]);
    }
  });
});

test('weights follow the room that clusters had when the load last rose', () => {
  const world = sized(BY_ROOM, { east: 20, west: 10, north: 10 }, [8, 16], 0);
  const bounds = () => NAMES.map((name) => world.on(name).bounds?.join('-'));
  expect(bounds()).toEqual(['4-8', '2-4', '2-4']);
  resize(world, { east: 10, west: 20 });
  expect(seenDuring(world, 12, bounds)).toEqual([['4-8', '2-4', '2-4']]);
  for (const load of [12, 0]) {
    world.load = load;
    world.run();
  }
  expect(bounds()).toEqual(['2-4', '2-4', '4-8']);
});

describe('pods that stay unschedulable', () => {
  test.each([
    ['a full node', {}],
    ['a quota', { hasQuota: true }],
    ['a wrong estimate', { estimate: 50 }],
  ])('for %s move under Move, and do not come back', (_, east) => {
    const world = sized(MOVE, { east: 9, west: 9, north: 9 }, [9, 18], 0);
    Object.assign(world.on('east'), { room: 1, available: 1, ...east });
    expect(seenDuring(world, 4, () => pods(world))).toEqual([{ east: 3, north: 3, west: 3 }]);
    const moved = seenDuring(world, 8, () => world.last!.capacity!.moved.Unschedulable);
    expect([Math.max(...moved), world.fewest]).toEqual([2, 7]);
    resize(world, { east: 9 });
    world.nowMs += CAPACITY.distrustMs;
    expect(seenDuring(world, 12, () => pods(world))).toEqual([{ east: 1, north: 4, west: 4 }]);
  });

  test.each([1, 9])('leave one pod and the autoscaler where that would be kept, with a minimum of %i', (min) => {
    const world = sized({ ...MOVE, sync: { whenRemoved: 'Keep' } }, { east: 9, west: 9, north: 9 }, [min, 18], 0);
    Object.assign(world.on('west'), { room: 0, available: 0 });
    expect(seenDuring(world, 12, () => world.on('west').bounds)).not.toContain(undefined);
    expect([world.on('west').bounds, world.available]).toEqual([[1, 1], min]);
    world.newLeader();
    expect(seenDuring(world, 12, () => world.available)).toEqual([min]);
    const before = writes(world);
    world.run(30);
    expect(writes(world)).toEqual(before);
  });

  test('stay under Wait', () => {
    const world = sized(PREFER, ROOM, [4, 18], 0);
    resize(world, { east: 1 });
    expect(seenDuring(world, 20, () => pods(world))).toEqual([{ east: 4 }]);
    expect(world.last!.capacity!.short).toBe(3);
  });
});

describe('for any room, bounds and load', () => {
  const seeded = { seed: 19, numRuns: 8 };
  const room = fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.nat(12)])));
  const bounds = fc.tuple(fc.integer({ min: 1, max: 6 }), fc.nat(20)).map(([min, more]) => [min, min + more]);
  const load = fc.nat(200).map((tenths) => tenths / 10);
  const moving = (spec: object) => ({ ...spec, replicas: { ...(spec as any).replicas, ...MOVE.replicas } });
  const policy = fc.constantFrom<object>(PREFER, BY_ROOM, MOVE, moving(PREFER), moving(BY_ROOM));
  const sum = (counts: Counts) => Object.values(counts).reduce((a, b) => a + b, 0);

  test('the maxima never exceed the maximum, the load is met where there is room, and then nothing is written', async () => {
    const property = fc.property(policy, room, room, bounds, load, load, (spec, first, then, [min, max], ...loads) => {
      const world = sized(spec, first, [min, max], loads[0]);
      resize(world, then);
      world.load = loads[1];
      expect(Math.max(...seenDuring(world, 60, () => world.boundsSum(1)))).toBeLessThanOrEqual(max);
      // Under Wait, pods may stay where they do not fit.
      const mayMove = (spec as any).replicas?.whenUnschedulable === 'Move';
      const wanted = Math.min(max, sum(then), Math.max(min, loads[1] / 1.11));
      expect(world.available).toBeGreaterThanOrEqual(mayMove ? wanted : 0);
      const before = [writes(world), world.stored.parts];
      world.run(30);
      expect([writes(world), world.stored.parts]).toEqual(before);
    });
    await fc.assert(property, seeded);
  });

  test('no pod is lost while pods come back', async () => {
    const property = fc.property(room, room, bounds, load, (first, more, [min, max], load) => {
      const world = sized(PREFER, first, [min, max], load);
      const before = world.available;
      resize(world, Object.fromEntries(NAMES.map((name) => [name, first[name] + more[name]])));
      expect(Math.max(...seenDuring(world, 40, () => world.boundsSum(1)))).toBeLessThanOrEqual(max);
      // Each autoscaler takes a load within a tenth of its target as met.
      expect(world.fewest).toBeGreaterThanOrEqual(Math.min(before, Math.max(min, Math.floor(load / 1.1))));
      const fitsFirst = world.on('east').room >= Math.max(min, Math.min(max, Math.ceil(load)));
      expect(Object.keys(pods(world)).filter((name) => fitsFirst && name !== 'east')).toEqual([]);
    });
    await fc.assert(property, seeded);
  });

  test('an estimate that changes moves no pod, under a new leader too', async () => {
    const changes = fc.array(fc.tuple(room, fc.boolean()), { minLength: 6, maxLength: 6 });
    const property = fc.property(room, bounds, fc.nat(10), changes, (first, bounds, load, changes) => {
      const world = sized(BY_ROOM, { ...first, west: first['west'] + 12 }, bounds, load);
      world.run(20);
      const before = world.pods;
      for (const [free, isNewLeader] of changes) {
        resize(world, Object.fromEntries(NAMES.map((name) => [name, before[name] + free[name]])));
        if (isNewLeader) world.newLeader();
        expect(seenDuring(world, 7, () => world.pods)).toEqual([before]);
      }
    });
    await fc.assert(property, seeded);
  });
});
