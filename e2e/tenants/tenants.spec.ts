// Whatever a team does here, it does with its own credential. Only what an administrator would do uses the hub's.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { HUB_IDENTITY_SECRET, HUB_NAMESPACE, objectKey } from '@skein/common';
import { CONFIG_MAPS, parseJson, PODS } from '@skein/kube';
import { install } from '../install/charts.ts';
import { closeCallers, enrol } from '../operate/caller.ts';
import {
  apply,
  clusterPlacement,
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
  kubectl,
  memberCluster,
  patch,
  placement,
  read,
  remove,
  ROOT,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { binding, enforce, namespaceNamed, newTeam, role, type Team } from './teams.ts';

const fleet = useFleet({
  members: ['east', { name: 'west', agentArgs: ['--default-service-account=deployer'] }],
  hubArgs: ['--namespace-bytes=512Ki', '--namespace-override-bytes=1Mi'],
});
const [EAST, WEST] = ['east', 'west'].map((name) => ({ clusters: { names: [name] } })) as [object, object];
const east = () => fleet.member('east');
const west = () => fleet.member('west');
const teams: Team[] = [];
const team = async (rights?: 'admin') => teams[teams.push(await newTeam(fleet.hub, rights)) - 1]!;
const settled = (check: () => unknown) => expectUntilSettled(fleet, check, ['east']);
const stalled = (app: AnyObject, reason: string, message: string) =>
  expectCondition(fleet.hub, app, 'Stalled', { status: 'True', reason, message: expect.stringContaining(message) });
const checked = async (name: string) =>
  JSON.parse((await skein.try(fleet, 'check -o json')).stdout).checks.find(({ check }: any) => check === name);

const quota = (namespace: string): AnyObject => ({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { namespace, name: 'team', labels: { 'guards-namespace': namespace } },
  spec: { hard: { services: '1' } },
});
const guardsOf = (namespace: string) =>
  clusterPlacement(namespace, {
    resources: ['ResourceQuota', 'ConfigMap'].map((kind) => ({
      kind,
      labelSelector: { matchLabels: { 'guards-namespace': namespace } },
    })),
    ...EAST,
  });
const RAISE = { resources: [{ kind: 'ResourceQuota' }], patch: { spec: { hard: { services: '99' } } } };

beforeAll(async () => {
  await kubectl(fleet.hub, 'apply -f deploy/charts/skein-hub/tenant-roles.yaml');
  await apply(fleet.hub, crd('example.com', 'Note'));
  await apply(east(), crd('example.com', 'Note'));
});

afterAll(() => {
  closeCallers();
  for (const { client } of teams) client.close();
});

describe("an administrator's objects", () => {
  test('a team cannot raise or omit its quota, nor keep a lower one away', async () => {
    const ann = await team();
    const { namespace } = ann;
    const [limit, app] = [quota(namespace), placement(namespace, 'app', { ...EAST, overrides: [RAISE] })];
    await apply(fleet.hub, limit);
    await expect(patch(ann, limit, RAISE.patch)).rejects.toThrow('forbidden');
    await apply(ann, configMap(namespace), app);
    await stalled(app, 'OverrideFailed', 'overrides[0] is not applied to ResourceQuota');
    await expectObject(east(), configMap(namespace));
    await expectObject(east(), limit, { spec: { hard: { services: '1' } } });
    expect((await skein.try(ann, 'render placement/app')).stderr).toContain('only a ClusterPlacement may');

    await patch(ann, app, { spec: { overrides: [{ omit: true }] } });
    await expectGone(east(), configMap(namespace));
    await expectCondition(fleet.hub, app, 'Ready');
    await read(east(), limit);

    await apply(fleet.hub, guardsOf(namespace));
    await expectCondition(fleet.hub, guardsOf(namespace), 'Ready');
    const ignoreFields = [{ kind: 'ResourceQuota', paths: ['/spec/hard'] }];
    for (const [services, spec] of [
      ['5', { sync: { ignoreFields } }],
      ['0', { paused: true }],
    ] as const) {
      const { metadata } = await patch(ann, app, { spec });
      await expectCondition(fleet.hub, app, 'Ready', { status: 'True', observedGeneration: metadata.generation });
      await patch(fleet.hub, limit, { spec: { hard: { services } } });
      await expectObject(east(), limit, { spec: { hard: { services } } });
    }
    await expectCondition(fleet.hub, guardsOf(namespace), 'Ready');
  });

  test('a ClusterPlacement wins over a Placement that came first, which is the one to get the Conflict', async () => {
    const ann = await team();
    const { namespace } = ann;
    const rules = { ...configMap(namespace, 'rules'), metadata: { ...quota(namespace).metadata, name: 'rules' } };
    const resources = [{ kind: 'ConfigMap', name: 'rules' }];
    const app = placement(namespace, 'app', {
      ...EAST,
      overrides: [{ resources, patch: { data: { colour: 'red' } } }],
    });
    await apply(fleet.hub, rules);
    await apply(ann, app);
    const { metadata } = await expectObject(east(), rules, { data: { colour: 'red' } });

    const hold = { metadata: { annotations: { 'skein.dev/hold': 'true' } } };
    await patch(ann, app, { spec: { overrides: [{ resources, patch: hold }] } });
    await stalled(app, 'OverrideFailed', 'cannot set skein.dev/hold');
    await patch(ann, app, { spec: app['spec'] });

    await apply(fleet.hub, guardsOf(namespace));
    await expectCondition(fleet.hub, guardsOf(namespace), 'Ready');
    await stalled(app, 'Conflict', `ClusterPlacement ${namespace} places it, and a Placement cannot change that`);
    await patch(ann, app, { spec: { overrides: [{ resources, omit: true }] } });
    await expectCondition(fleet.hub, app, 'Ready');
    await remove(ann, app);
    await expectGone(fleet.hub, app);
    expect(await read(east(), rules)).toMatchObject({ metadata: { uid: metadata.uid }, data: { colour: 'blue' } });
  });
});

describe('pod security', () => {
  const levelOn = async (namespace: string) =>
    (await read(east(), namespaceNamed(namespace))).metadata.labels?.['pod-security.kubernetes.io/enforce'];
  const expectLevel = (namespace: string, level: string | undefined) =>
    eventually(async () => expect(await levelOn(namespace)).toBe(level));

  test("a namespace that Skein makes refuses a team's privileged pod, and follows the hub's labels even when paused", async () => {
    const ann = await team();
    const { namespace } = ann;
    const containers = [{ name: 'app', image: 'example.com/app:1', securityContext: { privileged: true } }];
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: 'root' }, spec: { containers } };
    // The sandbox's hub enforces the label too, which a dedicated one does not. So the pod is made before it.
    await eventually(() => ann.client.create(PODS, pod));
    await enforce(fleet.hub, namespace, 'restricted');
    await expect(patch(ann, namespaceNamed(namespace), { metadata: { labels: null } })).rejects.toThrow('forbidden');
    const app = placement(namespace, 'app', EAST);
    await apply(ann, app);
    await stalled(app, 'ApplyFailed', 'violates PodSecurity "restricted');
    expect(await find(east(), pod)).toBeUndefined();

    await patch(ann, app, { spec: { paused: true } });
    for (const level of ['baseline', undefined]) {
      await enforce(fleet.hub, namespace, level ?? null);
      await expectLevel(namespace, level);
    }
    await expectObject(east(), pod);
  });

  test('a namespace that was there first, or a stricter level set on the member, is never loosened', async () => {
    const [ann, bob] = await Promise.all([team(), team()]);
    await apply(east(), namespaceNamed(ann.namespace));
    for (const each of [ann, bob]) {
      await enforce(fleet.hub, each.namespace, 'baseline');
      await apply(each, configMap(each.namespace), placement(each.namespace, 'app', EAST));
      await expectObject(east(), configMap(each.namespace));
      await enforce(east(), each.namespace, 'restricted');
      await enforce(fleet.hub, each.namespace, 'privileged');
    }
    await settled(async () =>
      expect(await Promise.all([ann, bob].map((each) => levelOn(each.namespace)))).toEqual([
        'restricted',
        'restricted',
      ]),
    );
  });
});

