import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CAPACITY } from '../../model/timing.ts';
import { plan } from './plan.ts';
import { sized, SizedWorld } from './sized-world.fixture.ts';
import { sent, WEB } from './world.fixture.ts';

const { moveAfterMs, returnAfterMs, answerMs, distrustMs } = CAPACITY;
const prefer = [{ names: ['east'] }, { names: ['west'] }];
const divide = { mode: 'Divide' };
const byCapacity = { replicas: { ...divide, weightBy: 'Capacity' } };
const move = { replicas: { ...divide, whenUnschedulable: 'Move' } };
const burst = { clusters: { prefer }, replicas: divide };
const failover = { after: '1s' };

function settled(spec: object, room: Record<string, number>, replicas: number) {
  const world = new SizedWorld(spec, room, replicas);
  world.settle();
  return world;
}

function scale(world: SizedWorld, replicas: number) {
  world.edit(sized(replicas));
  world.settle();
  return world.shares();
}

describe('who asks', () => {
  test.each<[string, object, object | null]>([
    ['plain division', { replicas: divide }, { cpu: '1' }],
    ['a count that leaves no choice', { clusters: { count: 2 } }, { cpu: '1' }],
    ['a count of workloads without needs', { clusters: { count: 1 } }, null],
  ])('%s neither asks nor waits', (_, spec, requests) => {
    const world = new SizedWorld(spec, { east: 0, west: 9 }, 2);
    world.objects = [sized(2, 'web', requests)];
    expect([world.settle().capacity, world.waited]).toEqual([undefined, 0]);
  });

  test("a question carries that cluster's requests, and nothing else of the template", () => {
    const patch = {
      spec: { template: { spec: { containers: [{ name: 'app', resources: { requests: { cpu: '7' } } }] } } },
    };
    const world = settled(
      { ...byCapacity, overrides: [{ clusters: { names: ['west'] }, patch }] },
      { east: 1, west: 1 },
      2,
    );
    const containers = (name: string) => JSON.parse(world.last!.capacity!.questions.get(name)![0]!.podJson).containers;
    expect([containers('east'), containers('west')]).toEqual(
      ['1', '7'].map((cpu) => [{ resources: { requests: { cpu } } }]),
    );
  });

  test.each([
    [{}, ['host']],
    [{ namespaces: ['shop', 'blog'] }, ['host']],
    [{ namespaceSelector: {} }, ['host']],
    [{ namespaces: ['blog'] }, []],
  ])('anti-affinity with %j keeps its own pods apart by %j', (more, onePer) => {
    const world = new SizedWorld(byCapacity, { east: 1 }, 1);
    const requiredDuringSchedulingIgnoredDuringExecution = [{ labelSelector: {}, topologyKey: 'host', ...more }];
    (world.objects[0] as any).spec.template.spec.affinity = {
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution },
    };
    expect(world.settle().capacity?.questions.get('east')?.[0]?.onePer).toEqual(onePer);
  });

  test('a late answer is waited for once, and then counts as unknown', () => {
    const world = new SizedWorld(byCapacity, { east: 9, west: 3 }, 5);
    world.mute.add('east');
    world.answer(plan(world.inputs()).awaited!.questions);
    expect(plan(world.inputs()).plan).toBeUndefined();
    world.nowMs += answerMs;
    world.settle();
    expect([world.shares(), scale(world, 6), world.waited]).toEqual([{ east: 2, west: 3 }, { east: 3, west: 3 }, 0]);
  });

  test('an old agent is not waited for, and its binding says why its room is unknown', () => {
    const world = new SizedWorld(byCapacity, { east: 9, west: 9 }, 5);
    world.members.get('east')!.capabilities = [];
    const { capacity } = world.settle();
    expect(world.shares()).toEqual({ west: 5 });
    expect(capacity?.scheduling.get('east')?.workloads?.[0]?.message).toContain('too old');
  });
});

