import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseFilled } from '@skein/common';
import { CRDS, discover, getAt, LAST_APPLIED, type KubeObject, type ResourceRef } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { prepareManifest } from '../select/prepare.ts';
import { findFilled, hasUnwrittenFields, withoutFields } from './find-filled.ts';
import { crdRules } from './rules.ts';

function kind(apiVersion: string, name: string, content: object, metadata: object = {}): KubeObject {
  return { apiVersion, kind: name, metadata: { name: 'hub', ...metadata }, ...content };
}

const number = { type: 'integer', default: 1 };
const map = (properties: object, more: object = {}): object => ({ type: 'object', properties, ...more });
const item = map({ name: { type: 'string' }, weight: number }, { required: ['name'] });
const spec = map({
  size: number,
  options: map({ depth: number }, { default: {} }),
  keyed: { type: 'array', items: item, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] },
  plain: { type: 'array', items: item },
  whole: map({ name: { type: 'string' }, weight: number }, { 'x-kubernetes-map-type': 'atomic' }),
});
const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: map({ spec }) } };
const things = kind(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Thing', plural: 'things' },
      versions: [version],
    },
  },
  { name: 'things.example.com' },
);

let plane: ControlPlane;
let count = 0;

function resourceOf(object: KubeObject): Promise<ResourceRef> {
  return eventually(async () => (await discover(plane.client)).find(object) ?? Promise.reject(new Error('not served')));
}

type Writer = 'apply' | 'client-side apply' | 'create';

async function write(how: Writer, given: KubeObject): Promise<KubeObject> {
  const object = { ...given, metadata: { name: `object-${count++}`, namespace: 'default' } };
  const resource = await resourceOf(object);
  if (how === 'apply') return plane.client.apply(resource, object);
  if (how === 'create') return plane.client.create(resource, object, { fieldManager: 'helm' });
  const metadata = { ...object.metadata, annotations: { [LAST_APPLIED]: JSON.stringify(object) } };
  return plane.client.create(resource, { ...object, metadata }, { fieldManager: 'kubectl-client-side-apply' });
}

function filledOf(object: KubeObject): { local: string[]; standard: string[]; unsure: string[] } {
  const schema = crdRules(things)[object.apiVersion];
  const managers = object.metadata.managedFields;
  const filled = parseFilled(findFilled({ object, managers, manifest: prepareManifest(object, []), schema }));
  return { ...filled, local: filled.local.map(({ path }) => path) };
}

const claim = (more: object = {}): KubeObject =>
  kind('v1', 'PersistentVolumeClaim', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...more },
  });
const thing = (fields: object): KubeObject => kind('example.com/v1', 'Thing', { spec: fields });
const pod = (container: object = {}): KubeObject =>
  kind('v1', 'Pod', { spec: { containers: [{ name: 'app', image: 'app:1', ...container }] } });

beforeAll(async () => {
  plane = await startControlPlane();
  await plane.client.create(CRDS, things);
  const isDefault = (key: string): object => ({ annotations: { [`${key}.kubernetes.io/is-default-class`]: 'true' } });
  const limits = [{ type: 'Container', default: { cpu: '1', memory: '1Gi' } }];
  for (const object of [
    kind('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/disk' }, isDefault('storageclass')),
    kind('networking.k8s.io/v1', 'IngressClass', { spec: { controller: 'example.com/in' } }, isDefault('ingressclass')),
    kind('scheduling.k8s.io/v1', 'PriorityClass', { value: 5, globalDefault: true }),
    kind('v1', 'LimitRange', { spec: { limits } }, { namespace: 'default' }),
    kind('v1', 'ServiceAccount', { imagePullSecrets: [{ name: 'hub' }] }, { namespace: 'default', name: 'default' }),
  ])
    await plane.client.create(await resourceOf(object), object);
  // Admission reads these through caches of its own.
  await eventually(async () => {
    if (!getAt(await write('create', pod()), '/spec/priorityClassName')) throw new Error('no default class yet');
  });
}, 120_000);

afterAll(() => plane?.stop());

