import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, type BindingSpec, type MemberCluster, type ResourceSnapshot } from '@skein/common';
import * as fc from 'fast-check';
import type { ClusterHealth, RolloutStep } from '../../model/rollout.ts';
import { advance } from './advance.ts';

const DEADLINE_MS = 600_000;
const overrides = JSON.stringify([{ clusters: { selector: { matchLabels: { tuned: 'yes' } } }, patch: {} }]);
const snapshot = (revision: number, more = {}) =>
  ({
    metadata: { name: `r${revision}` },
    spec: { revision, digest: `d${revision}`, overrides, ...more },
  }) as ResourceSnapshot;

/** A fleet around `advance`, on revision 1 with revision 2 just made. A cluster's stage is the first letter of its name. */
class World {
  readonly placement: any = {
    metadata: { annotations: {} },
    spec: {
      rollout: {
        maxUnavailable: '100%',
        stages: ['a', 'b'].map((name) => ({ name, clusters: { selector: { matchLabels: { stage: name } } } })),
      },
    },
    status: { rollout: { snapshotName: 'r1', stableSnapshotName: 'r1', stages: [] } },
  };
  readonly snapshots = [snapshot(2), snapshot(1)];
  readonly labels = new Map<string, Record<string, string>>();
  readonly chosen = new Set<string>();
  readonly bound = new Map<string, BindingSpec>();
  /** With any revision but the first. Default: available. */
  readonly health = new Map<string, ClusterHealth>();
  readonly withoutShare = new Set<string>();
  noEvidence: string[] = [];
  nowMs = Date.parse('2030-01-01T00:00:00Z');
  last: { rollout: RolloutStep | undefined } | undefined;

  constructor(names: string[]) {
    for (const name of names) {
      this.join(name);
      this.bound.set(name, { clusterName: name, snapshotName: 'r1', boundAt: '2020-01-01T00:00:00Z' });
    }
  }

  join(name: string) {
    this.labels.set(name, { stage: name[0] });
    this.chosen.add(name);
  }

  approve(entry: string) {
    const { annotations } = this.placement.metadata;
    annotations[ANNOTATIONS.approved] = `${annotations[ANNOTATIONS.approved] ?? ''},${entry}`;
  }

  /** The cluster has let go of everything. */
  release(name: string) {
    if (!this.chosen.has(name)) this.bound.delete(name);
  }

  #healthOf(name: string): ClusterHealth {
    if (!this.last) return 'Unheard';
    if (this.withoutShare.has(name) || this.labels.get(name)?.['tuned']) return 'Available';
    return this.bound.get(name)?.snapshotName === 'r1' ? 'Available' : (this.health.get(name) ?? 'Available');
  }

  /** One pass. Only the halt and the bindings are sure to be stored. */
  pass() {
    const bindings = [...this.chosen].map((name) => ({
      ...this.bound.get(name),
      clusterName: name,
      replacedBy: undefined,
    }));
    const { bind, continuing, conclude } = advance({
      placement: this.placement,
      snapshots: this.snapshots,
      bindings,
      bound: this.bound,
      cluster: (name) =>
        this.labels.get(name) && ({ metadata: { name, labels: this.labels.get(name) } } as MemberCluster),
      members: new Map(),
      placementHealth: {
        health: (name) => this.#healthOf(name),
        hasUnhealthyObject: (name) => this.#healthOf(name) === 'Failed',
        failingShares: (name) => (this.last && this.#healthOf(name) !== 'Available' ? ['web'] : []),
        hasShare: (name) => !this.last || !this.withoutShare.has(name),
        waitsForSharer: () => false,
        holdsUpSharer: () => false,
      },
      missingEvidence: ({ stage }) =>
        stage.every((name) => this.noEvidence.includes(name)) ? 'nothing ran' : undefined,
      last: this.last,
      nowMs: this.nowMs,
    });
    const rollout = conclude?.((name) => !this.withoutShare.has(name));
    this.placement.status.halt = rollout?.halt;
    for (const [name, spec] of this.bound)
      if (!this.chosen.has(name)) this.bound.set(name, { ...spec, replacedBy: [] });
    for (const spec of bindings) {
      const to = bind.get(spec.clusterName);
      const boundAt = continuing?.has(spec.clusterName) ? spec.boundAt : new Date(this.nowMs).toISOString();
      this.bound.set(spec.clusterName, to ? { ...spec, snapshotName: to, boundAt } : spec);
    }
    this.last = { rollout };
  }

  settle() {
    for (let i = 0; i < 6; i++) this.pass();
    this.placement.status.rollout = this.last?.rollout?.status;
    return this;
  }

  /** The chosen clusters that have left the first revision. */
  get updated() {
    return [...this.chosen].filter((name) => this.bound.get(name)?.snapshotName !== 'r1').sort();
  }

  get phases() {
    return this.placement.status.rollout.stages.map(({ phase }) => phase);
  }
}

