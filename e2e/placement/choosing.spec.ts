import { afterEach, describe, expect, test } from '@jest/globals';
import {
  apply,
  clusterPlacement,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectUntilSettled,
  find,
  kubectl,
  memberCluster,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  useFleet,
} from '../support/index.ts';
import {
  across,
  applyExamples,
  bindingOn,
  expectAcross,
  expectOn,
  expectReason,
  holders,
  image,
  MEMBERS,
  replicas,
  uid,
} from './support.ts';

const fleet = useFleet({ members: MEMBERS });
const ALL = ['east', 'north', 'west'];
const east = { names: ['east'] };
const secret = (namespace: string, name: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name },
  data: { key: 'c2VjcmV0' },
});
const rejections = async (app) =>
  Object.fromEntries(
    (await read(fleet.hub, app)).status.rejections.flatMap(({ reason, clusters }) =>
      clusters.map((name) => [name, reason]),
    ),
  );

afterEach(async () => {
  for (const { name, labels } of MEMBERS)
    await patch(fleet.hub, memberCluster(name), {
      metadata: { labels },
      spec: { taints: null, allowedNamespaces: null },
    });
});

describe('selection', () => {
  async function watches() {
    const metrics = await fleet.hub.client.text('GET', '/metrics');
    const count = (type: string) =>
      Number(
        new RegExp(`^apiserver_longrunning_requests.*resource="${type}".*verb="WATCH".* (\\d+)$`, 'm').exec(
          metrics,
        )?.[1] ?? 0,
      );
    return { deployments: count('deployments'), cronjobs: count('cronjobs') };
  }

  test('follows labels and dependencies, and watches no other type', async () => {
    const namespace = await newNamespace(fleet.hub);
    const web = deployment(namespace);
    web.spec.template.spec.serviceAccountName = 'runner';
    web.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'settings' } }];
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'runner' } };
    const app = placement(namespace, 'app', {
      clusters: east,
      resources: [{ kind: 'Deployment', labelSelector: { matchLabels: { app: 'web' } } }],
    });
    await apply(fleet.hub, web, account, deployment(namespace, 'other'), configMap(namespace, 'unused'), app);
    await expectObject(fleet.hub, app, { status: { objects: 2 } });
    await apply(fleet.hub, configMap(namespace));
    for (const object of [web, account, configMap(namespace)]) await expectOn(fleet, object, ['east']);
    expect(await holders(fleet, deployment(namespace, 'other'))).toEqual([]);
    // Whether or not the garbage collector has started to watch both, the hub adds a watch to only one.
    await eventually(async () => {
      const { deployments, cronjobs } = await watches();
      expect(deployments - cronjobs).toBe(1);
    });

    await patch(fleet.hub, app, { spec: { includeDependencies: false } });
    await expectObject(fleet.hub, app, { status: { objects: 1 } });
    // The Deployment still refers to both, so they stay for as long as it does.
    await eventually(async () => {
      const { failures } = (await bindingOn(fleet, namespace, 'east')).status;
      expect(failures.map(({ name, reason }) => `${name} ${reason}`)).toEqual(['settings Leftover', 'runner Leftover']);
    });
    await patch(fleet.hub, web, { metadata: { labels: { app: 'old' } } });
    for (const object of [web, account, configMap(namespace)]) await expectOn(fleet, object, []);
    await expectReason(fleet, app, 'NothingSelected');
  });

  test('a ClusterPlacement brings a namespace with its contents, and types that appear later', async () => {
    const [whole, bare] = [await newNamespace(fleet.hub), await newNamespace(fleet.hub)];
    const resources = [
      { kind: 'Namespace', name: whole },
      { kind: 'Namespace', name: bare, namespaceOnly: true },
      { kind: 'CustomResourceDefinition', name: 'gadgets.later.example' },
    ];
    const app = clusterPlacement('spaces', { clusters: east, resources });
    const release = { ...secret(whole, 'sh.helm.release.v1.x.v1'), type: 'helm.sh/release.v1' };
    await apply(fleet.hub, configMap(whole), configMap(bare), release, app);
    await expectObject(fleet.hub, app, { status: { objects: 3, availableClusters: 1 } });
    expect(await holders(fleet, configMap(whole))).toEqual(['east']);
    expect(await holders(fleet, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: bare } })).toEqual(['east']);

    const gadget = {
      apiVersion: 'later.example/v1',
      kind: 'Gadget',
      metadata: { namespace: whole, name: 'one' },
      spec: { size: 1 },
    };
    await apply(fleet.hub, crd('later.example', 'Gadget'), gadget);
    await expectObject(fleet.member('east'), gadget, { spec: { size: 1 } });
    await remove(fleet.hub, app);
    await expectGone(fleet.hub, app);
    expect(await holders(fleet, configMap(whole))).toEqual([]);
  });

  test('members keep the objects of a type that the hub stops serving, also across a restart', async () => {
    const namespace = await newNamespace(fleet.hub);
    const definition = crd('fading.example', 'Ember', { subresources: {} });
    const ember = { apiVersion: 'fading.example/v1', kind: 'Ember', metadata: { namespace, name: 'one' } };
    const app = placement(namespace, 'app', { clusters: east });
    await apply(fleet.member('east'), definition);
    await apply(fleet.hub, definition, ember, configMap(namespace), app);
    await expectObject(fleet.hub, app, { status: { objects: 2, availableClusters: 1 } });
    await patch(fleet.hub, definition, { spec: { versions: [{ ...definition.spec.versions[0], served: false }] } });
    await expectReason(fleet, app, 'TypeMissing', 'fading.example/Ember');
    await fleet.hubProcess.restart();
    await apply(fleet.hub, configMap(namespace, 'settings', { colour: 'red' }));
    await expectObject(fleet.member('east'), configMap(namespace), { data: { colour: 'red' } });
    await expectUntilSettled(fleet, async () => expect(await find(fleet.member('east'), ember)).toBeDefined());
  });
});

