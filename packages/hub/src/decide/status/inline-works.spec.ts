import { describe, expect, test } from '@jest/globals';
import { PLACEMENT_BINDINGS, type PlacementBinding, type Work } from '@skein/common';
import * as fc from 'fast-check';
import { asBound, expandInline, sealedInline, sealInline } from '../../model/inline-works.ts';
import type { Plan } from '../../model/plan.ts';
import { newRecord } from '../../model/records.ts';
import { assess } from '../health/assess.ts';
import { summarizeWork } from '../health/summary.ts';
import { digester, NAMES, web, World } from '../plan/world.fixture.ts';
import { snapshotsInUse } from '../snapshot/in-use.ts';
import { INLINE_BYTES, shortWorks, showsOnlyProgress } from './inline-works.ts';
import { bindingStatus, workStatus } from './record-status.ts';

const asStored = (value) => JSON.parse(JSON.stringify(value));

function recordOn(world: World, cluster: string) {
  const [plan, member] = [world.last!, world.members.get(cluster)!];
  const target = plan.targets.get(cluster)!;
  return { plan, target, member, assessment: assess(plan, target, member) };
}

/** The binding as the hub stores it under `failing`. */
function bindingOn(world: World, cluster: string): PlacementBinding {
  const record = recordOn(world, cluster);
  const { metadata } = newRecord(PLACEMENT_BINDINGS, 'shop/app', cluster, cluster);
  const binding = { metadata: { ...metadata, generation: 1 }, spec: record.target.spec } as PlacementBinding;
  const works = [...shortWorks(record).values()].map(({ inline }) => inline);
  const status = bindingStatus(binding, record.target, record.assessment, [], undefined);
  const worksSeal = sealInline(digester, 'shop/app', cluster, works);
  return asStored({ ...binding, status: { ...status, works, worksSeal } });
}

function withConfigMaps(count: number): World {
  const world = new World({ resources: [{ kind: 'Deployment' }, { kind: 'ConfigMap' }] });
  for (let index = 0; index < count; index++)
    world.objects.push({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: `item-${index}` } });
  return world;
}

test('an inline Work expands to the manifests that the Work would list, and needs one only where an object fails', async () => {
  const images = fc.constantFrom('v2', 'broken', 'slow-on-east');
  await fc.assert(
    fc.property(images, fc.nat(150), (image, count) => {
      const world = withConfigMaps(count);
      world.edit(web(image, 6, 'a'));
      const { targets } = world.step();
      const [record, binding] = [recordOn(world, 'east'), bindingOn(world, 'east')];
      const expected = [...targets.get('east')!.works.values()].map((content) => {
        const summary = summarizeWork(content, record.member.placements.get('shop/app'));
        return workStatus({ metadata: {} } as Work, summary, record.member, false).manifests;
      });
      const expanded = binding.status!.works!.map((inline) => expandInline(binding, inline, true).status!.manifests);
      expect(asStored(expanded)).toEqual(asStored(expected));
      const kept = [...shortWorks(record).values()].filter(({ needsWork }) => needsWork);
      expect(kept).toHaveLength(image === 'broken' ? 1 : 0);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('a binding holds only the Works that fit', () => {
  const world = withConfigMaps(2000);
  const { works } = world.step().targets.get('east')!;
  const inline = bindingOn(world, 'east').status!.works!;
  expect(inline.length).toBeLessThan(works.size);
  expect(JSON.stringify(inline).length).toBeLessThan(INLINE_BYTES);
  expect(JSON.stringify(inline).length).toBeGreaterThan(INLINE_BYTES / 2);
});

test('inline Works that were edited, or copied from another cluster, are not believed', () => {
  const world = new World({ replicas: { mode: 'Divide' } });
  world.settle();
  const [east, edited] = [bindingOn(world, 'east'), bindingOn(world, 'east')];
  edited.status!.works![0]!.differences![0]!.replicas = 5;
  expect(sealedInline(digester, east)).toHaveLength(1);
  expect(sealedInline(digester, edited)).toEqual([]);
  expect(sealedInline(digester, { ...east, status: bindingOn(world, 'west').status })).toEqual([]);
});

describe('a new leader that finds no Work', () => {
  const digests = ({ targets }: Plan) =>
    NAMES.map((name) => [...targets.get(name)!.works.values()].map(({ digest }) => digest));

  /** West is no longer chosen, and still runs its share, since the others are not healthy with theirs. */
  function moving(): World {
    const world = new World({ replicas: { mode: 'Divide' } });
    world.settle();
    world.stricter = { east: 'Progressing', north: 'Progressing' };
    const { metadata, spec } = world.placement;
    const clusters = { names: ['east', 'north'] };
    world.placement = { ...world.placement, metadata: { ...metadata, generation: 2 }, spec: { ...spec, clusters } };
    expect(world.settle().targets.get('west')).toMatchObject({ role: 'Replaced', faults: [] });
    return world;
  }

  test('sends each cluster what it had while replicas move, by the Works in the bindings', () => {
    const world = moving();
    const before = world.last!;
    world.stored.bindings = new Map(NAMES.map((name) => [name, bindingOn(world, name)]));
    world.newLeader();
    const after = world.step();
    expect(digests(after)).toEqual(digests(before));
    expect(after.targets.get('west')).toMatchObject({
      faults: [],
      assignment: { digest: before.targets.get('west')!.assignment!.digest },
    });
  });

  test('sends the leaving cluster nothing if the bindings have none either', () => {
    const world = moving();
    world.newLeader();
    expect(world.step().targets.get('west')).toMatchObject({ assignment: undefined });
  });
});

describe('a move that only the status records', () => {
  const binding = (spec: object) => ({ spec, status: { moved: { from: 'one', to: 'three' } } }) as PlacementBinding;

  test.each([
    ['counts while the spec is as it was', { snapshotName: 'one' }, 'three'],
    ['gives way to a later spec', { snapshotName: 'four' }, 'four'],
    ['gives way to a rollout that goes back', { snapshotName: 'one', boundAt: '2026-01-01T00:00:00Z' }, 'one'],
  ])('%s', (_, spec, expected) => expect(asBound(binding(spec)).spec.snapshotName).toBe(expected));

  test('keeps its revision from being collected, and lets the earlier one go', () => {
    const [{ placement }, bindings] = [new World({}), [binding({ snapshotName: 'one' })]];
    const inUse = snapshotsInUse({ placement, snapshots: [], bindings, plan: undefined, digester });
    expect([inUse.has('one'), inUse.has('three')]).toEqual([false, true]);
  });
});

test.each([
  ['progress after a revision that was done', 'v1', 'slow-on-east', true],
  ['a failure', 'v1', 'broken', false],
  ['the end', 'v1', 'v2', false],
  ['progress after a failure', 'broken', 'slow-on-east', false],
  ['lost health at the same revision', 'v1', undefined, false],
])('may a status wait that shows %s?', (_, first, second, expected) => {
  const world = new World({});
  world.edit(web(first, 6, 'a'));
  world.step();
  const stored = bindingOn(world, 'east');
  if (second) world.edit(web(second, 6, 'a'));
  else world.stricter = { east: 'Progressing' };
  world.step();
  expect(showsOnlyProgress(stored, recordOn(world, 'east'), bindingOn(world, 'east').status!)).toBe(expected);
});
