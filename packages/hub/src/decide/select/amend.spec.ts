import { expect, test } from '@jest/globals';
import { objectKey, type Placement } from '@skein/common';
import { Interpreters } from '@skein/interpreter';
import { CONFIG_MAPS, DEPLOYMENTS, Discovery, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { Hooks } from '../hooks/hooks.ts';
import { amend, editsBetween } from './amend.ts';
import { DependencyReader } from './dependency-reader.ts';
import { select } from './select.ts';

const digester = new Digester(Buffer.from('key'));
const hooks = new Hooks(new Interpreters());
const dependencies = new DependencyReader(hooks, true);
const served = {
  verbs: ['get', 'list', 'watch', 'create', 'patch', 'update', 'delete'],
  subresources: [],
  singular: '',
  shortNames: [],
};
const discovery = new Discovery(
  [CONFIG_MAPS, DEPLOYMENTS].map((type) => ({ ...type, ...served })),
  [],
);
const placement = {
  metadata: { namespace: 'shop', name: 'web' },
  spec: { resources: [{ labelSelector: { matchLabels: { placed: 'true' } } }] },
} as unknown as Placement;

/** Even slots hold Deployments, which use the ConfigMap of an odd one. */
function objectIn(slot: number, { placed, uses, value }: { placed: boolean; uses: number; value: number }): KubeObject {
  const metadata = { namespace: 'shop', name: `slot-${slot}`, labels: { placed: String(placed) } };
  if (slot % 2 === 1) return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value } };
  const container = { name: 'app', image: `app:${value}`, envFrom: [{ configMapRef: { name: `slot-${uses}` } }] };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: { template: { spec: { containers: [container] } } },
  };
}

function selectFrom(objects: KubeObject[], { partial = false, unseen = '' } = {}) {
  const list = ({ kind }: { kind: string }) => objects.filter((object) => object.kind === kind);
  const { selection } = select({
    placement,
    hooks,
    dependencies,
    variants: new Map(),
    digester,
    lastRevision: { manifests: new Map(), partial },
    source: {
      discovery,
      state: ({ kind }) => (kind === unseen ? 'Unknown' : 'Known'),
      list,
      get: (type, _, name) => list(type).find(({ metadata }) => metadata.name === name),
      find: () => undefined,
      knownAbsent: () => true,
      manifest: (object) => toManifest(object, digester),
    },
  });
  if (!selection) throw new Error('nothing was selected');
  return selection;
}

test('an amended selection is the one that a full pass makes, and other edits are left to that pass', async () => {
  const mostly = fc.nat(4).map((n) => n > 0);
  const content = fc.record({ placed: mostly, uses: fc.constantFrom(1, 3), value: fc.nat(2) });
  const outcomes = { amended: 0, declined: 0 };
  await fc.assert(
    fc.property(
      fc.array(content, { minLength: 4, maxLength: 4 }),
      fc.uniqueArray(fc.tuple(fc.nat(4), fc.option(content)), {
        selector: ([slot]) => slot,
        minLength: 1,
        maxLength: 2,
      }),
      (contents, edits) => {
        const slots = new Map(contents.map((each, slot) => [slot, objectIn(slot, each)]));
        const selection = selectFrom([...slots.values()]);
        for (const [slot, next] of edits) {
          if (next) slots.set(slot, objectIn(slot, next));
          else slots.delete(slot);
        }
        const objects = [...slots.values()];
        const edited = new Set(edits.map(([slot]) => objectKey(objectIn(slot, contents[0]))));
        const hub = {
          find: (key: string) => objects.find((each) => objectKey(each) === key),
          manifest: (object: KubeObject) => toManifest(object, digester),
        };
        const amended = amend({ placement, selection, edited, dependencies, objects: hub });
        outcomes[amended ? 'amended' : 'declined']++;
        const full = selectFrom(objects);
        if (!amended) return;
        expect({ ...amended, manifests: new Map(amended.manifests), objects: new Map(amended.objects) }).toEqual(full);
        const differing = [...amended.objects].filter(([key, selected]) => selection.objects.get(key) !== selected);
        expect(editsBetween(selection, amended)).toEqual(expect.arrayContaining(differing.map(([key]) => key)));
        expect(editsBetween(full, amended)).toBeUndefined();
      },
    ),
    { seed: 8, numRuns: 400 },
  );
  expect(Math.min(outcomes.amended, outcomes.declined)).toBeGreaterThan(30);
});

test('selects nothing when it can neither see a type nor read all of the last revision', () => {
  const objects = [objectIn(0, { placed: true, uses: 1, value: 0 })];
  for (const half of [{ partial: true }, { unseen: 'ConfigMap' }])
    expect(selectFrom(objects, half).manifests.size).toBe(1);
  expect(() => selectFrom(objects, { partial: true, unseen: 'ConfigMap' })).toThrow('cannot be read');
});
