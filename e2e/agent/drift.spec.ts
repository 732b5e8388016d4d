import { expect, test } from '@jest/globals';
import { PLACEMENT_BINDINGS, type PlacementBinding } from '@skein/common';
import { CONFIG_MAPS, DEPLOYMENTS, Reflector, SECRETS, sleep } from '@skein/kube';
import {
  apply,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  expectUntilSettled,
  find,
  metric,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  useFleet,
} from '../support/index.ts';
import {
  container,
  expectAgentQuiet,
  expectManifest,
  place,
  removePlacementsAfterEach,
  sharedNamespace,
} from './member-state.ts';
import { startWebhook } from './webhook.ts';

const fleet = useFleet({ members: 1 });
removePlacementsAfterEach(fleet);

const east = () => fleet.member('east');
const driftSeen = () => metric(east().agent, /^skein_agent_drift_detected_total/);
const secret = (namespace: string, password: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name: 'login' },
  stringData: { password },
});

test("the member's defaults and a webhook's container are not drift, and later changes arrive", async () => {
  const namespace = await sharedNamespace(fleet);
  const schema = (size: object) => {
    const parts = { type: 'array', items: { type: 'object', properties: { name: { type: 'string' }, size } } };
    return { schema: { type: 'object', properties: { spec: { type: 'object', properties: { parts } } } } };
  };
  await apply(fleet.hub, crd('defaults.example.com', 'Gadget', schema({ type: 'integer' })));
  await apply(east(), crd('defaults.example.com', 'Gadget', schema({ type: 'integer', default: 3 })));
  const stop = await startWebhook(east(), namespace, 'deployments', ({ spec }) =>
    spec.template.spec.containers.length > 1
      ? {}
      : { patch: [{ op: 'add', path: '/spec/template/spec/containers/0', value: { name: 'proxy', image: 'proxy' } }] },
  );
  const web = deployment(namespace);
  await eventually(
    async () =>
      (await east().client.create(DEPLOYMENTS, web, { dryRun: true })).spec.template.spec.containers.length === 2,
  );
  const gadget = {
    apiVersion: 'defaults.example.com/v1',
    kind: 'Gadget',
    metadata: { namespace, name: 'g' },
    spec: { parts: [{ name: 'a' }] },
  };
  const seen = await driftSeen();
  await place(fleet, [web, gadget]);

  await patch(fleet.hub, gadget, { spec: { parts: [{ name: 'b' }] } });
  await patch(fleet.hub, web, container({ image: 'example.com/app:2' }));
  await expectObject(east(), gadget, { spec: { parts: [{ name: 'b', size: 3 }] } });
  await expectObject(east(), web, {
    spec: { template: { spec: { containers: [{ name: 'proxy' }, { image: 'example.com/app:2' }] } } },
  });
  await expectAgentQuiet(east());
  expect(await driftSeen()).toBe(seen);
  await stop();
});

test('replicas belong to an autoscaler on the member for as long as it exists', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = deployment(namespace, 'web', { replicas: 2 });
  await place(fleet, [web], { statusReporting: { toWork: true } });
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const scaler = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace, name: 'web' },
    spec: { scaleTargetRef, maxReplicas: 9 },
  };
  // The agent asks by a dry run when it has seen the autoscaler.
  const patches = /^rest_client_requests_total\{method="PATCH"/;
  const earlier = await metric(east().agent, patches);
  await apply(east(), scaler);
  await expectMetric(east().agent, patches, { atLeast: earlier + 1 });
  await patch(east(), web, { spec: { replicas: 5 } }, 'scale');

  const seen = new Set<number>();
  const note = (replicas: number) => void seen.add(replicas);
  const keep = (object: any) => object.spec.replicas as number;
  const watch = new Reflector(east().client, DEPLOYMENTS, {
    namespace,
    keep,
    onList: (all) => all.forEach(note),
    onPut: note,
    onDelete: note,
  });
  await eventually(() => seen.size > 0);
  await patch(fleet.hub, web, container({ image: 'example.com/app:2' }));
  await expectObject(east(), web, container({ image: 'example.com/app:2' }));
  await expectAgentQuiet(east());
  watch.stop();
  expect([...seen]).toEqual([5]);

  await remove(east(), scaler);
  await expectObject(east(), web, { spec: { replicas: 2 } });
});

test('ignored fields are set at creation, and then belong to the member', async () => {
  const settings = configMap(await newNamespace(fleet.hub), 'settings', { mine: '1', theirs: '1', untouched: '1' });
  await place(fleet, [settings], {
    sync: { ignoreFields: [{ kind: 'ConfigMap', paths: ['/data/theirs', '/data/untouched'] }] },
  });
  await patch(east(), settings, { data: { theirs: 'member' } });
  await patch(fleet.hub, settings, { data: { mine: '2', theirs: '2', untouched: '2' } });
  await expectObject(east(), settings, { data: { mine: '2', theirs: 'member', untouched: '1' } });
});

