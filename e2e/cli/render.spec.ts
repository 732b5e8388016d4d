import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { API_VERSION, RESOURCE_SNAPSHOTS, WORKS } from '@skein/common';
import { stringifyJson } from '@skein/kube';
import { parseAllDocuments } from 'yaml';
import {
  apply,
  applyYaml,
  clusterPlacement,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  find,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  resourceOf,
  ROOT,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { tenantOf } from './tenant.ts';

const fleet = useFleet({ members: ['east', 'north'] });

const run = (namespace: string, words: string, input?: string | Buffer) =>
  skein.try(fleet, [...words.split(' '), '-n', namespace], { input });
const documents = (text: string): AnyObject[] => parseAllDocuments(text).map((document) => document.toJS());
const secret = (namespace: string, password: string): AnyObject => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name: 'login' },
  stringData: { password },
});

describe('a Placement with shares and overrides', () => {
  const spec = {
    replicas: { mode: 'Divide', weights: [{ clusters: { names: ['east'] }, weight: 2 }] },
    overrides: [{ resources: [{ kind: 'ConfigMap' }], patch: { data: { region: '${cluster.labels.region}' } } }],
  };
  const objects = (namespace: string) => [
    configMap(namespace, 'settings', { colour: 'blue', size: 'L' }),
    deployment(namespace, 'web', { replicas: 3 }),
    secret(namespace, 'hunter2'),
  ];
  let namespace: string;

  beforeAll(async () => {
    namespace = await newNamespace(fleet.hub);
    await applyYaml(fleet, [...objects(namespace), placement(namespace, 'app', spec)]);
    await expectCondition(fleet.hub, placement(namespace), 'Synchronized');
  });

  test('render gives what the member holds, with Secret values masked', async () => {
    const [settings, login, web] = documents((await run(namespace, 'render --cluster-name north')).stdout);
    expect(settings?.['data']).toEqual({ colour: 'blue', size: 'L', region: 'eu' });
    expect(login?.['data']).toEqual({ password: '***' });
    expect(web?.['spec'].replicas).toBe(1);
    expect(await read(fleet.member('north'), deployment(namespace))).toMatchObject(web ?? { missing: true });
    expect(await run(namespace, 'render')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--cluster-name: east, north'),
    });
  });

  test('diff finds nothing in files that are applied already', async () => {
    const input = objects(namespace)
      .map((object) => stringifyJson(object))
      .join('\n');
    await eventually(async () =>
      expect(await run(namespace, 'diff -f -', input)).toEqual({ code: 0, stdout: '', stderr: '' }),
    );
  });

  test('diff shows what files would change on each cluster, and writes nothing', async () => {
    const changed = [configMap(namespace), deployment(namespace, 'web', { replicas: 6 }), secret(namespace, 'hunter3')];
    const { code, stdout } = await run(
      namespace,
      'diff -f -',
      stringifyJson({ apiVersion: 'v1', kind: 'List', items: changed }),
    );
    expect(code).toBe(1);
    expect(stdout.replaceAll(`${namespace}/`, '').match(/^(---|[-+] ).*/gm)).toEqual([
      '--- ConfigMap settings on east, now',
      '-  size: L',
      '--- ConfigMap settings on north, now',
      '-  size: L',
      '--- Secret login on east, north, now',
      '-  password: "*** (before)"',
      '+  password: "*** (after)"',
      '--- Deployment web on east, now',
      '-  replicas: 2',
      '+  replicas: 4',
      '--- Deployment web on north, now',
      '-  replicas: 1',
      '+  replicas: 2',
    ]);
    expect((await read(fleet.hub, deployment(namespace)))['spec'].replicas).toBe(3);
  });

  test('render takes a Placement and a namespace that exist only in a file, saved on Windows', async () => {
    const text = `${[configMap('brand-new'), placement('brand-new', 'app', spec)].map((object) => stringifyJson(object, 2)).join('\n---\n')}\n`;
    const { stdout } = await run(
      'default',
      'render -f - --cluster-name east -o json',
      Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    );
    expect(JSON.parse(stdout).items).toEqual([configMap('brand-new', 'settings', { colour: 'blue', region: 'us' })]);
  });

  test('a file that the hub would refuse is named with its line, and a Secret is not quoted', async () => {
    const typo = `# a comment\n${stringifyJson(placement(namespace, 'app', { overides: [] }))}`;
    expect(await run(namespace, 'diff -f -', typo)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/standard input:2: .*overides/),
    });
    const { code, stderr } = await run(
      namespace,
      'diff -f -',
      stringifyJson({ ...secret(namespace, 'hunter4'), data: { bad: '!' } }),
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('would refuse Secret')]);
    expect(stderr).not.toMatch(/hunter|aHVudGVy/);
  });

  test('a tenant of one namespace can look, ask why, render and diff there', async () => {
    const tenant = await tenantOf(fleet.hub, namespace);
    const status = await skein.try(tenant, 'status');
    expect(status).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`${namespace}/app`),
      stderr: expect.stringContaining('may not list MemberClusters'),
    });
    await eventually(async () =>
      expect(await skein(tenant, 'why cm/settings')).toContain('is available on east, north'),
    );
    expect(await skein(tenant, 'render cm/settings --cluster-name north')).toContain('region: eu');
    const diff = await skein.try(tenant, 'diff cm/settings -f -', { input: stringifyJson(configMap(namespace)) });
    expect(diff).toMatchObject({ code: 1, stdout: expect.stringContaining('-  size: L') });
    expect(await skein(tenant, 'check')).toMatch(/^agents +skip .*^helm-hooks +pass/ms);
    expect(await skein.try(tenant, 'cordon east')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('forbidden'),
    });
  });
});