describe('scheduling', () => {
  async function placeOn(clusters: object, more = {}) {
    const namespace = await newNamespace(fleet.hub);
    const [settings, app] = [
      configMap(namespace),
      placement(namespace, 'app', { clusters, resources: [{ kind: 'ConfigMap' }], ...more }),
    ];
    await apply(fleet.hub, settings, app);
    return { namespace, settings, app };
  }

  test('spreads a count over regions, sticks to its choice, and says why it passed each cluster over', async () => {
    const { settings, app } = await placeOn({ count: 2, spreadBy: 'region' });
    await expectCondition(fleet.hub, app, 'Ready');
    const chosen = await holders(fleet, settings);
    expect(chosen).toHaveLength(2);
    expect(chosen).toContain('north');
    const spare = ALL.find((name) => !chosen.includes(name))!;
    expect(await rejections(app)).toEqual({ [spare]: 'CountReached' });

    await patch(fleet.hub, memberCluster('north'), { metadata: { labels: { region: 'us' } } });
    await patch(fleet.hub, memberCluster(spare), { metadata: { labels: { region: 'asia' } } });
    await expectUntilSettled(fleet, async () => expect(await holders(fleet, settings)).toEqual(chosen));
    await patch(fleet.hub, app, { spec: { clusters: { count: 4 } } });
    await expectReason(fleet, app, 'NotEnoughClusters', 'only 3 of 4');
    await expectCondition(fleet.hub, app, 'Scheduled', { status: 'False', reason: 'NotEnoughClusters' });
    await expectOn(fleet, settings, ALL);
  });

  test('NoSchedule keeps new placements away, NoExecute evicts, and a toleration overrides both', async () => {
    const taint = (effect: string) =>
      patch(fleet.hub, memberCluster('west'), { spec: { taints: [{ key: 'gpu', value: 'yes', effect }] } });
    const prod = { selector: { matchLabels: { env: 'prod' } } };
    const old = await placeOn(prod);
    await expectOn(fleet, old.settings, ['east', 'west']);
    await taint('NoSchedule');
    const [plain, tolerant] = [
      await placeOn(prod),
      await placeOn({ ...prod, tolerations: [{ key: 'gpu', value: 'yes' }] }),
    ];
    await expectCondition(fleet.hub, plain.app, 'Ready');
    await expectCondition(fleet.hub, plain.app, 'Scheduled', { status: 'True', message: 'chose east' });
    expect(await rejections(plain.app)).toEqual({ west: 'Tainted', north: 'NotMatched' });
    expect(await holders(fleet, old.settings)).toEqual(['east', 'west']);
    await taint('NoExecute');
    await expectOn(fleet, old.settings, ['east']);
    await expectOn(fleet, tolerant.settings, ['east', 'west']);
  });

  test('tightening allowedNamespaces only orphans', async () => {
    const { namespace, settings, app } = await placeOn({ names: ['north'] });
    await expectCondition(fleet.hub, app, 'Ready');
    const uids = await across(fleet, settings, uid);
    await patch(fleet.hub, memberCluster('north'), { spec: { allowedNamespaces: ['team-*'] } });
    await expectReason(fleet, app, 'NoClusterMatches');
    expect(await rejections(app)).toMatchObject({ north: 'NamespaceNotAllowed' });
    await expectObject(fleet.hub, memberCluster('north'), {
      status: {
        orphans: { objects: expect.arrayContaining([expect.objectContaining({ namespace, name: 'settings' })]) },
      },
    });
    await patch(fleet.hub, memberCluster('north'), { spec: { allowedNamespaces: ['test-*'] } });
    await expectCondition(fleet.hub, app, 'Ready');
    expect(await across(fleet, settings, uid)).toEqual(uids);
  });

  test('SkipCluster passes over a cluster until it serves the type', async () => {
    const definition = crd('skip.example', 'Widget', { subresources: {} });
    const namespace = await newNamespace(fleet.hub);
    const widget = { apiVersion: 'skip.example/v1', kind: 'Widget', metadata: { namespace, name: 'one' } };
    const app = placement(namespace, 'app', {
      resources: [{ kind: 'Widget' }],
      sync: { whenTypeMissing: 'SkipCluster' },
    });
    await apply(fleet.member('east'), definition);
    await apply(fleet.hub, definition, widget, app);
    await expectReason(fleet, app, 'Ready', '1 cluster');
    expect(await rejections(app)).toEqual({ west: 'TypeMissing', north: 'TypeMissing' });
    await apply(fleet.member('west'), definition);
    await expectOn(fleet, widget, ['east', 'west']);
  });
});