describe('a service account', () => {
  const deployer = (namespace: string, verbs = ['get', 'create', 'patch', 'update', 'delete']) => [
    namespaceNamed(namespace),
    role(namespace, 'deployer', [
      { apiGroups: [''], resources: ['configmaps'], verbs },
      { apiGroups: ['rbac.authorization.k8s.io'], resources: ['rolebindings'], verbs },
    ]),
    binding(namespace, 'deployer', 'Role/deployer', { kind: 'ServiceAccount', namespace, name: 'deployer' }),
  ];
  const named = (kind: string, name: string) => ({ kind, name });

  test("has the member's RBAC decide what a team's Placement writes, repairs and deletes", async () => {
    const ann = await team('admin');
    const { namespace } = ann;
    await apply(east(), ...deployer(namespace));
    // The team may bind its own empty role on the hub. On the member, that name stands for every right.
    const climb = binding(namespace, 'climb', 'Role/everything', { kind: 'User', name: 'friend' });
    await apply(east(), role(namespace, 'everything', [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]));
    await apply(ann, role(namespace, 'everything', []));
    const resources = [{ kind: 'ConfigMap' }, named('RoleBinding', 'climb')];
    const app = placement(namespace, 'app', { ...EAST, resources, sync: { serviceAccountName: 'deployer' } });
    const [settings, extra] = [configMap(namespace), configMap(namespace, 'extra')];
    await apply(ann, settings, extra, climb, app);
    await stalled(app, 'Forbidden', `"system:serviceaccount:${namespace}:deployer"`);
    await eventually(async () =>
      expect(await skein.try(ann, 'why placement/app')).toMatchObject({
        stdout: expect.stringContaining("granted to the Placement's service account"),
      }),
    );
    expect(await find(east(), climb)).toBeUndefined();
    await remove(ann, climb);
    await expectCondition(fleet.hub, app, 'Ready');
    await patch(east(), settings, { data: { colour: 'red' } });
    await expectObject(east(), settings, { data: { colour: 'blue' } });

    await apply(east(), ...deployer(namespace, ['get']));
    await eventually(() =>
      expect(
        east()
          .client.as(`system:serviceaccount:${namespace}:deployer`)
          .patch(CONFIG_MAPS, settings.metadata, 'merge', {}),
      ).rejects.toThrow('forbidden'),
    );
    await remove(ann, extra);
    await expectCondition(fleet.hub, app, 'Synchronized', {
      reason: 'Leftover',
      message: expect.stringContaining('cannot delete'),
    });
    await patch(east(), settings, { data: { colour: 'red' } });
    await stalled(app, 'Forbidden', 'cannot patch');

    await patch(ann, app, { spec: { sync: { whenRemoved: 'Keep' } } });
    await remove(ann, app);
    await expectGone(fleet.hub, app);
    expect(
      (await Promise.all([settings, extra].map((each) => read(east(), each)))).map(({ data }) => data.colour),
    ).toEqual(['red', 'blue']);
  });

  test("is the agent's default for every Placement, dry runs included, and for no ClusterPlacement", async () => {
    const ann = await team();
    const { namespace } = ann;
    await apply(west(), ...deployer(namespace));
    const app = placement(namespace, 'app', { ...WEST, resources: [{ kind: 'ConfigMap' }, { kind: 'Deployment' }] });
    await apply(ann, configMap(namespace), deployment(namespace), app);
    await stalled(app, 'Forbidden', `"system:serviceaccount:${namespace}:deployer" cannot`);
    await expectObject(west(), configMap(namespace));
    expect(await find(west(), deployment(namespace))).toBeUndefined();

    const theirs = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'theirs' } };
    const peek = placement(namespace, 'peek', {
      ...WEST,
      resources: [named('Secret', 'theirs')],
      sync: { dryRun: true },
    });
    await apply(west(), theirs);
    await apply(ann, theirs, peek);
    await stalled(peek, 'Forbidden', 'cannot get resource "secrets"');

    const resources = [{ kind: 'Deployment', labelSelector: { matchLabels: { app: 'web' } } }];
    const admins = clusterPlacement(namespace, { ...WEST, resources });
    await expect(
      apply(fleet.hub, { ...admins, spec: { resources, sync: { serviceAccountName: 'deployer' } } } as AnyObject),
    ).rejects.toThrow('is for a Placement');
    await apply(fleet.hub, admins);
    await expectCondition(fleet.hub, app, 'Synchronized');
    await remove(fleet.hub, admins);
  });

  test("is named in the agent's chart, which lets a narrowed agent impersonate those named and no other", async () => {
    await apply(east(), namespaceNamed('charted'), namespaceNamed('allowed'));
    const rbac = { namespaces: ['allowed'], serviceAccounts: ['second'] };
    const joining = { hub: { address: '127.0.0.1:1' }, clusterName: 'charted', existingTokenSecret: 'none' };
    await install(east(), 'skein-agent', { ...joining, defaultServiceAccount: 'deployer', rbac }, 'charted');
    expect(await kubectl(east(), '-n charted get deployments -o yaml')).toContain('--default-service-account=deployer');
    const may = async (account: string) => {
      const [namespace, name] = account.split('/');
      const question = `-n ${namespace} auth can-i impersonate serviceaccounts/${name}`;
      return (await kubectl.try(east(), `${question} --as system:serviceaccount:charted:skein-agent`)).stdout.trim();
    };
    const accounts = ['allowed/deployer', 'allowed/second', 'allowed/third', 'default/deployer'];
    await eventually(async () => expect(await Promise.all(accounts.map(may))).toEqual(['yes', 'yes', 'no', 'no']));
  });

  test("gets its rights from the manual's ClusterPlacement, and loses them although the team has paused a copy", async () => {
    const ann = await team();
    const { namespace } = ann;
    // No controller aggregates roles on this member.
    const { rules } = JSON.parse(await kubectl(west(), 'get clusterrole system:aggregate-to-edit -o json'));
    const { rules: reading } = JSON.parse(await kubectl(west(), 'get clusterrole system:aggregate-to-view -o json'));
    await patch(
      west(),
      { ...role('', 'edit', []), kind: 'ClusterRole', metadata: { name: 'edit' } },
      { rules: [...rules, ...reading] },
    );
    const [, example = ''] = /```yaml\n([^`]*)/.exec(readFileSync(`${ROOT}docs/tasks/share.md`, 'utf8')) ?? [];
    await kubectl(fleet.hub, 'apply -f -', { input: example.replaceAll('shop', namespace) });
    const rights = binding(namespace, 'deployer', 'ClusterRole/edit', {});
    const app = placement(namespace, 'app', {
      ...WEST,
      resources: [{ kind: 'ConfigMap' }, named('RoleBinding', 'deployer')],
    });
    await apply(ann, configMap(namespace), app);
    await expectCondition(fleet.hub, app, 'Ready');
    await expectObject(west(), quota(namespace));

    await patch(ann, app, { spec: { paused: true } });
    await patch(fleet.hub, rights, { subjects: null });
    await eventually(async () => expect((await read(west(), rights))['subjects']).toBeUndefined());
    const guards = clusterPlacement('team-guards', { resources: [] });
    await remove(fleet.hub, guards);
    await expectGone(fleet.hub, guards);
    await stalled(app, 'Forbidden', 'rolebindings');
    expect((await read(west(), rights))['subjects']).toBeUndefined();
  });
});

