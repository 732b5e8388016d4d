// The real programs, with no more rights than the charts give them.
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startProxy, stopStandIns } from '../connect/stand-ins.ts';
import {
  apply,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  find,
  helm,
  kubectl,
  memberCluster,
  patch,
  placement,
  read,
  remove,
  skein,
  useControlPlane,
} from '../support/index.ts';
import {
  expectAlertMetrics,
  expectRestrictedPods,
  expectRights,
  install,
  OPTIONAL_PARTS,
  prepareNamespace,
} from './charts.ts';
import { LocalPods, untilReady, type LocalPod } from './local-pods.ts';

const hub = useControlPlane({ name: 'hub' });
const member = useControlPlane({ name: 'member' });
const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

test('external mode installs the roles in that API server, and the hub runs there with its own role alone', async () => {
  // For this test the two swap parts: the chart is on one, and the other is the external API server.
  const [host, external] = [hub, member];
  await prepareNamespace(host, 'ops');
  await kubectl(host, `-n ops create secret generic admin --from-file=kubeconfig=${external.kubeconfig}`);
  await kubectl(
    host,
    `-n ops create secret generic plain --from-file=kubeconfig=${await external.kubeconfigFor('robot')}`,
  );
  const secrets = { kubeconfigSecret: 'plain', hubUser: 'robot' };
  const pods = new LocalPods(host, 'ops');

  await install(host, 'skein-hub', { controlPlane: { mode: 'external', external: secrets } }, 'ops');
  await expect(pods.run('Deployment', 'skein-hub')).rejects.toThrow('forbidden');

  await install(
    host,
    'skein-hub',
    { controlPlane: { mode: 'external', external: { ...secrets, adminKubeconfigSecret: 'admin' } } },
    'ops',
  );
  await expectRestrictedPods(host, 'ops', ['skein-hub']);
  const pod = await pods.run('Deployment', 'skein-hub');
  await untilReady(pod);
  expect(await kubectl(external, 'get clusterroles skein-viewer skein-editor -o name')).toContain('skein-editor');
  expect(await kubectl(host, 'get clusterroles -o name')).not.toContain('skein');
  // Stopping gives up the lease, which a later test needs.
  await pod.process.stop();
});

