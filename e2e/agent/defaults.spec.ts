import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { RESOURCE_SNAPSHOTS } from '@skein/common';
import { stringifyJson } from '@skein/kube';
import { restartHub } from '../placement/support.ts';
import {
  apply,
  applyYaml,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  helm,
  metric,
  newNamespace,
  patch,
  placement,
  read,
  resourceOf,
  scratchDirectory,
  useFleet,
  type AnyObject,
  type Cluster,
} from '../support/index.ts';
import { expectManifest, place, sharedNamespace } from './member-state.ts';

const fleet = useFleet({ members: 1, controllers: 'housekeeping' });
const east = () => fleet.member('east');
const label = { metadata: { labels: { edited: 'yes' } } };

function object(
  apiVersion: string,
  kind: string,
  namespace: string | undefined,
  name: string,
  rest: object,
): AnyObject {
  return { apiVersion, kind, metadata: { namespace, name }, ...rest };
}

function claim(namespace: string, name: string, more: object = {}): AnyObject {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...more };
  return object('v1', 'PersistentVolumeClaim', namespace, name, { spec });
}

const service = (namespace: string, name: string, more: object = {}) =>
  object('v1', 'Service', namespace, name, { spec: { selector: { app: 'web' }, ports: [{ port: 80 }], ...more } });
const cache = (namespace: string, name: string, spec: object = {}) =>
  object('defaults.example.com/v1', 'Cache', namespace, name, { spec: { owner: 'shop', ...spec } });
const override = (name: string, spec: object) => ({ resources: [{ name }], patch: { spec } });
const withImage = (image: string) => ({ template: { spec: { containers: [{ name: 'app', image }] } } });
const pullPolicy = (imagePullPolicy: string) => ({
  spec: { template: { spec: { containers: [{ imagePullPolicy }] } } },
});

async function setUp(cluster: Cluster, name: string, properties: object, required: string[]) {
  const isDefault = (key: string) => ({ name, annotations: { [`${key}.kubernetes.io/is-default-class`]: 'true' } });
  const spec = { type: 'object', required, properties: { owner: { type: 'string' }, ...properties } };
  await apply(
    cluster,
    object('storage.k8s.io/v1', 'StorageClass', undefined, name, {
      metadata: isDefault('storageclass'),
      provisioner: 'example.com/disk',
    }),
    object('networking.k8s.io/v1', 'IngressClass', undefined, name, {
      metadata: isDefault('ingressclass'),
      spec: { controller: 'example.com/ingress' },
    }),
    crd('defaults.example.com', 'Cache', { schema: { type: 'object', properties: { spec } } }),
  );
  await resourceOf(cluster, cache('', ''));
}

// The member's CRD is an older one: it has another default size, no `eviction`, and no default for `tier`.
beforeAll(async () => {
  const text = (value?: string) => ({ type: 'string', default: value });
  await Promise.all([
    setUp(fleet.hub, 'hub', { size: text('small'), eviction: text('lru'), tier: text('basic') }, []),
    setUp(east(), 'east', { size: text('large'), tier: text() }, ['tier']),
  ]);
});

async function helmInstall(namespace: string, objects: AnyObject[]) {
  const chart = scratchDirectory('chart');
  mkdirSync(join(chart, 'templates'));
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'templates', 'all.yaml'), objects.map((each) => stringifyJson(each)).join('\n---\n'));
  await helm(fleet.hub, ['install', 'app', chart, '-n', namespace]);
}

async function create(_: string, objects: AnyObject[]) {
  for (const each of objects) await fleet.hub.client.create(await resourceOf(fleet.hub, each), each);
}

/** With whether the hub can tell a written default from one that was filled in. */
const WRITERS: [string, boolean, (namespace: string, objects: AnyObject[]) => Promise<unknown>][] = [
  ['server-side apply', true, (_, objects) => apply(fleet.hub, ...objects)],
  ['client-side apply', true, (_, objects) => applyYaml(fleet.hub, objects)],
  ['create', false, create],
  ['Helm', true, helmInstall],
];