test("a team whose object cannot be selected holds up no other team's removal", async () => {
  const [ann, bob] = await Promise.all([team(), team()]);
  const labels = { placed: ann.namespace };
  const [hers, his] = [ann, bob].map(({ namespace }) => ({
    ...configMap(namespace),
    metadata: { namespace, name: 'settings', labels },
  })) as [AnyObject, AnyObject];
  const shared = clusterPlacement(ann.namespace, {
    ...EAST,
    resources: ['ConfigMap', 'Note'].map((kind) => ({ kind, labelSelector: { matchLabels: labels } })),
  });
  const notes = [{ apiGroups: ['example.com'], resources: ['notes'], verbs: ['*'] }];
  const user = { kind: 'User', name: `member-of-${ann.namespace}` };
  await apply(
    fleet.hub,
    role(ann.namespace, 'notes', notes),
    binding(ann.namespace, 'notes', 'Role/notes', user),
    shared,
  );
  const own = configMap(bob.namespace, 'own');
  const app = placement(bob.namespace, 'app', { ...EAST, resources: [{ kind: 'ConfigMap', name: 'own' }] });
  await Promise.all([apply(ann, hers), apply(bob, his, own, app)]);
  for (const each of [hers, his, own]) await expectObject(east(), each);

  const spec = parseJson(`${'{"a":'.repeat(510)}1${'}'.repeat(510)}`);
  await eventually(() =>
    apply(ann, { ...hers, apiVersion: 'example.com/v1', kind: 'Note', data: undefined, spec } as AnyObject),
  );
  await stalled(shared, 'ApplyFailed', 'nests more than 500 levels');
  await patch(ann, hers, { metadata: { labels: null } });
  await patch(bob, his, { metadata: { labels: null } });
  await patch(bob, app, { spec: { resources: [{ kind: 'ConfigMap', name: 'other' }] } });
  for (const each of [his, own]) await expectGone(east(), each);
  await read(east(), hers);
  await remove(fleet.hub, shared);
});