describe('overrides', () => {
  test('patches each cluster, and keeps the last good revision where an override fails', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, app] = [deployment(namespace), placement(namespace, 'web')];
    await applyExamples(fleet, namespace, 'web', 'overrides');
    await expectAcross(fleet, web, replicas, { east: 5, west: 5, north: 2 });
    expect((await read(fleet.member('north'), web)).spec.template.spec.containers).toMatchObject([
      {
        image: 'nginx:1.27',
        env: [
          { name: 'CLUSTER', value: 'north' },
          { name: 'REGION', value: 'eu' },
        ],
      },
    ]);

    await patch(fleet.hub, memberCluster('north'), { metadata: { labels: { region: null } } });
    await expectReason(fleet, app, 'OverrideFailed', 'north: overrides[0] cannot be applied to Deployment');
    await expectCondition(fleet.hub, app, 'Stalled');
    await fleet.hubProcess.restart();
    await kubectl(fleet.hub, `-n ${namespace} set image deploy/web app=nginx:1.28`);
    await expectAcross(fleet, web, image, { east: 'nginx:1.28', west: 'nginx:1.28', north: 'nginx:1.27' });
    await expectReason(fleet, app, 'OverrideFailed', 'no label region');
    await patch(fleet.hub, memberCluster('north'), { metadata: { labels: { region: 'eu' } } });
    await eventually(async () => expect(image(await read(fleet.member('north'), web))).toBe('nginx:1.28'));
  });

  test("omits objects, and refuses to change a Secret's data", async () => {
    const namespace = await newNamespace(fleet.hub);
    const omit = { clusters: east, resources: [{ kind: 'ConfigMap' }], omit: true };
    const app = placement(namespace, 'app', { overrides: [omit] });
    await apply(fleet.hub, configMap(namespace), secret(namespace, 'key'), app);
    await expectCondition(fleet.hub, app, 'Ready');
    expect(await holders(fleet, configMap(namespace))).toEqual(['north', 'west']);
    await patch(fleet.hub, app, {
      spec: { overrides: [{ resources: [{ kind: 'Secret' }], patch: { data: { key: 'b3RoZXI=' } } }] },
    });
    await expectReason(fleet, app, 'OverrideFailed', "cannot change a Secret's data");
    expect(await holders(fleet, configMap(namespace))).toEqual(['north', 'west']);
    expect(await kubectl(fleet.hub, `-n ${namespace} get works,placementbindings -o json`)).not.toContain('c2VjcmV0');
  });
});
