import { expect, test } from '@jest/globals';
import { ANNOTATIONS, HELM } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { recordSecret } from '../helm/record.fixture.ts';
import { key, running, settings, UserWorld } from './undo.fixture.ts';
import { sent, web, WEB } from './world.fixture.ts';

const EVERYTHING = { resources: [{ kind: 'Deployment' }, { kind: 'ConfigMap' }, { kind: 'Job' }] };

/** Revision 1 has `good`, revision 2 follows `spoil`, and revision 3 undoes it. */
function undone(spec: object, good: KubeObject[], spoil: (world: UserWorld) => unknown) {
  const world = new UserWorld(spec);
  world.objects = good;
  world.settle();
  spoil(world);
  world.settle();
  world.annotate(ANNOTATIONS.undo, '2/1').settle();
  expect(world.revision).toBe(3);
  return world;
}

test('each object stays undone until it changes, through new leaders and the loss of history', async () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ name, value: fc.constantFrom('1', '2', '3', undefined) }) },
    { weight: 2, arbitrary: fc.record({ undo: fc.nat(20) }) },
    fc.constantFrom('leader', 'collect', 'collect', 'unpin'),
  );
  await fc.assert(
    fc.property(fc.array(step, { minLength: 12, maxLength: 20 }), (steps) => {
      const world = new UserWorld(EVERYTHING);
      world.objects = [];
      const hub: Record<string, string | undefined> = {};
      let wanted = { ...hub };
      const history = new Map([[1, wanted]]);
      world.settle();
      for (const each of steps) {
        const before = world.revision;
        if (each === 'leader') world.newLeader();
        else if (each === 'collect') world.collect().newLeader();
        else if (each === 'unpin') {
          world.annotate(ANNOTATIONS.unpin, String(before));
          wanted = { ...hub };
        } else if ('undo' in each) {
          const { revision } = world.stored.snapshots[each.undo % world.stored.snapshots.length].spec;
          world.annotate(ANNOTATIONS.undo, `${before}/${revision}`);
          wanted = history.get(revision)!;
        } else if (hub[each.name] !== each.value) {
          hub[each.name] = each.value;
          wanted = { ...wanted, [each.name]: each.value };
          if (each.value) world.put(settings(each.name, each.value));
          else world.drop(key(each.name));
        }
        world.step();
        world.step();
        expect(running(world.step())).toEqual(wanted);
        history.set(world.revision, wanted);
        const pinned = ['a', 'b', 'c'].filter((one) => wanted[one] !== hub[one]).map(key);
        expect(world.status().pinned?.objects ?? []).toEqual(pinned);
        expect(world.revision - before).toBeLessThanOrEqual(each === 'leader' || each === 'collect' ? 0 : 1);
      }
    }),
    { seed: 18, numRuns: 40 },
  );
});

test('overrides stay undone until they change, while objects roll out', () => {
  const label = (value: string) => ({ overrides: [{ patch: { metadata: { labels: { value } } } }] });
  const world = undone({ ...EVERYTHING, ...label('good') }, [settings('a', '1')], (each) => each.respec(label('bad')));
  const copy = () => sent(world.settle()).east[key('a')];
  world.put(settings('a', '2'));
  expect(copy()).toMatchObject({ data: { value: '2' }, metadata: { labels: { value: 'good' } } });
  expect(world.status().pinned).toMatchObject({ count: 0, overrides: true });
  world.respec(label('fixed'));
  expect(copy().metadata.labels).toEqual({ value: 'fixed' });
  expect(world.status().pinned).toBeUndefined();
});

const switched = () =>
  undone({}, [web('v1', 1, 'a'), settings('a', '1'), settings('b', '1')], (world) => world.put(web('v2', 1, 'b')));

test('a pinned workload keeps its own dependency, which follows the hub, and gets no other', () => {
  const world = switched();
  expect(running(world.settle())).toEqual({ web: 'v1', a: '1' });
  expect(world.last?.selection.wanted).toContain(key('a'));
  expect(running(world.put(settings('a', 'rotated')).settle())).toEqual({ web: 'v1', a: 'rotated' });
  world.drop(key('a')).collect().newLeader();
  expect(running(world.settle())).toEqual({ web: 'v1', a: 'rotated' });
});

test('a fix brings the dependency that the undo took away, and lets go of the old one', () => {
  const world = switched();
  expect(running(world.put(web('v3', 1, 'b')).settle())).toEqual({ web: 'v3', b: '1' });
  expect(world.status().pinned).toBeUndefined();
});