describe('divided replicas', () => {
  test('go by room, and stay when it changes', () => {
    const world = settled(byCapacity, { east: 30, west: 10 }, 8);
    expect(world.shares()).toEqual({ east: 6, west: 2 });
    world.room = { east: 6, west: 100 };
    world.newLeader();
    world.pass(distrustMs);
    expect([world.shares(), scale(world, 10)]).toEqual([
      { east: 6, west: 2 },
      { east: 6, west: 4 },
    ]);
  });

  test('are divided afresh when the user changes the rule', () => {
    const world = settled({ replicas: divide }, { east: 30, west: 10 }, 8);
    world.setSpec(byCapacity);
    world.step();
    expect(world.shares()).toEqual({ east: 6, west: 4 });
    world.settle();
    expect(world.shares()).toEqual({ east: 6, west: 2 });
    world.setSpec({ replicas: divide });
    expect([world.settle().capacity, world.shares()]).toEqual([undefined, { east: 4, west: 4 }]);
  });

  test('two workloads do not count on the same room', () => {
    const world = new SizedWorld(burst, { east: 4, west: 9 }, 3);
    world.objects.push(sized(3, 'worker'));
    world.step();
    expect([world.shares(), world.shares(`${WEB.slice(0, -3)}worker`)]).toEqual([{ east: 3 }, { east: 1, west: 2 }]);
  });

  test.each([burst, { clusters: { count: 1, prefer } }])(
    'workloads that only their own pods limit all fit: %j',
    (spec) => {
      const world = Object.assign(new SizedWorld(spec, { east: 3, west: 9 }, 3), { pool: '' });
      world.objects.push(sized(3, 'worker'));
      world.step();
      expect([world.shares(), world.shares(`${WEB.slice(0, -3)}worker`)]).toEqual([{ east: 3 }, { east: 3 }]);
    },
  );

  test('a Job starts where there is room, and stays there', () => {
    const world = new SizedWorld({ ...burst, resources: [{ kind: 'Job' }] }, { east: 2, west: 9, north: 9 }, 0);
    const { metadata, spec } = sized(0) as any;
    world.objects = [
      {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata,
        spec: { parallelism: 3, completions: 30, template: spec.template },
      },
    ];
    const specs = () =>
      Object.values(sent(world.pass(returnAfterMs))).map((each) => each['batch/Job/shop/web']?.['spec']);
    const expected = [{ parallelism: 2, completions: 20 }, undefined, { parallelism: 1, completions: 10 }];
    expect(specs()).toMatchObject(expected);
    world.room['east'] = 9;
    expect(specs()).toMatchObject(expected);
  });

  test('fill, spill, and come back once the room has lasted', () => {
    const world = settled(burst, { east: 4, west: 9 }, 3);
    expect([world.shares(), scale(world, 8), scale(world, 7)]).toEqual([
      { east: 3 },
      { east: 4, west: 4 },
      { east: 4, west: 3 },
    ]);
    for (const room of [6, 4, 6]) {
      world.room['east'] = room;
      world.pass(returnAfterMs * 0.8);
      expect(world.shares()).toEqual({ east: 4, west: 3 });
    }
    world.nowMs += returnAfterMs;
    expect(world.step().capacity?.moved.Preferred).toBe(2);
    expect(world.shares()).toEqual({ east: 6, west: 3 });
    world.settle();
    expect(world.shares()).toEqual({ east: 6, west: 1 });
  });

  test('fail over, and return only after the first group has stayed well', () => {
    const world = settled({ ...burst, failover }, { east: 9, west: 9 }, 4);
    const east = world.members.get('east')!;
    for (const liveness of ['Silent', 'Live', 'Grace', 'Live'] as const) {
      east.liveness = liveness;
      world.pass(returnAfterMs * 0.8);
      expect(world.sentTo('west')).toBe(4);
    }
    world.pass(returnAfterMs);
    expect(world.shares()).toEqual({ east: 4 });
  });

  test('are taken from a silent cluster first, and come back to it later', () => {
    const world = settled(burst, { east: 6, west: 9 }, 8);
    const east = world.members.get('east')!;
    east.liveness = 'Silent';
    expect(scale(world, 5)).toEqual({ east: 3, west: 2 });
    east.liveness = 'Live';
    world.settle();
    world.pass(returnAfterMs);
    expect(world.shares()).toEqual({ east: 5 });
  });

  test('a cluster that joins takes its part, and nothing moves among the others', () => {
    const world = settled(
      { ...byCapacity, clusters: { names: ['east', 'west'] } },
      { east: 10, west: 10, north: 20 },
      8,
    );
    world.setSpec({ clusters: undefined });
    world.settle();
    expect(world.shares()).toEqual({ east: 2, west: 2, north: 4 });
  });

  test('move when they stay unschedulable, as far as there is room, and the rest are reported', () => {
    const world = settled(move, { east: 1, west: 6 }, 8);
    expect([world.shares(), world.waited]).toEqual([{ east: 4, west: 4 }, 0]);
    const { capacity } = world.pass(moveAfterMs);
    expect(world.shares()).toEqual({ east: 2, west: 6 });
    expect(capacity?.shortage?.message).toContain('Deployment shop/web is 1 replica short (1 on east for lack of cpu)');
    world.room['west'] = 20;
    expect([world.settle().capacity?.shortage, scale(world, 10)]).toEqual([undefined, { east: 1, west: 9 }]);
  });

  test('that do not fit are the first to go, also before a new leader has heard of them', () => {
    const world = settled(burst, { east: 4, west: 9 }, 8);
    world.room['east'] = 2;
    world.newLeader();
    expect(scale(world, 6)).toEqual({ east: 2, west: 4 });
  });

  test.each([
    ['east', 'west'],
    ['west', 'east'],
  ])('that are all on %s leave a canary on %s no evidence', (preferred, canary) => {
    const rollout = { stages: [{ name: 'canary', clusters: { names: [canary] } }] };
    const spec = { clusters: { prefer: [{ names: [preferred] }] }, replicas: divide, rollout };
    const world = settled(spec, { east: 4, west: 4 }, 1);
    world.edit(sized(1, 'web', { cpu: '2' }));
    expect(world.settle().rollout?.status.stages[0]).toMatchObject({ reason: 'NoEvidence' });
  });

  test('wait where they are without Move', () => {
    const world = settled(burst, { east: 4, west: 9 }, 4);
    world.room['east'] = 2;
    expect([world.pass(distrustMs).capacity?.short, world.shares()]).toEqual([2, { east: 4 }]);
  });

  test('an estimate that is too high brings them back once, and the move is called off', () => {
    const world = settled(burst, { east: 4, west: 9 }, 6);
    Object.assign(world, { room: { east: 9, west: 9 }, real: { east: 4 } });
    world.pass(returnAfterMs);
    expect(world.shares()).toEqual({ east: 6, west: 2 });
    world.pass(moveAfterMs);
    world.newLeader();
    for (let tries = 0; tries < 5; tries++) {
      world.pass(returnAfterMs);
      expect(world.shares()).toEqual({ east: 4, west: 2 });
    }
  });
});

