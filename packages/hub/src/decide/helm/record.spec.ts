import { expect, test } from '@jest/globals';
import { stringifyJson } from '@skein/kube';
import { DocumentReader, splitDocuments } from './documents.ts';
import { recordSecret, recordWith, type RecordOptions } from './record.fixture.ts';
import { failedEarly, readRecord } from './record.ts';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';

test.each([
  ['blocks in any order', `data:\n  kind: Other\n# kind: Comment\n${HEAD}`],
  ['Windows line ends', HEAD.replaceAll('\n', '\r\n')],
  ['JSON', '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}'],
  ['an indented document', HEAD.replaceAll(/^/gm, '  ')],
  ['a key given twice', `${HEAD}  labels: {a: b, a: c}\n`],
  ['an anchor in another block', 'data: &x {name: a}\napiVersion: v1\nkind: ConfigMap\nmetadata: *x'],
  ['a List', `apiVersion: v1\nkind: List\nmetadata: {name: all}\nitems:\n- ${HEAD.replaceAll('\n', '\n  ')}`],
])('finds the object in %s', (_, text) => {
  const heads = splitDocuments(`---\n# Source: empty.yaml\n---\n${text}`).flatMap((each) =>
    new DocumentReader().heads(each),
  );
  expect(heads).toMatchObject([{ kind: 'ConfigMap', metadata: { name: 'a' } }]);
});

test('reads the words in a hook as Helm does', () => {
  const [hook] = new DocumentReader().objects(`${HEAD}spec: [0755, yes, "no", 2020-01-01, 9007199254740993]`);
  expect(stringifyJson(hook?.['spec'])).toBe('[493,true,"no","2020-01-01",9007199254740993]');
});

test.each<[string, RecordOptions]>([
  ['not valid YAML', { manifest: `${HEAD.replace('a\n', '[s3cret\n')}` }],
  ['lacks an apiVersion, a kind or a name', { manifest: 'password: s3cret' }],
  ['lacks an apiVersion, a kind or a name', { manifest: HEAD.replace('a\n', '../s3cret\n') }],
  ['more than 4 MiB', { manifest: `${HEAD}  labels: {s3cret: ${'x'.repeat(5 << 20)}}` }],
  ['more than 400000 YAML tokens', { manifest: `${HEAD}  s3cret: [${'a,'.repeat(200_000)}]` }],
  ['more than 50000 documents', { manifest: '---\n'.repeat(50_001) }],
])('refuses a record that is %s, without quoting it', (cause, options) => {
  expect(() => recordWith(options)).toThrow(new RegExp(`^(?!.*s3cret).*${cause}`));
});

test('refuses a Secret that is no record', () => {
  expect(readRecord({ ...recordSecret(), data: { release: btoa(btoa('{')) } })).toEqual({
    unreadable: expect.stringContaining('as Helm 3 or 4 stores'),
  });
});

test('orders hooks by weight and then by name, and finds the CRDs of crds/', () => {
  const crd = btoa('apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.b.c}');
  const files = ['crds/a.yaml', 'crds/README.md', 'files/b.yaml'].map((name) => ({ name, data: crd }));
  const record = recordWith({ hooks: { b: ['test'], c: ['test', '', -1], a: ['test'] }, chart: { files } });
  expect(record.hooks.map(({ object }) => object.metadata.name)).toEqual(['c', 'a', 'b']);
  expect(record.crds).toEqual(['as.b.c']);
});

test.each<[string, boolean, RecordOptions]>([
  ['install', true, { version: 1, status: 'failed', hooks: { a: ['pre-install', 'Failed'] } }],
  ['upgrade', true, { status: 'failed', hooks: { a: ['pre-upgrade', 'Succeeded'], b: ['pre-upgrade'] } }],
  ['upgrade', false, { status: 'failed', hooks: { a: ['pre-upgrade', 'Succeeded'], b: ['post-upgrade', 'Failed'] } }],
  ['upgrade', false, { status: 'failed', hooks: { a: ['pre-upgrade'] } }],
  ['rollback', false, { status: 'deployed', description: 'Rollback to 1' }],
  ['rollback', false, { status: 'failed', hooks: { a: ['pre-rollback', 'Succeeded'] } }],
  ['delete', false, { status: 'uninstalling', description: 'Rollback to 1' }],
])('knows a record of %s, which failed before its objects: %s', (operation, early, options) => {
  const record = recordWith({ version: 2, ...options });
  expect([record.operation, failedEarly(record)]).toEqual([operation, early]);
});

test('reads a field that a template left empty as Kubernetes does', () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace:\n  annotations:\ndata:\n  key:\n';
  expect(new DocumentReader().objects(text)).toEqual([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: { key: '' } },
  ]);
});
