import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { resolveMaxUnavailable, stepRollout, type RolloutCluster } from './rollout.ts';

const START = Date.parse('2030-01-01T00:00:00Z');
const previous = { snapshotName: 'old', stableSnapshotName: 'old', stages: [] };
const cluster = (name: string, more: Partial<RolloutCluster> = {}): RolloutCluster => ({
  name,
  snapshotName: 'old',
  sameContent: false,
  health: 'Available',
  ...more,
});
const updated = (name: string, health: RolloutCluster['health'] = 'Available') =>
  cluster(name, { snapshotName: 'new', boundAt: new Date(START).toISOString(), health });
const canary = (more = {}) => ({ stages: [{ name: 'canary', clusters: { names: ['a'] }, ...more }] });
const alone = { waitsForSharer: () => false, holdsUpSharer: () => false };
const step = (policy: object, clusters: RolloutCluster[], more = {}) =>
  stepRollout({
    policy,
    latest: 'new',
    approved: new Set(),
    paused: false,
    clusters,
    sharing: alone,
    previous,
    nowMs: START,
    ...more,
  });

test('never takes down more than maxUnavailable, keeps the order of stages, and finishes', async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.nat(2), { minLength: 1, maxLength: 12 }),
      fc.constantFrom(1, 2, '25%', '100%'),
      fc.array(fc.nat(), { minLength: 13, maxLength: 13 }),
      (stageOf, maxUnavailable, picks) => {
        const clusters = stageOf.map((stage, i) => cluster(`c${i}`, { labels: { stage: `${stage}` } }));
        const policy = {
          maxUnavailable,
          stages: ['0', '1'].map((stage) => ({ name: stage, clusters: { selector: { matchLabels: { stage } } } })),
        };
        let status: any = previous;
        for (let round = 0; round <= clusters.length && status.stableSnapshotName !== 'new'; round++) {
          const next = step(policy, clusters, { previous: status });
          status = next.status;
          for (const each of clusters)
            if (next.bind.has(each.name)) Object.assign(each, updated(each.name, 'Progressing'));
          const down = clusters.filter(({ health }) => health !== 'Available');
          if (down.length === 0) continue;
          const stage = down[0].labels!.stage;
          expect(down.length).toBeLessThanOrEqual(
            resolveMaxUnavailable(maxUnavailable, stageOf.filter((each) => `${each}` === stage).length),
          );
          expect(
            clusters.filter(
              ({ labels, snapshotName }) =>
                labels!.stage !== stage && labels!.stage < stage !== (snapshotName === 'new'),
            ),
          ).toEqual([]);
          down[picks[round] % down.length].health = 'Available';
        }
        expect(status.stableSnapshotName).toBe('new');
      },
    ),
    { seed: 5, numRuns: 200 },
  );
});

test.each([
  [
    'a cluster that a new leader has not heard from stops everything',
    { maxUnavailable: 2 },
    [cluster('a', { health: 'Unheard' }), cluster('b')],
    [],
  ],
  [
    'unreachable clusters use up the allowance',
    { maxUnavailable: 1 },
    [cluster('a'), cluster('b', { health: 'Unreachable' }), cluster('c', { health: 'Unreachable' })],
    ['b'],
  ],
  ['a failure at the new revision stops the stage', { maxUnavailable: 3 }, [updated('a', 'Failed'), cluster('b')], []],
  [
    'a cluster that failed at the stable revision waits for its stage',
    canary(),
    [cluster('a'), cluster('b', { health: 'Failed' })],
    ['a'],
  ],
  [
    'a cluster that an unfinished revision broke does not',
    canary(),
    [cluster('a'), cluster('b', { snapshotName: 'bad', health: 'Failed' })],
    ['a', 'b'],
  ],
  [
    'nor does one that an unfinished revision has kept unavailable past the deadline',
    canary(),
    [cluster('a'), cluster('b', { snapshotName: 'bad', health: 'Progressing', boundAt: '2020-01-01T00:00:00Z' })],
    ['a', 'b'],
  ],
  [
    'an old failure on every cluster does not lift maxUnavailable',
    { maxUnavailable: 1 },
    ['a', 'b', 'c'].map((name) => cluster(name, { health: 'Failed' })),
    ['a'],
  ],
  ['an empty stage with approval still gates', canary({ approval: 'Manual' }), [cluster('b')], []],
])('%s', (_, policy, clusters, expected) => {
  expect([...step(policy, clusters).bind.keys()]).toEqual(expected);
});

test('a soak starts again when the stage turns unavailable, but not when the leader changes', () => {
  const policy = canary({ soak: '10m' });
  const at = (minutes: number, health: RolloutCluster['health'], last: any) =>
    step(policy, [updated('a', health), cluster('b')], { nowMs: START + minutes * 60_000, previous: last.status });
  const soaking = at(0, 'Available', { status: previous });
  expect(soaking.wakeAtMs).toBe(START + 600_000);
  expect(at(10, 'Available', at(5, 'Unheard', soaking)).bind.has('b')).toBe(true);
  expect(at(10, 'Available', at(5, 'Progressing', soaking)).bind.has('b')).toBe(false);
});

test('a stage that has passed rides out a restart of its pods, and halts when they stay down for a deadline', () => {
  const at = (minutes: number, health: RolloutCluster['health'], last: any) =>
    step(canary(), [updated('a', health), cluster('b')], { nowMs: START + minutes * 60_000, previous: last.status });
  const phase = ({ status }: any) => status.stages[0].phase;
  const restarting = at(30, 'Progressing', at(1, 'Available', { status: previous }));
  expect([phase(restarting), restarting.wakeAtMs]).toEqual(['Complete', START + 40 * 60_000]);
  expect(phase(at(40, 'Progressing', at(31, 'Available', restarting)))).toBe('Complete');
  expect(phase(at(40, 'Progressing', at(31, 'Unheard', restarting)))).toBe('Halted');
});

test('halts at the deadline, and goes on if the cluster recovers', () => {
  const late = { nowMs: START + 600_000 };
  const halted = step(canary(), [updated('a', 'Progressing'), cluster('b')], late);
  expect([halted.overdue, halted.status.stages[0].phase, halted.bind.size]).toEqual([['a'], 'Halted', 0]);
  expect(step(canary(), [updated('a'), cluster('b')], { ...late, previous: halted.status }).bind.has('b')).toBe(true);
});

test('rollouts that share an object finish wherever each began, and change one cluster at a time', async () => {
  const names = ['a', 'b', 'c', 'd'];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...names), { minLength: 2, maxLength: 2 }), (starts) => {
      const reached = starts.map((start) => new Set([start]));
      const changed = () => names.filter((name) => reached.every((each) => each.has(name)));
      for (let round = 0; round < 2 * names.length; round++) {
        const before = changed();
        const steps = reached.map((own, index) => {
          const clusters = names.map((name) =>
            own.has(name) ? updated(name, before.includes(name) ? 'Available' : 'Progressing') : cluster(name),
          );
          const holdsUpSharer = (name: string) => reached.slice(0, index).some((other) => other.has(name));
          return step({ maxUnavailable: 1 }, clusters, { sharing: { waitsForSharer: () => true, holdsUpSharer } });
        });
        for (const [index, { bind }] of steps.entries()) for (const name of bind.keys()) reached[index].add(name);
        expect(changed().length - before.length).toBeLessThanOrEqual(1);
      }
      expect(changed()).toEqual(names);
    }),
    { seed: 5, numRuns: 100 },
  );
});