test.each(WRITERS)(
  "after %s, the hub's defaults break no override and replace none of the member's",
  async (_, exact, write) => {
    const namespace = await newNamespace(fleet.hub);
    const workload = (kind: string, name: string) => {
      const { replicas: _replicas, ...spec } = deployment(namespace, name)['spec'];
      return object('apps/v1', kind, namespace, name, { spec });
    };
    const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
    const objects = {
      web: deployment(namespace, 'web'),
      db: workload('StatefulSet', 'db'),
      logs: workload('DaemonSet', 'logs'),
      inside: service(namespace, 'inside', { type: 'LoadBalancer' }),
      alias: service(namespace, 'alias'),
      moved: service(namespace, 'moved'),
      mapped: service(namespace, 'mapped', { ports: [{ port: 80, targetPort: 80 }] }),
      ingress: object('networking.k8s.io/v1', 'Ingress', namespace, 'front', { spec: { defaultBackend } }),
      data: claim(namespace, 'data'),
      named: claim(namespace, 'named', { storageClassName: 'hub' }),
      overridden: claim(namespace, 'overridden'),
      plain: cache(namespace, 'plain'),
      sized: cache(namespace, 'sized', { size: 'small' }),
    };
    await write(namespace, Object.values(objects));
    expect((await read(fleet.hub, objects.data))['spec'].storageClassName).toBe('hub');
    const overrides = [
      override('web', { strategy: { type: 'Recreate' }, ...withImage('example.com/app:latest') }),
      override('db', { updateStrategy: { type: 'OnDelete' } }),
      override('logs', { updateStrategy: { type: 'OnDelete' } }),
      override('inside', { type: 'ClusterIP' }),
      override('alias', { type: 'ExternalName', externalName: 'db.invalid' }),
      override('overridden', { storageClassName: 'hub' }),
      {
        resources: [{ name: 'moved' }, { name: 'mapped' }],
        jsonPatch: [{ op: 'replace', path: '/spec/ports/0/port', value: 81 }],
      },
    ];
    const placed = placement(namespace, 'app', { overrides });
    await apply(fleet.hub, placed);

    const expectSpecs = async () => {
      await expectCondition(fleet.hub, placed, 'Synchronized');
      const specs = Object.entries(objects).map(async ([name, each]) => [name, (await read(east(), each))['spec']]);
      expect(Object.fromEntries(await Promise.all(specs))).toMatchObject({
        web: { strategy: { type: 'Recreate' }, ...pullPolicy(exact ? 'Always' : 'IfNotPresent').spec },
        db: { updateStrategy: { type: 'OnDelete' } },
        logs: { updateStrategy: { type: 'OnDelete' } },
        inside: { type: 'ClusterIP' },
        alias: { type: 'ExternalName' },
        moved: { ports: [{ port: 81, targetPort: exact ? 81 : 80 }] },
        mapped: { ports: [{ port: 81, targetPort: 80 }] },
        ingress: { ingressClassName: 'east' },
        data: { storageClassName: 'east' },
        named: { storageClassName: 'hub' },
        overridden: { storageClassName: 'hub' },
        plain: { size: exact ? 'large' : 'small', tier: 'basic' },
        sized: { size: 'small' },
      });
    };
    await expectSpecs();
    for (const each of Object.values(objects)) await patch(fleet.hub, each, label);
    for (const each of Object.values(objects)) await expectObject(east(), each, label);
    await expectSpecs();
    expect(await metric(east().agent, /^skein_agent_drift_detected_total/)).toBe(0);
  },
);

test('overrides that come and go act on a running object, and change no more than they must', async () => {
  const web = deployment(await newNamespace(fleet.hub));
  const placed = await place(fleet, [web]);
  await patch(fleet.hub, placed, {
    spec: { overrides: [override('web', { strategy: { type: 'Recreate' }, ...withImage('example.com/app') })] },
  });
  await expectObject(east(), web, { spec: { strategy: { type: 'Recreate' }, ...pullPolicy('Always').spec } });
  await patch(fleet.hub, placed, { spec: { overrides: null } });
  await expectObject(east(), web, {
    spec: { strategy: { type: 'RollingUpdate' }, ...pullPolicy('IfNotPresent').spec },
  });
});