describe.each<Writer>(['apply', 'client-side apply', 'create'])('after %s', (how) => {
  const exact = how !== 'create';

  test('a default class is local, and the same class is not when it was written', async () => {
    const filled = await write(how, claim());
    expect(filledOf(filled).local).toEqual(['/spec/storageClassName']);
    expect(hasUnwrittenFields(filled, prepareManifest(filled, []))).toBe(true);
    expect(filledOf(await write(how, claim({ storageClassName: 'hub' }))).local).toEqual([]);
    const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
    const ingress = kind('networking.k8s.io/v1', 'Ingress', { spec: { defaultBackend } });
    expect(filledOf(await write(how, ingress)).local).toEqual(['/spec/ingressClassName']);
  });

  test('what admission gives a Pod is local', async () => {
    const { local } = filledOf(await write(how, pod({ resources: { limits: { cpu: '2' } } })));
    expect(local).toEqual(
      expect.arrayContaining([
        '/spec/containers/0/resources/limits/memory',
        '/spec/priorityClassName',
        '/spec/tolerations',
      ]),
    );
    expect(local.join()).not.toMatch(/limits(,|\/cpu)/);
    expect(filledOf(await write(how, pod())).local).toContain('/spec/containers/0/resources/limits');
  });

  test("Kubernetes' own defaults are never local, and a written one is not known to be filled", async () => {
    const ports = [
      { name: 'a', port: 80 },
      { name: 'b', port: 81, targetPort: 81 },
    ];
    const { local, standard, unsure } = filledOf(await write(how, kind('v1', 'Service', { spec: { ports } })));
    expect(local).toEqual([]);
    expect(exact ? standard : unsure).toContain('/spec/ports/0/targetPort');
    expect(standard).not.toContain('/spec/ports/1/targetPort');
  });

  test("a CRD's default is local if it is certain that nobody wrote it", async () => {
    const { local, unsure } = filledOf(await write(how, thing({})));
    expect(exact ? local : unsure).toEqual(['/spec/options', '/spec/size']);
    expect(exact ? unsure : local).toEqual([]);
    const written = filledOf(await write(how, thing({ size: 1, options: { depth: 1 }, whole: { weight: 1 } })));
    expect([...written.local, ...written.standard]).toEqual([]);
  });

  test('inside a list it is certain only where the writer left a record of each item', async () => {
    const items = [{ name: 'a' }, { name: 'b', weight: 1 }];
    const { local } = filledOf(await write(how, thing({ size: 2, options: { depth: 2 }, keyed: items, plain: items })));
    const expected = {
      apply: ['/spec/keyed/0/weight'],
      'client-side apply': ['/spec/keyed/0/weight', '/spec/plain/0/weight'],
      create: [],
    };
    expect(local).toEqual(expected[how]);
  });

  test('a field that is patched afterwards is written', async () => {
    const object = await write(how, thing({}));
    const patched = await plane.client.patch(await resourceOf(object), object.metadata, 'merge', { spec: { size: 3 } });
    expect(Object.values(filledOf(patched)).flat()).not.toContain('/spec/size');
  });
});

test('nothing is local in an object without managers, or with those of another version', async () => {
  const object = await write('apply', claim());
  const other = object.metadata.managedFields?.map((entry) => ({ ...entry, apiVersion: 'v2' }));
  for (const managedFields of [undefined, [], other])
    expect(filledOf({ ...object, metadata: { ...object.metadata, managedFields } })).toMatchObject({
      local: [],
      standard: [],
    });
});

test('a value that a webhook may have set is not local', async () => {
  const object = await write('apply', pod());
  const [container] = (object['spec'] as { containers: object[] }).containers;
  const changed = { ...object, spec: { containers: [{ ...container, securityContext: { runAsNonRoot: true } }] } };
  expect(filledOf(changed).local.join()).not.toContain('securityContext');
});

test('a divided count is no longer filled, nor is what holds it', () => {
  const filled = '{"local":[{"path":"/spec/scale"},{"path":"/spec/size"}],"standard":["/spec/completions"]}';
  expect(withoutFields(filled, ['/spec/scale/count', '/spec/completions'])).toBe('{"local":[{"path":"/spec/size"}]}');
});