describe('a hub in host mode, and an agent', () => {
  const AGENT = 'system:serviceaccount:skein-agent:skein-agent';
  let hubPod: LocalPod;
  let agent: LocalPod;
  let join: object;

  async function runAgent(values: object): Promise<void> {
    await agent?.process.stop();
    await install(member, 'skein-agent', { ...join, ...values });
    agent = await new LocalPods(member, 'skein-agent').run('Deployment', 'skein-agent');
    await untilReady(agent);
  }

  beforeAll(async () => {
    await prepareNamespace(member, 'skein-agent');
    // Outside skein-system, so the chart has to make that namespace too.
    await prepareNamespace(hub, 'fleet');
    await install(hub, 'skein-hub', { ...OPTIONAL_PARTS, controlPlane: { mode: 'host' } }, 'fleet');
    hubPod = await new LocalPods(hub, 'fleet').run('Deployment', 'skein-hub');
    await untilReady(hubPod);
    join = { hub: { address: `127.0.0.1:${hubPod.port(8443)}` }, clusterName: 'east' };
    await runAgent({ ...OPTIONAL_PARTS, token: await skein(hub, 'token create -o token') });
  });

  afterAll(stopStandIns);

  test('have pods that meet the restricted standard', async () => {
    await expectRestrictedPods(hub, 'fleet', ['skein-hub']);
    await expectRestrictedPods(member, 'skein-agent', ['skein-agent']);
  });

  test('join, place any kind and bring its status back, with nothing forbidden', async () => {
    await expectCondition(hub, memberCluster('east'), 'Ready');
    for (const plane of [hub, member]) await apply(plane, crd('example.com', 'Note', { subresources: {} }));
    const metadata = { namespace: 'shop', name: 'wide' };
    const note = { apiVersion: 'example.com/v1', kind: 'Note', metadata, spec: {} };
    const role = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata,
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }],
    };
    await apply(hub, namespace('shop'), deployment('shop'), note, role, placement('shop'));
    await expectCondition(hub, placement('shop'), 'Synchronized');
    await expectObject(member, role);
    await patch(
      member,
      deployment('shop'),
      { status: { observedGeneration: 1, replicas: 1, readyReplicas: 1 } },
      'status',
    );
    await patch(member, note, { status: { phase: 'Read' } });
    await expectObject(hub, deployment('shop'), { status: { readyReplicas: 1 } });
    await expectObject(hub, note, { status: { phase: 'Read' } });
    await remove(hub, placement('shop'));
    await expectGone(hub, placement('shop'));
    expect(await find(member, deployment('shop'))).toBeUndefined();
    expect(hubPod.process.log() + agent.process.log()).not.toMatch(/forbidden/i);
  });

  test('export every metric that the example alerts read', async () => {
    await eventually(async () => {
      expectAlertMetrics('skein-hub', await hubPod.metrics());
      expectAlertMetrics('skein-agent', await agent.metrics());
    });
  });

  test("let the agent's editors restart it, but not take its identity", async () => {
    await kubectl(member, '-n skein-agent create rolebinding editor --role skein-agent-editor --user editor');
    await kubectl(member, '-n skein-agent create rolebinding viewer --role skein-agent-viewer --user viewer');
    await eventually(() =>
      expectRights(member.client, 'viewer', { 'get /pods/log skein-agent': true, 'delete /pods skein-agent': false }),
    );
    await expectRights(member.client, 'editor', {
      'delete /pods skein-agent': true,
      'get /secrets skein-agent': false,
      'patch apps/deployments skein-agent': false,
    });
  });

  test('a narrowed agent places what it may, and the hub shows the rest as forbidden', async () => {
    await apply(member, namespace('allowed'), namespace('other'));
    // A joined agent needs no token.
    await runAgent({ rbac: { namespaces: ['allowed'], kinds: [{ apiGroups: [''], resources: ['configmaps'] }] } });
    await eventually(() =>
      expectRights(member.client, AGENT, {
        'list /secrets allowed': false,
        'list /configmaps other': false,
        'create /namespaces': false,
      }),
    );
    await apply(hub, namespace('allowed'), configMap('allowed'), deployment('allowed'), placement('allowed'));
    await apply(hub, namespace('other'), configMap('other'), placement('other'));
    for (const [name, resource] of [
      ['allowed', 'deployments'],
      ['other', 'configmaps'],
    ] as const) {
      const message = expect.stringMatching(new RegExp(`${resource}.* is forbidden`));
      await expectCondition(hub, placement(name), 'Synchronized', { status: 'False', reason: 'Forbidden', message });
    }
    await expectObject(member, configMap('allowed'));
    await patch(member, configMap('allowed'), { data: { colour: 'red' } });
    await expectObject(member, configMap('allowed'), { data: { colour: 'blue' } });
  });

  test('uninstalling keeps workloads and identity: a new release goes on, here through a proxy', async () => {
    const { metadata } = await read(member, configMap('allowed'));
    await agent.process.stop();
    await helm(member, 'uninstall skein-agent -n skein-agent');
    const { url, caPem, tunnels } = await startProxy('https');
    const address = `127.0.0.1:${hubPod.port(8443)}`;
    await runAgent({
      hub: { address },
      existingTokenSecret: 'long-deleted',
      proxy: { url, certificateAuthority: caPem },
    });
    await expectObject(member, deployment('allowed'));
    await patch(hub, configMap('allowed'), { data: { colour: 'green' } });
    await expectObject(member, configMap('allowed'), { metadata: { uid: metadata.uid }, data: { colour: 'green' } });
    expect(tunnels).toContain(address);
    await agent.process.stop();
  });

  test('the external hub joins as a region, and may then write any role that its parent places', async () => {
    const external = { kubeconfigSecret: 'plain', hubUser: 'robot', adminKubeconfigSecret: 'admin' };
    const token = (await skein(hub, 'token create --cluster-name eu -o token')).trim();
    const parent = { address: `127.0.0.1:${hubPod.port(8443)}`, clusterName: 'eu', token, podAccess: 'logs' };
    await install(hub, 'skein-hub', { controlPlane: { mode: 'external', external }, parent }, 'ops');
    const region = await new LocalPods(hub, 'ops').run('Deployment', 'skein-hub');
    const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
    const metadata = { namespace: 'tiered', name: 'wide' };
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata, rules };
    const app = placement('tiered', 'app', { clusters: { names: ['eu'] } });
    await apply(hub, namespace('tiered'), role, app);
    await expectObject(hub, memberCluster('eu'), { status: { leaves: { total: 0 } } });
    await expectObject(member, role, { rules });
    const message = expect.stringContaining('no Placement of the region selects it');
    await expectCondition(hub, app, 'Synchronized', { message });
    await region.process.dispose();
  });
});