test("a Pod gets the member's priority class, pull secrets and limits, and can still be edited", async () => {
  const namespace = await sharedNamespace(fleet);
  const pod = object('v1', 'Pod', namespace, 'task', {
    spec: { serviceAccountName: 'task', containers: [{ name: 'app', image: 'example.com/app:1' }] },
  });
  for (const [cluster, name, cpu] of [
    [fleet.hub, 'hub', '1'],
    [east(), 'east', '2'],
  ] as const) {
    await apply(
      cluster,
      object('scheduling.k8s.io/v1', 'PriorityClass', undefined, name, { value: 5, globalDefault: true }),
      object('v1', 'ServiceAccount', namespace, 'task', { imagePullSecrets: [{ name }] }),
      object('v1', 'LimitRange', namespace, 'limits', { spec: { limits: [{ type: 'Container', default: { cpu } }] } }),
    );
    await eventually(async () => {
      const admitted = await cluster.client.create(await resourceOf(cluster, pod), pod, { dryRun: true });
      expect(admitted).toMatchObject({
        spec: { priorityClassName: name, containers: [{ resources: { limits: { cpu } } }] },
      });
    });
  }
  await place(fleet, [pod], { resources: [{ kind: 'Pod' }], includeDependencies: false });
  await patch(fleet.hub, pod, label);
  const resources = { limits: { cpu: '2' }, requests: { cpu: '2' } };
  await expectObject(east(), pod, {
    ...label,
    spec: { priorityClassName: 'east', imagePullSecrets: [{ name: 'east' }], containers: [{ resources }] },
  });
});

test('a default that someone writes arrives and is defended, and one that they remove goes back to the member', async () => {
  const namespace = await newNamespace(fleet.hub);
  const sized = (size?: string) => cache(namespace, 'hot', { size });
  await place(fleet, [sized()]);
  await expectObject(east(), sized(), sized('large'));

  await apply(fleet.hub, sized('small'));
  await expectObject(east(), sized(), sized('small'));
  await patch(east(), sized(), { spec: { size: 'huge' } });
  await expectObject(east(), sized(), sized('small'));

  // The hub's object reads as it did, so the member's stays as it is, through later edits too.
  await apply(fleet.hub, sized());
  await patch(fleet.hub, sized(), label);
  await expectObject(east(), sized(), { ...label, spec: { size: 'small' } });

  await apply(fleet.hub, sized('medium'));
  await expectObject(east(), sized(), sized('medium'));
  await apply(fleet.hub, sized());
  await expectObject(east(), sized(), sized('large'));

  await apply(fleet.hub, cache(namespace, 'hot', { eviction: 'lru' }));
  await expectManifest(fleet, sized(), { state: 'ApplyFailed', message: expect.stringContaining('eviction') });
});

test('a paused revision still leaves its defaults to the member after both sides have restarted', async () => {
  const namespace = await newNamespace(fleet.hub);
  const kept = cache(namespace, 'kept');
  const placed = await place(fleet, [kept]);
  await patch(fleet.hub, placed, { spec: { paused: true } });
  await expectCondition(fleet.hub, placed, 'Synchronized');
  await patch(fleet.hub, kept, label);
  await eventually(async () => expect(await fleet.hub.client.list(RESOURCE_SNAPSHOTS, { namespace })).toHaveLength(2));
  await restartHub(fleet);
  // Without its state, the agent has only what the hub reads back from the stored revision.
  await east().agent.stop();
  await east().client.delete(await resourceOf(east(), kept), kept.metadata);
  const secrets = await resourceOf(east(), object('v1', 'Secret', undefined, '', {}));
  for (const { metadata } of await east().client.list(secrets, { namespace: 'skein-agent' }))
    if (metadata.name.startsWith('skein-state-')) await east().client.delete(secrets, metadata);
  await east().agent.start();
  const restored = await expectObject(east(), kept, { spec: { size: 'large' } });
  expect(restored.metadata.labels).not.toHaveProperty('edited');
});