test('a dependency that the bad revision spoilt as it dropped it stays undone until it changes again', () => {
  const good = [web('v1', 1, 'a'), settings('a', '1')];
  const world = undone({}, good, (each) => each.put(web('v2', 1, 'b'), settings('a', 'spoilt')));
  expect(running(world.settle())).toEqual({ web: 'v1', a: '1' });
  expect(running(world.put(settings('a', '2')).settle())).toEqual({ web: 'v1', a: '2' });
});

test('a pinned workload keeps a dependency that the last other user has dropped', () => {
  const other = (uses: string) => ({ ...web('o', 1, uses), metadata: { namespace: 'shop', name: 'other' } });
  const world = undone({}, [web('v1', 1, 'a'), other('a'), settings('a', '1')], (each) => each.put(web('v2', 1, 'b')));
  expect(running(world.put(other('b')).settle())).toEqual({ web: 'v1', other: 'o', a: '1' });
});

test('scaling a divided workload does not end its pin', () => {
  const world = undone({ replicas: { mode: 'Divide' } }, [web('v1', 3, 'a')], (each) => each.put(web('v2', 3, 'a')));
  const made = world.put(web('v2', 6, 'a')).settle();
  expect([running(made), sent(made).east[WEB].spec.replicas, world.revision]).toEqual([{ web: 'v1' }, 2, 3]);
});

test('a type that cannot be listed for a while ends no pin', () => {
  const world = undone(EVERYTHING, [settings('a', '1')], (each) => each.put(settings('a', '2'), settings('b', '2')));
  const { objects } = world.inputs();
  const state = ({ kind }) => (kind === 'ConfigMap' ? 'Unknown' : 'Known');
  world.more = { objects: { ...objects, state, knownAbsent: () => false } };
  world.newLeader();
  world.settle();
  world.more = {};
  world.newLeader();
  expect([running(world.settle()), world.revision]).toEqual([{ a: '1' }, 3]);
});

test('an undo that names only the digest of what it undid holds in the same way', () => {
  const world = undone(EVERYTHING, [settings('a', '1')], (each) => each.put(settings('a', '2')));
  world.stored.snapshots = world.stored.snapshots.map((each) => ({
    ...each,
    spec: { ...each.spec, format: 1, hubObjects: undefined },
  }));
  world.newLeader();
  world.settle();
  expect([world.revision, world.status().pinned?.objects]).toEqual([3, [key('a')]]);
  world.collect().newLeader();
  expect(running(world.put(settings('b', '1')).settle())).toEqual({ a: '1', b: '1' });
});

test('a hook stays undone until its own Job changes', () => {
  const metadata = { namespace: 'shop', name: 'migrate', annotations: { [ANNOTATIONS.hook]: 'After' } };
  const hook = (image: string) => ({ ...web(image, 1, 'none'), apiVersion: 'batch/v1', kind: 'Job', metadata });
  const world = undone(EVERYTHING, [settings('a', '1'), hook('m1')], (each) => each.put(hook('m2')));
  const image = () => {
    const { held, latest } = world.settle();
    return JSON.stringify(held.revisions.get(latest!.metadata.name)?.steps?.hooks).match(/"(m\d)"/)?.[1];
  };
  world.put(settings('a', '2'));
  expect([image(), world.status().pinned?.objects]).toEqual(['m1', ['batch/Job/shop/migrate']]);
  world.put(hook('m3'));
  expect([image(), world.status().pinned]).toEqual(['m3', undefined]);
});

test("a Helm release stays undone as a whole until Helm's next revision, which ends all its pins", () => {
  const annotations = { [HELM.releaseName]: 'shop', [HELM.releaseNamespace]: 'shop' };
  const owned = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, annotations } });
  const release = (version: number, image: string, value: string) => {
    const objects = [owned(web(image, 1, 'own')), owned(settings('chart', value))];
    return [
      ...objects,
      recordSecret({ version, manifest: objects.map((each) => JSON.stringify(each)).join('\n---\n') }),
    ];
  };
  const spec = { resources: [{ helmRelease: { name: 'shop' } }] };
  const world = undone(spec, [...release(1, 'v1', '1'), settings('own', '1')], (each) =>
    each.put(...release(2, 'v2', '2')),
  );
  world.put(owned(web('v2', 5, 'own')), settings('own', '2'));
  expect(running(world.settle())).toEqual({ web: 'v1', chart: '1', own: '2' });
  expect(world.status().pinned?.helmRelease).toBe('shop');
  world.collect().newLeader();
  world.put(...release(3, 'v3', '2'));
  expect([running(world.settle()), world.status().pinned]).toEqual([{ web: 'v3', chart: '2', own: '2' }, undefined]);
});