/** `a1` fails with the new revision, and `a2` does not. */
function failing(health: ClusterHealth = 'Progressing', waitMs = DEADLINE_MS) {
  const world = new World(['a1', 'a2', 'b1', 'c1']);
  world.health.set('a1', health);
  world.settle();
  world.nowMs += waitMs;
  return world.settle();
}

const ESCAPES: Record<string, (world: World) => unknown> = {
  'is no longer chosen': (world) => world.chosen.delete('a1'),
  'is deleted': (world) => [world.chosen, world.labels].map((each) => each.delete('a1')),
  'is relabelled into a later stage': (world) => world.labels.set('a1', { stage: 'c' }),
  'is relabelled out of what broke it': (world) => world.labels.set('a1', { stage: 'a', tuned: 'yes' }),
  'loses its share': (world) => world.withoutShare.add('a1'),
};

describe('a halt', () => {
  test.each(Object.keys(ESCAPES).flatMap((how) => [0, DEADLINE_MS].map((waitMs) => [how, waitMs] as const)))(
    'stays when the failing cluster %s after %d ms, also for a new leader, until it is approved',
    (how, waitMs) => {
      const world = failing('Progressing', waitMs);
      ESCAPES[how](world);
      world.pass();
      // The leader dies before it has written the rest of the status.
      world.release('a1');
      world.last = undefined;
      world.join('a3');
      world.settle();
      expect(world.phases).toEqual(['Halted', 'Waiting', 'Waiting']);
      expect(world.updated.filter((name) => name !== 'a1')).toEqual(['a2']);
      world.approve('2/a');
      world.chosen.delete('a1');
      world.release('a1');
      expect(world.settle().updated).toEqual(['a2', 'a3', 'b1', 'c1']);
      expect(world.placement.status.halt).toBeUndefined();
    },
  );

  test('comes at once with a failure, and lasts until the cluster is available, under any leader', () => {
    const world = failing('Failed', 0);
    const stage = () => world.settle().placement.status.rollout.stages[0];
    const halted = { phase: 'Halted', reason: 'Unhealthy', message: 'an object has failed on a1' };
    expect(stage()).toMatchObject(halted);
    world.health.set('a1', 'Progressing');
    expect(stage()).toMatchObject(halted);
    world.last = undefined;
    expect(stage()).toMatchObject(halted);
    world.health.delete('a1');
    expect(world.settle().updated).toEqual(['a1', 'a2', 'b1', 'c1']);
    expect(world.placement.status.halt).toBeUndefined();
  });

  test('is found by a leader that never saw the cluster chosen', () => {
    const world = failing('Progressing', 0);
    world.last = undefined;
    world.chosen.delete('a1');
    expect(world.settle().phases[0]).toBe('Halted');
  });

  test('is not lifted by an approval from before it, nor while the failing cluster stays', () => {
    const world = failing();
    world.approve('2/a');
    expect(world.settle().updated).toEqual(['a1', 'a2']);
    world.chosen.delete('a1');
    expect(world.settle().updated).toEqual(['a2']);
    world.approve(`2/${world.placement.status.halt.approval}`);
    expect(world.settle().updated).toEqual(['a2', 'b1', 'c1']);
  });

  test('is lifted when a drained cluster recovers with what it failed on', () => {
    const world = failing();
    world.chosen.delete('a1');
    world.settle();
    world.health.delete('a1');
    expect(world.settle().updated).toEqual(['a2', 'b1', 'c1']);
  });

  test.each([
    ['a new revision', {}, ['a2', 'b1', 'c1']],
    ['an undo', { undoneTo: 1 }, ['a2', 'b1', 'c1']],
    ['a revision that only continues it', { continues: 2 }, ['a2']],
  ])('after %s leaves these updated: %j', (_, more, updated) => {
    const world = failing();
    world.chosen.delete('a1');
    world.settle();
    world.snapshots.unshift(snapshot(3, more));
    expect(world.settle().updated).toEqual(updated);
    expect(world.bound.get('a2')?.snapshotName).toBe('r3');
  });

  test('in a later stage gives the good revision to a cluster that joins an earlier one', () => {
    const world = new World(['a1', 'b1', 'c1']);
    world.health.set('b1', 'Progressing');
    world.settle();
    world.nowMs += DEADLINE_MS;
    world.join('a2');
    world.settle();
    expect([world.phases, world.updated]).toEqual([
      ['Complete', 'Halted', 'Waiting'],
      ['a1', 'b1'],
    ]);
  });

  test('is not made by a cluster that leaves in good health, or falls silent after its stage has passed', () => {
    const world = new World(['a1', 'a2', 'a3', 'b1', 'c1']);
    world.health.set('b1', 'Progressing');
    world.settle();
    world.health.set('a1', 'Unreachable');
    world.settle();
    for (const name of ['a1', 'a2']) world.chosen.delete(name);
    world.settle();
    world.health.delete('b1');
    expect(world.settle().updated).toEqual(['a3', 'b1', 'c1']);
  });

  test('lets the revision reach no other cluster, whatever happens to clusters and leaders', async () => {
    const name = fc.constantFrom('a1', 'a2', 'a3', 'b1', 'b2', 'c1');
    const moves: ((world: World, name: string) => unknown)[] = [
      (world, each) => world.chosen.delete(each),
      (world, each) => world.join(each),
      (world, each) => world.release(each),
      (world, each) => [world.chosen, world.labels].map((all) => all.delete(each)),
      (world, each) => world.labels.set(each, { stage: 'b' }),
      (world, each) => world.labels.set(each, { stage: 'a', tuned: 'yes' }),
      (world, each) => world.withoutShare.add(each),
      (world) => (world.last = undefined),
      (world) => (world.nowMs += DEADLINE_MS),
      (world) => world.snapshots.unshift(snapshot(world.snapshots.length + 1, { continues: 2 })),
      (world) => world.settle(),
    ];
    await fc.assert(
      fc.property(
        fc.constantFrom<ClusterHealth>('Progressing', 'Failed', 'Unreachable'),
        fc.array(fc.tuple(fc.nat(moves.length - 1), name), { maxLength: 25, size: 'max' }),
        (health, script) => {
          const world = failing(health);
          for (const [move, each] of script) {
            const had = world.bound.get(each)?.snapshotName;
            moves[move](world, each);
            world.pass();
            expect(world.updated.filter((other) => other !== 'a1' && other !== 'a2')).toEqual([]);
            expect(had === undefined && world.updated.includes(each)).toBe(false);
          }
        },
      ),
      { seed: 12, numRuns: 300 },
    );
  });
});