describe('clusters.count', () => {
  test.each(['east', 'west', 'north'])('chooses %s if only that has room, then stops asking, and stays', (roomy) => {
    const world = settled({ clusters: { count: 1 } }, { east: 2, west: 2, north: 2, [roomy]: 5 }, 3);
    world.room = { east: 50, west: 50, north: 50, [roomy]: 0 };
    world.newLeader();
    const { schedule, capacity } = world.pass(distrustMs);
    expect([schedule.chosen, capacity?.questions.size, world.waited]).toEqual([[roomy], 0, 1]);
    expect(capacity?.scheduling.get(roomy)?.message).toBe('room for 5 replicas of Deployment shop/web, which needs 3');
    const message =
      'when clusters were last chosen, it had room for 2 replicas of Deployment shop/web, which needs 3, for lack of cpu';
    expect([...schedule.rejected.values()]).toEqual([0, 1].map(() => ({ reason: 'NoRoom', message })));
  });

  test('chooses the cluster that comes closest when none has room', () => {
    expect(settled({ clusters: { count: 1, prefer } }, { east: 0, west: 1, north: 2 }, 3).shares()).toEqual({
      north: 3,
    });
  });

  test('a standby takes over, and gives way once the primary has stayed well', () => {
    const world = settled({ clusters: { count: 1, prefer }, failover }, { east: 5, west: 5, north: 5 }, 3);
    expect(world.last?.schedule.rejected.get('west')?.reason).toBe('NotPreferred');
    for (const liveness of ['Silent', 'Live', 'Grace', 'Live'] as const) {
      world.members.get('east')!.liveness = liveness;
      expect(world.pass(returnAfterMs * 0.8).schedule.chosen).toEqual(['west']);
    }
    world.nowMs += returnAfterMs;
    world.step();
    expect(world.shares()).toEqual({ east: 3, west: 3 });
    world.settle();
    expect(world.shares()).toEqual({ east: 3 });
  });

  test.each(['Duplicate', 'Divide'])(
    'under %s, Move replaces a cluster that is short, and does not go back',
    (mode) => {
      const spec = { clusters: { count: 1, prefer }, replicas: { mode, whenUnschedulable: 'Move' } };
      const world = new SizedWorld(spec, { east: 5, west: 5 }, 3);
      world.real['east'] = 1;
      expect(world.settle().schedule.chosen).toEqual(['east']);
      world.pass(moveAfterMs);
      const { schedule } = world.pass(2 * returnAfterMs);
      expect(world.shares()).toEqual({ west: 3 });
      expect(schedule.rejected.get('east')?.message).toContain('room for 1 replica');
    },
  );
});

