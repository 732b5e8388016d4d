import { describe, expect, test } from '@jest/globals';
import { VERSION } from '@skein/common';
import { parseAllDocuments } from 'yaml';
import { helm } from '../support/index.ts';
import type { Chart } from './charts.ts';

const JOIN = 'hub.address=hub.example.com:8443,clusterName=east,token=t';
const PROMETHEUS =
  'prometheus.url=https://prometheus.example.com,prometheus.token=secret,prometheus.certificateAuthority=pem';
const PARENT = 'parent.address=top.example.com:8443,parent.clusterName=eu,parent.token=t';
const OPTIONAL = 'networkPolicy.enabled=true,serviceMonitor.enabled=true';

const template = (chart: Chart, set: string, release: string = chart) =>
  helm.try(undefined, ['template', release, `deploy/charts/${chart}`, ...(set ? ['--set', set] : [])]);

async function render(chart: Chart, set: string, release?: string): Promise<any[]> {
  const { stdout, stderr } = await template(chart, set, release);
  expect(stderr).toBe('');
  return parseAllDocuments(stdout)
    .map((document) => document.toJS())
    .filter(Boolean);
}

const named = (objects: any[], kind: string, name: string) =>
  objects.find((each) => each.kind === kind && each.metadata.name === name);

test.each<[Chart, string]>([
  ['skein-hub', 'replicas=2'],
  ['skein-hub', `controlPlane.etcd.members=3,${PARENT},${OPTIONAL}`],
  ['skein-hub', `controlPlane.mode=host,${OPTIONAL}`],
  ['skein-hub', 'controlPlane.mode=external,controlPlane.external.kubeconfigSecret=hub'],
  ['skein-hub', `apiProxy.enabled=true,apiProxy.advertise=hub.example.com:443,${OPTIONAL}`],
  ['skein-agent', JOIN],
  ['skein-agent', `${JOIN},rbac.namespaces={shop},proxy.url=http://proxy.example.com:3128,${PROMETHEUS},${OPTIONAL}`],
])('%s passes strict lint with %s', async (chart, set) => {
  expect(await helm(undefined, ['lint', '--strict', `deploy/charts/${chart}`, '--set', set])).toContain(
    '0 chart(s) failed',
  );
});

