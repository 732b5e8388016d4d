import { expect, test } from '@jest/globals';
import { AGENT_MANAGER } from '@skein/common';
import { joinPointer, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { adjustedManifest, adjustedPreview, fieldsDropped } from './adjust.ts';
import { addedItems, withFieldsTaken } from './field-paths.ts';
import { previewApply } from './preview.ts';

function thing(spec: object, owners: Record<string, object> = {}): KubeObject {
  const managedFields = Object.entries(owners).map(([manager, set]) => ({ manager, fieldsV1: { 'f:spec': set } }));
  return { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a', managedFields }, spec };
}

const owning = (names: readonly string[]) => ({
  'f:items': Object.fromEntries(names.map((name) => [`k:${JSON.stringify({ name })}`, { '.': {}, 'f:name': {} }])),
});
const items = (names: readonly string[]) => ({ items: names.map((name) => ({ name })) });
const namesIn = (object: KubeObject) => (object['spec'] as ReturnType<typeof items>).items.map(({ name }) => name);

test("a keyed list keeps the member's items, and any choice of adjustments changes just those items", async () => {
  const names = (letters: string) => fc.shuffledSubarray(letters.split(''), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      names('abcde'),
      names('abcde'),
      names('vwxyz'),
      fc.array(fc.boolean(), { minLength: 10 }),
      async (written, wanted, added, picks) => {
        const live = thing(
          items([...written, ...added].sort((a, b) => (a.charCodeAt(0) % 3) - (b.charCodeAt(0) % 3))),
          {
            [AGENT_MANAGER]: owning(written),
            pat: owning(added),
          },
        );
        const manifest = thing(items(wanted));
        const preview = previewApply(live, manifest, thing(items(written)));
        expect(namesIn(preview.object).filter((name) => !added.includes(name))).toEqual(wanted);
        expect(preview.extras).toHaveLength(added.length);
        expect(addedItems(live)?.split(' ')).toHaveLength(added.length);

        const chosen = [...preview.extras, ...preview.mismatches].filter((_, i) => picks[i]);
        const gone = chosen.map(({ steps }) => namesIn(preview.object)[Number(steps[2])]);
        const stays = (name: string) => !gone.includes(name);
        expect(namesIn(adjustedPreview(preview, chosen))).toEqual(namesIn(preview.object).filter(stays));
        expect(namesIn(adjustedManifest(manifest, chosen))).toEqual(wanted.filter(stays));
      },
    ),
    { seed: 1 },
  );
});

test('a map goes whole only with its last field, and an unowned neighbour is given an owner', () => {
  const live = thing(
    { size: 1, window: { from: 1, to: 2 } },
    { [AGENT_MANAGER]: { 'f:size': {} }, pat: { 'f:window': { 'f:from': {} } } },
  );
  const preview = previewApply(live, thing({ size: 1 }), undefined);
  expect(fieldsDropped(preview, preview.extras).dropped.map(({ steps }) => joinPointer(steps))).toEqual([
    '/spec/window',
  ]);

  const { dropped, unownedNeighbours } = fieldsDropped(preview, preview.extras.slice(0, 1));
  const owners = withFieldsTaken(
    live,
    dropped.map(({ path }) => path),
    unownedNeighbours,
  );
  expect(owners.map(({ manager, fieldsV1 }) => [manager, fieldsV1])).toEqual([
    [AGENT_MANAGER, { 'f:spec': { 'f:size': {}, 'f:window': { 'f:from': {} } } }],
    ['skein-kept', { 'f:spec': { 'f:window': { 'f:to': {} } } }],
  ]);
});