describe('limits', () => {
  const sized = (namespace: string, name: string, kiB: number) =>
    configMap(namespace, name, { text: 'x'.repeat(kiB * 1024) });
  const only = (namespace: string, name: string, more = {}) =>
    placement(namespace, name, { ...EAST, resources: [{ kind: 'ConfigMap', name }], ...more });

  test("a namespace's Placements share one on bytes, past which nothing is stored or removed", async () => {
    const [ann, bob] = await Promise.all([team(), team()]);
    const { namespace } = ann;
    const [first, second] = [only(namespace, 'first'), only(namespace, 'second')];
    await apply(ann, sized(namespace, 'first', 300), sized(namespace, 'second', 100), first, second);
    for (const each of [first, second]) await expectCondition(fleet.hub, each, 'Ready');

    await apply(ann, sized(namespace, 'second', 300));
    await stalled(
      second,
      'LimitExceeded',
      "would store 602 KiB, of which 301 KiB is this one's, and the limit is 512 KiB",
    );
    for (const target of ['placement/second', 'configmap/second'])
      await eventually(async () =>
        expect((await skein.try(ann, `why ${target}`)).stdout).toContain('--namespace-bytes'),
      );
    await expectMetric(fleet.hubProcess, 'skein_placements_over_limit', 1);
    expect((await read(ann, second))['status'].revision).toBe(1);
    await apply(bob, sized(bob.namespace, 'first', 300), only(bob.namespace, 'first'));
    await expectCondition(fleet.hub, only(bob.namespace, 'first'), 'Ready');
    expect((await read(east(), sized(namespace, 'second', 0)))['data'].text).toHaveLength(100 * 1024);

    // A tool that waits for a workload learns of the refusal from the workload itself.
    await apply(ann, deployment(namespace));
    await patch(ann, second, { spec: { resources: [{ kind: 'ConfigMap', name: 'second' }, { kind: 'Deployment' }] } });
    await expectCondition(fleet.hub, deployment(namespace), 'Progressing', {
      status: 'False',
      message: expect.stringContaining('--namespace-bytes'),
    });

    await apply(ann, sized(namespace, 'first', 1));
    await expectCondition(fleet.hub, second, 'Synchronized');
  });

  test('which counts a revision that the team keeps on members behind a smaller one', async () => {
    const ann = await team();
    const { namespace } = ann;
    const [first, second] = [only(namespace, 'first'), only(namespace, 'second')];
    await apply(ann, sized(namespace, 'first', 300), first);
    await expectCondition(fleet.hub, first, 'Ready');
    await patch(ann, first, { spec: { overrides: [{ jsonPatch: [{ op: 'remove', path: '/absent' }] }] } });
    await stalled(first, 'OverrideFailed', 'overrides[0]');
    await apply(ann, sized(namespace, 'first', 1));
    await eventually(async () => {
      const snapshots = JSON.parse(await kubectl(ann, `-n ${namespace} get resourcesnapshots -o json`)).items;
      expect(snapshots.some(({ spec }: any) => spec.usage.objectKiB < 10)).toBe(true);
    });
    await apply(ann, sized(namespace, 'second', 300), second);
    await stalled(second, 'LimitExceeded', 'would store 602 KiB');
  });

  test('and one on the work of their overrides', async () => {
    const ann = await team();
    const overrides = (length: number) =>
      Array.from({ length }, (_, i) => ({ patch: { data: { [`key-${i}`]: 'set' } } }));
    const [settings, app] = [sized(ann.namespace, 'app', 100), only(ann.namespace, 'app', { overrides: overrides(2) })];
    await apply(ann, settings, app);
    await expectObject(east(), settings, { data: { 'key-1': 'set' } });
    await patch(ann, app, { spec: { overrides: overrides(100) } });
    await stalled(app, 'LimitExceeded', '--namespace-override-bytes');
    expect(Object.keys((await read(east(), settings))['data'])).toHaveLength(3);

    await patch(ann, app, { spec: { overrides: overrides(2) } });
    await expectCondition(fleet.hub, app, 'Ready');
    const jsonPatch = Array.from({ length: 6 }, (_, i) => ({ op: 'copy', from: '/data', path: `/data/copy-${i}` }));
    await patch(ann, app, { spec: { overrides: [{ jsonPatch }] } });
    await stalled(app, 'LimitExceeded', '--namespace-override-bytes');
  });
});