describe('values that cannot work are refused, naming the cause', () => {
  test.each<[Chart, string, string]>([
    ['skein-hub', 'replica=3', 'replica'],
    ['skein-hub', 'advertise=https://hub.example.com', 'advertise'],
    ['skein-hub', 'history.bytes=64MB', 'bytes'],
    ['skein-hub', 'recordWorks=some', 'recordWorks'],
    ['skein-hub', 'tenants.rules=quotas', 'rules'],
    ['skein-hub', 'controlPlane.etcd.members=2', 'members'],
    ['skein-hub', 'controlPlane.mode=external', 'needs controlPlane.external.kubeconfigSecret'],
    ['skein-hub', 'controlPlane.external.kubeconfigSecret=hub', 'set it to external'],
    ['skein-hub', 'controlPlane.mode=host,controlPlane.etcd.members=3', 'for dedicated mode'],
    ['skein-hub', 'controlPlane.apiServer.oidc.clientID=skein', 'both issuerURL and clientID'],
    ['skein-hub', 'service.nodePort=30443', 'NodePort or LoadBalancer'],
    ['skein-hub', 'service.loadBalancerSourceRanges={192.0.2.0/24}', 'must be LoadBalancer'],
    ['skein-hub', 'networkPolicy.agentsFrom[0].ipBlock.cidr=192.0.2.0/24', 'set networkPolicy.enabled'],
    ['skein-hub', 'apiProxy.advertise=hub.example.com:443', 'set apiProxy.enabled'],
    ['skein-hub', 'parent.address=top:1', 'both address and clusterName'],
    ['skein-hub', `${PARENT},controlPlane.mode=host`, 'runs no workloads'],
    ['skein-agent', `${JOIN},podAccess=all`, 'podAccess'],
    ['skein-agent', `${JOIN},prometheus.token=secret`, 'set prometheus.url'],
    ['skein-agent', 'clusterName=east,token=t', 'hub.address is required'],
    ['skein-agent', 'hub.address=hub:1,token=t', 'clusterName is required'],
    ['skein-agent', 'hub.address=hub:1,clusterName=east', 'token or existingTokenSecret is required'],
    ['skein-agent', `${JOIN},clusterName=East`, 'clusterName'],
    ['skein-agent', `${JOIN},existingTokenSecret=join`, 'not both'],
    ['skein-agent', `${JOIN},proxy.url=http://proxy,proxy.existingSecret=proxy`, 'not both'],
    ['skein-agent', `${JOIN},rbac.kinds[0].kind=Deployment`, 'kinds'],
  ])('%s with %s', async (chart, set, cause) => {
    expect(await template(chart, set)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  });
});

test('the hub chart renders no key, and the same every time', async () => {
  const [first, second] = await Promise.all([render('skein-hub', ''), render('skein-hub', '')]);
  expect(second).toEqual(first);
  expect(first.filter(({ kind }) => kind === 'Secret')).toEqual([]);
});

test.each<[Chart, string]>([
  ['skein-hub', ''],
  ['skein-agent', `${JOIN},`],
])('%s runs the image of this version, and gives the settings for pods to each', async (chart, base) => {
  const set = `${base}nodeSelector.pool=ops,tolerations[0].operator=Exists,priorityClassName=high,imagePullSecrets[0].name=pull,podLabels.team=ops,podAnnotations.note=yes,podSecurityContext.runAsUser=null`;
  const objects = await render(chart, set);
  expect(named(objects, 'Deployment', chart).spec.template.spec.containers[0].image).toBe(`skein:${VERSION}`);
  for (const { spec } of objects.filter(({ kind }) => ['Deployment', 'StatefulSet'].includes(kind))) {
    expect(spec.template).toMatchObject({
      metadata: { labels: { team: 'ops' }, annotations: { note: 'yes' } },
      spec: {
        nodeSelector: { pool: 'ops' },
        tolerations: [{ operator: 'Exists' }],
        priorityClassName: 'high',
        imagePullSecrets: [{ name: 'pull' }],
      },
    });
    expect(spec.template.spec.securityContext).not.toHaveProperty('runAsUser');
  }
});

test('the hub gets its limits on history as flags, and its own defaults where the values lack them', async () => {
  const flags = async (set: string) =>
    named(await render('skein-hub', set), 'Deployment', 'skein-hub').spec.template.spec.containers[0].args.filter(
      (flag: string) => flag.startsWith('--history'),
    );
  expect(await flags('history.bytes=1Gi')).toEqual(['--history-bytes=1Gi', '--history-bytes-per-placement=32Mi']);
  expect(await flags('history=null')).toEqual([]);
});

test('the hub gets the mode of recording Works only if one is set', async () => {
  const flags = async (set: string) =>
    named(await render('skein-hub', set), 'Deployment', 'skein-hub').spec.template.spec.containers[0].args;
  expect(await flags('recordWorks=failing')).toContain('--record-works=failing');
  expect((await flags('recordWorks=null')).join()).not.toContain('--record-works');
});

test('a region gets its parent as flags, its token as a file, and all rights on its API server', async () => {
  const objects = await render('skein-hub', PARENT);
  const { containers, volumes } = named(objects, 'Deployment', 'skein-hub').spec.template.spec;
  expect(containers[0].args).toEqual(
    expect.arrayContaining(['--parent=top.example.com:8443', '--parent-cluster-name=eu']),
  );
  expect(containers[0].volumeMounts).toContainEqual({ name: 'parent', mountPath: '/etc/skein/parent', readOnly: true });
  expect(named(objects, 'Secret', volumes[0].secret.secretName).data).toEqual({ token: btoa('t') });
  const [role] = JSON.parse(named(objects, 'ConfigMap', 'skein-hub-roles').data['roles.json']);
  expect(role.rules).toContainEqual({ apiGroups: ['*'], resources: ['*'], verbs: ['*'] });
});

test('an API server with authorization flags of its own goes without the authorizer, which they would contradict', async () => {
  const objects = await render('skein-hub', 'controlPlane.apiServer.extraArgs={--authorization-mode=Node}');
  const { containers } = named(objects, 'Deployment', 'skein-hub-api-server').spec.template.spec;
  expect(containers).toHaveLength(1);
  expect(containers[0].args.join()).not.toContain('--authorization-config');
});

test('any release name gives Services and etcd legal names', async () => {
  for (const { kind, metadata } of await render('skein-hub', '', `1.${'x'.repeat(51)}`)) {
    expect(metadata.name).toMatch(kind === 'StatefulSet' ? /^[a-z][-a-z0-9]{0,51}$/ : /^[a-z][-a-z0-9]{0,62}$/);
  }
});

test('narrowed network policies still let the parts of the hub reach each other', async () => {
  const peer = '[0].ipBlock.cidr=192.0.2.0/24';
  const objects = await render(
    'skein-hub',
    `networkPolicy.enabled=true,networkPolicy.agentsFrom${peer},networkPolicy.apiServerFrom${peer}`,
  );
  const admitted = (name: string, port: string) =>
    named(objects, 'NetworkPolicy', name)
      .spec.ingress.find((rule: any) => rule.ports[0].port === port)
      .from.map(
        ({ ipBlock, podSelector }: any) => ipBlock?.cidr ?? podSelector.matchLabels['app.kubernetes.io/component'],
      );
  expect(admitted('skein-hub', 'grpc')).toEqual(['192.0.2.0/24', 'hub']);
  expect(admitted('skein-hub-api-server', 'https')).toEqual(['192.0.2.0/24', 'hub', 'controllers']);
  expect(admitted('skein-hub-etcd', 'client')).toEqual(['api-server']);
});

test('only parts with several pods get a disruption budget, so that none blocks a drain', async () => {
  const budgets = async (set: string) =>
    (await render('skein-hub', set))
      .filter(({ kind }) => kind === 'PodDisruptionBudget')
      .map(({ metadata }) => metadata.name);
  expect(await budgets('')).toEqual(['skein-hub']);
  expect(await budgets('replicas=1,controlPlane.etcd.members=3')).toEqual(['skein-hub-etcd']);
});

test('the hub may impersonate only when its proxy takes certificates', async () => {
  const impersonates = async (set: string) => (await template('skein-hub', set)).stdout.includes('impersonate');
  const values = ['', 'apiProxy.enabled=true', 'apiProxy.enabled=true,apiProxy.clientCertificates=false'];
  expect(await Promise.all(values.map(impersonates))).toEqual([false, true, false]);
});

test.each([
  ['none', []],
  ['logs', ['pods/log']],
  ['exec', ['pods/log', 'pods/exec', 'pods/attach', 'pods/portforward']],
])('with podAccess %s, a narrowed agent may use %j', async (level, subresources) => {
  const narrow = 'rbac.kinds[0].apiGroups={apps},rbac.kinds[0].resources={deployments}';
  const objects = await render('skein-agent', `${JOIN},${narrow},podAccess=${level}`);
  const { rules } = objects.find(({ kind }) => kind === 'ClusterRole');
  const resources: string[] = rules.flatMap((rule: any) => rule.resources);
  expect(resources.filter((each) => each.startsWith('pods/'))).toEqual(subresources);
});

test.each([
  ['rbac.kinds[0].apiGroups={apps},rbac.kinds[0].resources={deployments}', true],
  ['rbac.namespaces={shop}', false],
  ['rbac.namespaces={shop},rbac.capacity=true', true],
])('with %s, it is %s that the agent may watch what an estimate of room needs', async (narrow, may) => {
  const { rules } = (await render('skein-agent', `${JOIN},${narrow}`)).find(({ kind }) => kind === 'ClusterRole');
  const watched = rules.flatMap(({ verbs, resources }: any) => (verbs.includes('watch') ? resources : []));
  const needed = ['pods', 'resourcequotas', 'limitranges', 'runtimeclasses'];
  expect(needed.filter((each) => watched.includes(each))).toEqual(may ? needed : []);
});