describe('a stage that is no evidence', () => {
  const idle = (names = ['a1', 'b1', 'c1']) => Object.assign(new World(names), { noEvidence: ['a1'] });

  test.each([[['a1', 'b1']], [['b1']]])('of the clusters %j waits for approval, and skips its soak', (names) => {
    const world = idle(names);
    world.placement.spec.rollout.stages[0].soak = '1h';
    world.settle();
    expect(world.placement.status.rollout.stages[0]).toMatchObject({ phase: 'AwaitingApproval', reason: 'NoEvidence' });
    expect(world.updated).not.toContain('b1');
    world.approve('2/a');
    expect(world.settle().updated).toEqual(names);
  });

  test('goes on by itself once the change has run in it', () => {
    const world = idle().settle();
    world.noEvidence = [];
    expect(world.settle().updated).toEqual(['a1', 'b1', 'c1']);
  });

  test.each<[string, (world: World) => unknown]>([
    ['an undo', (world) => (world.snapshots[0] = snapshot(2, { undoneTo: 1 }))],
    ['the last stage with clusters', (world) => ['b1', 'c1'].map((name) => world.chosen.delete(name))],
    ['a revision that continues the stable one', (world) => (world.snapshots[0] = snapshot(2, { continues: 1 }))],
    [
      'a first revision',
      (world) => {
        world.bound.clear();
        world.placement.status = {};
      },
    ],
    [
      'a stage that an earlier release has passed',
      (world) => {
        world.bound.set('a1', { ...world.bound.get('a1')!, snapshotName: 'r2' });
        const stages = [{ name: 'a', phase: 'Complete', clusters: 1, updated: 1, available: 1 }];
        world.placement.status.rollout = { snapshotName: 'r2', stableSnapshotName: 'r1', stages };
        world.join('a2');
        world.noEvidence.push('a2');
      },
    ],
  ])('does not hold %s', (_, prepare) => {
    const world = idle();
    prepare(world);
    expect(world.settle().placement.status.rollout.stableSnapshotName).toBe('r2');
  });
});