test('what the member adds is kept, and only what the hub removes goes', async () => {
  const namespace = await newNamespace(fleet.hub);
  const account = (name: string, more: object) => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { namespace, name, labels: { a: '1', b: '1' } },
    ...more,
  });
  const [bare, pulling] = [account('bare', {}), account('pulling', { imagePullSecrets: [{ name: 'hub' }] })];
  await place(fleet, [bare, pulling]);
  await patch(east(), bare, { metadata: { labels: { local: '1' } }, imagePullSecrets: [{ name: 'local' }] });
  await patch(east(), pulling, { imagePullSecrets: [{ name: 'hub' }, { name: 'local' }] });
  await patch(fleet.hub, bare, { metadata: { labels: { b: null } } });
  await patch(fleet.hub, pulling, { imagePullSecrets: [{ name: 'next' }] });

  await expectObject(east(), pulling, { imagePullSecrets: [{ name: 'local' }, { name: 'next' }] });
  await eventually(async () => {
    const { metadata, imagePullSecrets } = await read(east(), bare);
    expect(metadata.labels).toEqual({ a: '1', local: '1', 'skein.dev/hub': expect.any(String) });
    expect(imagePullSecrets).toEqual([{ name: 'local' }]);
  });
});

test('restores a stripped label, a reordered list and a deleted object', async () => {
  const web = deployment(await newNamespace(fleet.hub));
  const env = [
    { name: 'A', value: '1' },
    { name: 'B', value: '$(A)' },
  ];
  web.spec.template.spec.containers[0].env = env;
  await place(fleet, [web]);
  const { uid, labels } = (await read(east(), web)).metadata;

  await patch(east(), web, { metadata: { labels: { 'skein.dev/hub': null } } });
  await expectObject(east(), web, { metadata: { uid, labels } });
  await patch(east(), web, container({ env: env.toReversed() }));
  await expectObject(east(), web, container({ env }));
  await remove(east(), web);
  expect((await expectObject(east(), web, container({ env }))).metadata.uid).not.toBe(uid);
});

test('repairs with the hub away, also what drifted while the agent was down', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [edited, deleted] = [configMap(namespace, 'edited'), configMap(namespace, 'deleted')];
  await place(fleet, [edited, deleted]);
  await expectAgentQuiet(east());
  east().link?.cut();
  await patch(east(), edited, { data: { colour: 'red' } });
  await expectObject(east(), edited, { data: { colour: 'blue' } });

  await east().agent.kill();
  await patch(east(), edited, { data: { colour: 'red' } });
  await remove(east(), deleted);
  await east().agent.start();
  for (const object of [edited, deleted]) await expectObject(east(), object, { data: { colour: 'blue' } });
  await eventually(async () => expect((await fetch(`${east().agent.httpUrl}/readyz`)).status).toBe(200));
  await expectMetric(east().agent, 'skein_agent_connected', 0);
  east().link?.restore();
});

test('backs off from a controller that keeps reverting a field, and names it', async () => {
  const settings = configMap(await newNamespace(fleet.hub));
  await place(fleet, [settings]);
  let fighting = true;
  const rival = (async () => {
    for (; fighting; await sleep(20)) {
      await east().client.patch(
        CONFIG_MAPS,
        settings.metadata,
        'merge',
        { data: { colour: 'red' } },
        { fieldManager: 'rival' },
      );
    }
  })();
  await expectManifest(fleet, settings, {
    state: 'Drifted',
    message: expect.stringContaining('rival keeps changing /data/colour'),
    drift: [{ path: '/data/colour', manager: 'rival' }],
  }).finally(() => (fighting = false));
  await rival;
  await expectObject(east(), settings, { data: { colour: 'blue' } });
  await expectManifest(fleet, settings, { state: 'Applied' });
});

test('under Report drift is shown, with Secrets masked, until it is undone or the hub changes the object', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [settings, login] = [configMap(namespace), secret(namespace, 'hunter2')];
  const placed = await place(fleet, [settings, login], { sync: { whenDrifted: 'Report' } });
  const colour = (value: string) =>
    east().client.patch(CONFIG_MAPS, settings.metadata, 'merge', { data: { colour: value } }, { fieldManager: 'pat' });
  const drifted = (found: string, firstSeen: unknown = expect.stringMatching(/^20/)) =>
    expectManifest(fleet, settings, {
      state: 'Drifted',
      drift: [{ path: '/data/colour', wanted: '"blue"', found: `"${found}"`, manager: 'pat', firstSeen }],
    });

  await colour('red');
  const { drift } = await drifted('red');
  await expectCondition(fleet.hub, placed, 'Synchronized', { status: 'False', reason: 'Drifted' });
  await colour('green');
  await drifted('green', drift?.[0]?.firstSeen);
  await colour('blue');
  await expectManifest(fleet, settings, { state: 'Applied' });
  await colour('red');
  await drifted('red');

  await patch(east(), login, { stringData: { password: 'hunter3' } });
  const masked = await expectManifest(fleet, login, { state: 'Drifted', drift: [{ path: '/data/password' }] });
  expect(JSON.stringify(masked)).not.toMatch(/hunter|aHVudGVy/);
  await remove(east(), login);
  await expectManifest(fleet, login, { state: 'Drifted', message: expect.stringContaining('deleted') });

  await patch(fleet.hub, settings, { data: { size: 'large' } });
  await expectObject(east(), settings, { data: { colour: 'blue', size: 'large' } });
  expect(await find(east(), login)).toBeUndefined();
});