describe('whatever happens to room, totals and leaders', () => {
  const names = ['east', 'north', 'west'];
  const rooms = fc.record({ east: fc.nat(8), north: fc.nat(8), west: fc.nat(8) });
  const events = fc.array(
    fc.oneof(
      fc.record({ room: rooms }),
      fc.record({ real: fc.dictionary(fc.constantFrom(...names), fc.nat(8)) }),
      fc.record({ total: fc.nat(16) }),
      fc.record({ waitMs: fc.constantFrom(1, 1, moveAfterMs, returnAfterMs) }),
      fc.constant({ newLeader: true }),
    ),
    { maxLength: 16, size: 'max' },
  );
  const seeded = { seed: 19, numRuns: 40 };
  const sum = (read: (name: string) => number) => names.reduce((all, name) => all + read(name), 0);
  const allotted = (world: SizedWorld) => (name: string) =>
    world.last?.capacity?.scheduling.get(name)?.workloads?.[0]?.replicas ?? 0;

  test('allotments add up, no move costs a running replica, and all comes to rest', async () => {
    const specs = fc.constantFrom<object>(
      move,
      burst,
      { ...burst, ...move },
      { replicas: { ...byCapacity.replicas, ...move.replicas } },
    );
    await fc.assert(
      fc.property(specs, rooms, events, (spec, room, happenings) => {
        const world = settled(spec, room, 6);
        let total = 6;
        for (const event of happenings as any[]) {
          const lowered = Math.max(0, total - (event.total ?? total));
          if (event.total !== undefined) world.edit(sized((total = event.total)));
          if (event.newLeader) world.newLeader();
          Object.assign(world, { room: event.room ?? world.room, real: event.real ?? world.real });
          world.nowMs += event.waitMs ?? 0;
          const running = sum((name) => world.runningOn(name));
          world.step();
          expect(sum(allotted(world))).toBe(total);
          expect(sum((name) => world.sentTo(name))).toBeGreaterThanOrEqual(total);
          expect(sum((name) => world.runningOn(name))).toBeGreaterThanOrEqual(
            lowered > 0 ? 0 : Math.min(running, total),
          );
        }
        for (let rounds = 0; rounds < 3; rounds++) world.pass(returnAfterMs);
        const atRest = world.shares();
        world.pass(returnAfterMs);
        expect(world.shares()).toEqual(atRest);
      }),
      seeded,
    );
  });

  test('without Move or prefer, only the total changes a share', async () => {
    await fc.assert(
      fc.property(rooms, events, (room, happenings) => {
        const world = settled(byCapacity, room, 6);
        const first = world.shares();
        for (const event of happenings as any[]) {
          if (event.newLeader) world.newLeader();
          Object.assign(world, { room: event.room ?? world.room, real: event.real ?? world.real });
          world.nowMs += event.waitMs ?? 0;
          world.step();
          expect(world.shares()).toEqual(first);
        }
      }),
      seeded,
    );
  });
});
