import { expect, test } from '@jest/globals';
import type { Placement, PlacementBinding, Work } from '@skein/common';
import { objectViews } from './object-view.ts';
import { bindingView } from './placement-view.ts';
import { allWorks } from './works.ts';

const [A, B] = ['/ConfigMap/shop/a', '/ConfigMap/shop/b'];
const conditions = ['Synchronized', 'Available'].map((type) => ({ type, status: 'True' }));
const inline = (bucket: string, key: string) => ({
  bucket,
  shard: `shard-${bucket}`,
  objects: [{ keys: [key], state: 'Applied', health: 'Healthy' }],
});
const binding = {
  metadata: { generation: 1 },
  spec: { clusterName: 'east', snapshotName: 'one' },
  status: {
    observedGeneration: 1,
    conditions,
    moved: { from: 'one', to: 'two' },
    works: [inline('0', A), inline('10', B)],
  },
} as PlacementBinding;

function drifted(bucket: string, shard: string, name: string): Work {
  const manifests = [{ group: '', kind: 'ConfigMap', namespace: 'shop', name, state: 'Drifted', health: 'Healthy' }];
  const spec = { clusterName: 'east', bucket, shard };
  return { metadata: { generation: 1 }, spec, status: { observedGeneration: 1, manifests } } as Work;
}

test.each([
  ['with no Work', [], 'two', {}, 'a Available, b Available'],
  ['by a Work of the same content', [drifted('0', 'shard-0', 'a')], 'two', {}, 'a Drifted, b Available'],
  ['by a Work that does not fit in it', [drifted('11', 'x', 'c')], 'two', {}, 'c Drifted, a Available, b Available'],
  ['not by a Work of other content', [drifted('0', 'earlier', 'a')], 'two', {}, 'a Available, b Available'],
  ['not by a Work from before a split', [drifted('', 'earlier', 'a')], 'two', {}, 'a Available, b Available'],
  ['as pending while a later revision is on its way', [], 'three', {}, 'a Pending, b Pending'],
  ['as they are while that revision is held back', [], 'three', { paused: true }, 'a Available, b Available'],
])("a binding's objects are shown %s", (_, stored, snapshotName, spec, expected) => {
  const placement = { metadata: {}, spec, status: { snapshotName } } as Placement;
  const views = objectViews(allWorks(stored, [binding], placement), bindingView(binding, placement, new Map()));
  expect(views.map(({ object, reason }) => `${object.at(-1)} ${reason}`).join(', ')).toBe(expected);
});
