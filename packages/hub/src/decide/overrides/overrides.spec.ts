import { expect, test } from '@jest/globals';
import { SkeinError } from '@skein/common';
import { canonicalJson, cloneJson, parseJson } from '@skein/kube';
import * as fc from 'fast-check';
import { applyChanges, diffJson } from '../../model/json-diff.ts';
import { applyOverrides, overridesFor } from './overrides.ts';

const metadata = { namespace: 'shop', name: 'web' };
const containers = [
  {
    name: 'app',
    image: 'a:1',
    args: ['x'],
    ports: [
      { containerPort: 53, protocol: 'TCP' },
      { containerPort: 53, protocol: 'UDP' },
    ],
  },
  { name: 'proxy', image: 'p:1' },
];
const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers, priority: 2n ** 60n } };
const secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', data: { key: 'c2VjcmV0' } };
const east = { name: 'east', labels: { 'example.com/zone': 'z1' } };
const run = (object: any, override: any, namespaced = true): any =>
  applyOverrides(object, overridesFor([override], east), namespaced);

test.each([
  ['merges by name', [{ name: 'proxy', image: 'p:2' }], [containers[0], { name: 'proxy', image: 'p:2' }]],
  ['appends', [{ name: 'log' }], [...containers, { name: 'log' }]],
  ['deletes an item', [{ name: 'app', $patch: 'delete' }], [containers[1]]],
  ['replaces the list', [{ $patch: 'replace' }, { name: 'only' }], [{ name: 'only' }]],
  [
    'removes with null and replaces plain lists',
    [{ name: 'app', ports: null, args: ['y'] }],
    [{ name: 'app', image: 'a:1', args: ['y'] }, containers[1]],
  ],
  [
    'tells TCP from UDP',
    [{ name: 'app', ports: [{ containerPort: 53, protocol: 'UDP', $patch: 'delete' }] }],
    [{ ...containers[0], ports: [containers[0].ports![0]] }, containers[1]],
  ],
])('a patch %s', (_, patch, expected) => {
  expect(run(pod, { patch: { spec: { containers: patch } } }).spec).toEqual({
    containers: expected,
    priority: 2n ** 60n,
  });
});

test("a custom resource's lists are replaced", () => {
  expect(
    run({ ...pod, apiVersion: 'example.com/v1' }, { patch: { spec: { containers: [{ name: 'log' }] } } }).spec
      .containers,
  ).toEqual([{ name: 'log' }]);
});

test("fills in cluster variables, and leaves other people's alone", () => {
  const value = '${cluster.name}.${cluster.labels.example.com/zone} ${HOME} $${cluster.name}';
  expect(run(pod, { jsonPatch: [{ op: 'add', path: '/spec/hostname', value }] }).spec).toMatchObject({
    hostname: 'east.z1 ${HOME} ${cluster.name}',
    priority: 2n ** 60n,
  });
});

test.each([
  [pod, { patch: { spec: { a: '${cluster.labels.constructor}' } } }, 'no label constructor'],
  [pod, { patch: { spec: { a: '${cluster.nam}' } } }, 'is not a variable'],
  [pod, { patch: { metadata: { namespace: 'kube-system' } } }, 'cannot change an object'],
  [pod, { jsonPatch: [{ op: 'remove', path: '/metadata' }] }, 'cannot change an object'],
  [pod, { patch: { metadata: { ownerReferences: [] } } }, 'metadata.ownerReferences'],
  [pod, { jsonPatch: [{ op: 'replace', path: '/spec/absent', value: 1 }] }, 'no such path'],
  [pod, { patch: { spec: { containers: [{ image: 'x' }] } } }, 'needs its name'],
  [
    pod,
    { jsonPatch: Array.from({ length: 60 }, (_, i) => ({ op: 'copy', from: '/spec', path: `/spec/c${i}` })) },
    'too large',
  ],
  [secret, { patch: { stringData: { key: 'x' } } }, "Secret's data"],
  [secret, { jsonPatch: [{ op: 'copy', from: '/data', path: '/metadata/annotations' }] }, 'no such path'],
  [{ ...pod, apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'RoleBinding' }, { patch: { roleRef: {} } }, 'RBAC'],
])('refuses override %#, naming the cause', (object, override, cause) => {
  expect(() => run(object, override)).toThrow(cause);
});

test("a Secret's metadata can be patched, and its data stays", () => {
  expect(run(secret, { patch: { metadata: { labels: { a: 'b' } } } })).toEqual({
    ...secret,
    metadata: { ...metadata, labels: { a: 'b' } },
  });
});

const word = fc.constantFrom(
  'spec',
  'metadata',
  'name',
  'containers',
  '0',
  '-',
  '$patch',
  'delete',
  'replace',
  '__proto__',
  'constructor',
  'a/b~',
  'kind',
);
const { json } = fc.letrec((self) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    word,
    fc.integer(),
    fc.constant(null),
    fc.array(self('json'), { maxLength: 3 }),
    fc.dictionary(word, self('json'), { maxKeys: 3 }),
  ),
}));
const document = fc.dictionary(word, json).map((value) => parseJson<object>(canonicalJson(value)));

test('a diff, stored as text and applied, gives the target', async () => {
  await fc.assert(
    fc.property(document, document, (from, to) => {
      expect(canonicalJson(applyChanges(from, parseJson(canonicalJson(diffJson(from, to)))))).toBe(canonicalJson(to));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test('any override either keeps the identity or fails as OverrideFailed, and changes nothing else', async () => {
  const pointer = fc.array(word, { minLength: 1, maxLength: 3 }).map((steps) => `/${steps.join('/')}`);
  const operation = fc.record({
    op: fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test'),
    path: pointer,
    from: pointer,
    value: json,
  });
  const original = cloneJson(pod);
  const outcome = (override: object) => {
    try {
      return (run(pod, override) ?? pod).metadata.name;
    } catch (error) {
      return error instanceof SkeinError ? error.code : error;
    }
  };
  await fc.assert(
    fc.property(
      fc.oneof(
        fc.record({ patch: document }),
        fc.record({ jsonPatch: fc.array(operation, { minLength: 1, maxLength: 3 }) }),
      ),
      (override) => {
        expect(['web', 'OverrideFailed']).toContain(outcome(override));
        expect([pod, Object.keys(Object.prototype)]).toEqual([original, []]);
      },
    ),
    { seed: 5, numRuns: 2000 },
  );
});

test.each([
  { op: 'add', path: '/toString/call', value: 1 },
  { op: 'copy', from: '/valueOf', path: '/spec/copied' },
  { op: 'replace', path: '/spec/containers/length', value: 4_000_000_000 },
  { op: 'add', path: '/spec/containers/map/call', value: 1 },
  { op: 'copy', from: '/kind/length', path: '/spec/copied' },
])("a JSON Patch cannot reach the hub's own runtime: $op $path", (operation) => {
  expect(() => run(pod, { jsonPatch: [operation] })).toThrow(/cannot address|no such path/);
});

test("a ClusterPlacement's overrides may patch RBAC", () => {
  const binding = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'RoleBinding', metadata };
  expect(run(binding, { patch: { roleRef: { name: 'view' } } }, false).roleRef).toEqual({ name: 'view' });
});