test('each cluster gets its own data and values, and nothing shows a Secret', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [east, north] = [fleet.member('east'), fleet.member('north')];
  const source = (cluster: string, password: string) => ({
    ...secret(namespace, password),
    metadata: { namespace, name: `login-${cluster}` },
  });
  const holds = (password: string) => ({ data: { password: btoa(password) } });
  const dataFrom = { resources: [{ kind: 'Secret', name: 'login' }], dataFrom: { name: 'login-${cluster.name}' } };
  const size = { patch: { spec: { replicas: '${cluster.annotations.size|number:-0}' } } };
  const app = placement(namespace, 'app', { overrides: [dataFrom, { resources: [{ kind: 'Deployment' }], ...size }] });
  const [login, web] = [secret(namespace, 'unused'), deployment(namespace)];
  for (const refused of [{ dataFrom: dataFrom.dataFrom }, { ...dataFrom, dataFrom: { name: '${cluster.name}' } }])
    await expect(apply(fleet.hub, placement(namespace, 'app', { overrides: [refused] }))).rejects.toThrow(
      /dataFrom\S* needs/,
    );

  await apply(fleet.hub, login, source('east', 'pw-east'), source('later', 'pw-later'), web, app);
  await expectObject(east, login, holds('pw-east'));
  await eventually(async () =>
    expect((await run(namespace, 'why placement/app')).stdout).toContain(`come from Secret ${namespace}/login-north`),
  );
  expect(await find(north, login)).toBeUndefined();
  await apply(fleet.hub, source('north', 'pw-north'));
  await expectObject(north, login, holds('pw-north'));
  await expectObject(north, web, { spec: { replicas: 0 } });
  const member = { apiVersion: API_VERSION, kind: 'MemberCluster', metadata: { name: 'north' } };
  await patch(fleet.hub, member, { metadata: { annotations: { size: '2' } } });
  await expectObject(north, web, { spec: { replicas: 2 } });
  for (const cluster of ['east', 'north', 'later']) expect(await find(north, source(cluster, ''))).toBeUndefined();

  await eventually(async () => expect(await run(namespace, 'diff')).toMatchObject({ code: 0, stdout: '' }));
  const [diff, rendered, why, ...records] = await Promise.all([
    run(namespace, 'diff -f -', stringifyJson(source('east', 'pw-next'))),
    run(namespace, 'render --cluster-name east'),
    run(namespace, 'why secret/login-east'),
    ...[WORKS, RESOURCE_SNAPSHOTS].map((kind) => fleet.hub.client.list(kind, { namespace })),
  ]);
  expect(diff.stdout.match(/^---.*/gm)).toEqual([`--- Secret ${namespace}/login on east, now`]);
  expect(why.stdout.replaceAll(/\s+/g, ' ')).toContain('Its data goes to east.');
  expect(JSON.stringify([diff, rendered, records])).not.toMatch(new RegExp(`pw-(east|north|next)|${btoa('pw-')}`));
});

test('a ClusterPlacement answers for the contents of its namespace', async () => {
  const namespace = await newNamespace(fleet.hub);
  const base = clusterPlacement('base', {
    resources: [{ kind: 'Namespace', name: namespace }],
    clusters: { names: ['east'] },
  });
  await apply(fleet.hub, configMap(namespace), base);
  await skein(fleet, 'rollout status clusterplacement/base');
  expect((await run(namespace, 'status cm/settings')).stdout).toMatch(/^east +clusterplacement\/base +Available/m);
  expect(documents((await run(namespace, 'render')).stdout).map(({ kind }) => kind)).toEqual([
    'ConfigMap',
    'Namespace',
  ]);
  await remove(fleet.hub, base);
  await expectGone(fleet.hub, base);
});

test('render divides a custom kind and follows its dependencies by an interpreter from a file', async () => {
  const namespace = await newNamespace(fleet.hub);
  const type = crd('example.com', 'Database');
  await apply(fleet.hub, type);
  const database = {
    apiVersion: 'example.com/v1',
    kind: 'Database',
    metadata: { namespace, name: 'orders' },
    spec: { shards: 3, passwordSecret: 'login' },
  };
  await resourceOf(fleet.hub, database);
  const replicas = { mode: 'Divide', weights: [{ clusters: { names: ['east'] }, weight: 2 }] };
  const input = [
    database,
    secret(namespace, 'hunter2'),
    placement(namespace, 'app', { resources: [{ kind: 'Database' }], replicas }),
  ]
    .map((object) => stringifyJson(object))
    .join('\n');
  const args = ['render', '-n', namespace, '--cluster-name', 'east', '-f', '-'];
  expect(documents(await skein(fleet, args, { input }))).toMatchObject([{ kind: 'Database', spec: { shards: 3 } }]);
  const taught = await skein(fleet, [...args, '-f', join(ROOT, 'examples/interpreters/rules.yaml')], { input });
  expect(documents(taught)).toMatchObject([{ kind: 'Secret' }, { kind: 'Database', spec: { shards: 2 } }]);
});