describe('check', () => {
  test('lists each account that can read skein-system, on a hub whose control plane Skein does not run', async () => {
    expect(await checked('hub-secrets')).toMatchObject({ result: 'pass' });
    const { namespace } = await team();
    const reader = {
      ...role(namespace, 'operator', [{ apiGroups: [''], resources: ['secrets'], verbs: ['list'] }]),
      kind: 'ClusterRole',
      metadata: { name: 'operator' },
    };
    const account = (name: string) => ({ kind: 'ServiceAccount', namespace, name });
    await apply(
      fleet.hub,
      reader,
      binding(undefined, 'operator', 'ClusterRole/operator', account('operator')),
      binding(HUB_NAMESPACE, 'backup', 'ClusterRole/operator', account('backup')),
      binding(undefined, 'harmless', 'ClusterRole/view', account('harmless')),
      binding(namespace, 'local', 'ClusterRole/operator', account('local')),
    );
    const { result, message } = await checked('hub-secrets');
    expect([result, message.match(/(?<=ServiceAccount )[^\s,.]+/g)]).toEqual([
      'warn',
      [`${namespace}/backup`, `${namespace}/operator`],
    ]);
  });
});

describe('the last release', () => {
  test('an agent that knows nothing of service accounts is sent no Placement that names one, and stops repairing it', async () => {
    expect(await checked('tenant-rules')).toMatchObject({ result: 'pass' });
    const stream = (await enrol(fleet, 'old')).caller.sync();
    stream.send({ case: 'reports', value: { complete: true } });
    await expectCondition(fleet.hub, memberCluster('old'), 'Ready');
    expect(await checked('tenant-rules')).toMatchObject({
      result: 'warn',
      message: expect.stringContaining('The agents on old'),
    });

    const ann = await team();
    const { namespace } = ann;
    const rostered = (placements: string[]) =>
      eventually(async () => expect((await stream.next('roster')).placements).toEqual(placements));
    const sent = () =>
      stream.received.flatMap(({ body }) => (body.case === 'work' ? body.value.manifests.map(({ key }) => key) : []));
    const app = placement(namespace, 'app', { clusters: { names: ['old'] }, resources: [{ kind: 'ConfigMap' }] });
    await apply(ann, configMap(namespace, 'before'), app);
    await eventually(() => expect(sent()).toEqual([objectKey(configMap(namespace, 'before'))]));
    await patch(ann, app, { spec: { sync: { serviceAccountName: 'deployer' } } });
    await rostered([]);
    await apply(ann, configMap(namespace, 'after'));
    await expectObject(fleet.hub, app, { status: { objects: 2 } });
    await stalled(app, 'Forbidden', 'its agent is too old for sync.serviceAccountName');
    await settled(() => expect(sent()).toHaveLength(1));

    await remove(ann, app);
    await eventually(async () =>
      expect(await stream.next('assignment')).toMatchObject({ withdrawn: true, workDigests: [] }),
    );
  });

  test('a hub that it installed takes no right away until told to, and check recommends that', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { namespace: HUB_NAMESPACE, name: HUB_IDENTITY_SECRET },
    };
    const identity = JSON.parse(atob((await read(fleet.hub, secret))['data']['identity.json']));
    await patch(fleet.hub, secret, {
      stringData: { 'identity.json': JSON.stringify({ ...identity, format: 1, tenantRules: undefined }) },
    });
    await fleet.hubProcess.restart();

    const ann = await team();
    const { namespace } = ann;
    await enforce(fleet.hub, namespace, 'restricted');
    await apply(fleet.hub, quota(namespace));
    const app = placement(namespace, 'app', { ...EAST, overrides: [RAISE] });
    await apply(ann, configMap(namespace, 'large', { text: 'x'.repeat(600_000) }), app);
    await expectCondition(fleet.hub, app, 'Ready');
    await expectObject(east(), quota(namespace), { spec: { hard: { services: '99' } } });
    expect(JSON.stringify((await read(east(), namespaceNamed(namespace))).metadata)).not.toContain('pod-security');
    expect(await checked('tenant-rules')).toMatchObject({
      result: 'warn',
      message: expect.stringContaining('tenants.rules=all'),
    });

    fleet.hubProcess.args.push('--tenant-rules=precedence,pod-security');
    await fleet.hubProcess.restart();
    await expectObject(east(), quota(namespace), { spec: { hard: { services: '1' } } });
    await expectObject(east(), namespaceNamed(namespace), {
      metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
    });
  });
});