test('a claim that was grown on the member takes a new label and keeps its size, which is reported', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(east(), {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'growing' },
    provisioner: 'example.com/none',
    allowVolumeExpansion: true,
  });
  const size = (storage: string) => ({ resources: { requests: { storage } } });
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { namespace, name: 'data' },
    spec: { accessModes: ['ReadWriteOnce'], storageClassName: 'growing', ...size('1Gi') },
  };
  const placed = await place(fleet, [claim], {
    rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }] },
  });
  await patch(east(), claim, { status: { phase: 'Bound', capacity: { storage: '1Gi' } } }, 'status');
  await patch(east(), claim, { spec: size('5Gi') });
  await patch(fleet.hub, claim, { metadata: { labels: { tier: 'gold' } } });

  await expectObject(east(), claim, { metadata: { labels: { tier: 'gold' } }, spec: size('5Gi') });
  await expectObject(fleet.hub, placed, { status: { revision: 2, rollout: { stages: [{ phase: 'Complete' }] } } });
  await expectCondition(fleet.hub, placed, 'Ready');
  await expectManifest(fleet, claim, {
    state: 'Applied',
    message: expect.stringContaining('cannot be changed back'),
    drift: [{ path: '/spec/resources/requests/storage', wanted: '"1Gi"', found: '"5Gi"' }],
  });
  const bindings = () => fleet.hub.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace });
  await eventually(async () => expect(await bindings()).toMatchObject([{ status: { drifted: 1 } }]));
  await eventually(async () =>
    expect(await skein(fleet, `why placement/app -n ${namespace}`)).toMatch(
      /data is available, and differs from the hub on east[^]*"5Gi" on the member, "1Gi" on the hub/,
    ),
  );

  await patch(east(), claim, { spec: size('6Gi') });
  await expectManifest(fleet, claim, { state: 'Applied', drift: [{ found: '"6Gi"' }] });
  await expectAgentQuiet(east());
});

test('a held object is neither repaired, changed nor deleted until the hold is lifted', async () => {
  const settings = configMap(await newNamespace(fleet.hub));
  const placed = await place(fleet, [settings]);
  const hold = (value: string | null, data = {}) =>
    patch(east(), settings, { metadata: { annotations: { 'skein.dev/hold': value } }, data });
  await hold('true', { colour: 'hotfix' });
  await patch(fleet.hub, settings, { data: { colour: 'green' } });
  await expectCondition(fleet.hub, placed, 'Synchronized', { status: 'False', reason: 'Held' });
  await expectUntilSettled(fleet, async () => (await read(east(), settings)).data.colour === 'hotfix');
  await hold(null);
  await expectObject(east(), settings, { data: { colour: 'green' } });

  await hold('true');
  await remove(fleet.hub, placed);
  await expectUntilSettled(fleet, () => read(east(), settings));
  await hold(null);
  await expectGone(east(), settings);
});

test('a webhook that hangs delays no other kind, and its refusal never quotes a Secret', async () => {
  const namespace = await sharedNamespace(fleet);
  const answer = Promise.withResolvers<void>();
  const stop = await startWebhook(east(), namespace, 'secrets', async ({ metadata, data }) => {
    if (metadata.name === 'login') await answer.promise;
    return { deny: `weak password ${data.password}` };
  });
  const probe = { ...secret(namespace, 'x'), metadata: { namespace, name: 'probe' } };
  await eventually(() => expect(east().client.create(SECRETS, probe, { dryRun: true })).rejects.toThrow('weak'));
  const [login, web] = [secret(namespace, 'hunter2'), deployment(namespace)];
  await apply(fleet.hub, login, web, placement(namespace));
  await expectManifest(fleet, web, { state: 'Applied' });

  answer.resolve();
  const { message } = await expectManifest(fleet, login, {
    state: 'ApplyFailed',
    message: expect.stringContaining('test.example.com'),
  });
  expect(message + east().agent.log()).not.toMatch(/hunter|aHVudGVy/);
  await stop();
  await expectManifest(fleet, login, { state: 'Applied' });
});
