import { sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connect } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { KubeClient } from '@skein/kube';
import { parse } from 'yaml';
import {
  apply,
  eventually,
  expectGone,
  find,
  helm,
  kubectl,
  patch,
  read,
  remove,
  scratchDirectory,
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
import { LocalPods, tokenKubeconfig, untilReady, type LocalPod } from './local-pods.ts';
import { binding, namespaceNamed, role } from '../tenants/teams.ts';
import { startOidcProvider } from './oidc-provider.ts';

const host = useControlPlane({ name: 'host' });
const files = scratchDirectory('dedicated');
const provider = await startOidcProvider('skein');
const secret = (name: string, namespace = 'skein-system') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name },
});
const values = (apiServer: object = {}, rest: object = {}) => ({
  ...OPTIONAL_PARTS,
  controlPlane: { apiServer: { oidc: provider.values, ...apiServer }, ...rest },
});

let pods: LocalPods;
let keeper: LocalPod;
let etcd: LocalPod;
let apiServer: LocalPod;
let hubPod: LocalPod;
let server: string;
let hub: { kubeconfig: string; client: KubeClient };

async function kubeconfig(name: string, flags = ''): Promise<string> {
  await skein(host, `kubeconfig --server ${server} --output-file ${join(files, name)} ${flags}`);
  return join(files, name);
}

const whoAmI = async (path: string) => JSON.parse(await kubectl(path, 'auth whoami -o json')).status.userInfo;

async function restartKeeper(...args: string[]): Promise<void> {
  await keeper.process.dispose();
  keeper = await pods.run('Deployment', 'skein-hub-certificates', args);
}

/** The certificate that a port presents. It is only looked at, so it is not verified. */
async function presented(port: number): Promise<X509Certificate> {
  const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false }).on('error', () => {});
  await once(socket, 'secureConnect');
  const certificate = socket.getPeerX509Certificate()!;
  socket.destroy();
  return certificate;
}

beforeAll(async () => {
  await prepareNamespace(host, 'skein-system');
  await install(host, 'skein-hub', values());
  pods = new LocalPods(host, 'skein-system');
  keeper = await pods.run('Deployment', 'skein-hub-certificates');
  etcd = await pods.run('StatefulSet', 'skein-hub-etcd');
  apiServer = await pods.run('Deployment', 'skein-hub-api-server');
  server = `https://127.0.0.1:${apiServer.port(6443)}`;
  await pods.run('Deployment', 'skein-hub-controllers');
  hubPod = await pods.run('Deployment', 'skein-hub');
  await untilReady(hubPod);
  const path = await kubeconfig('admin');
  hub = { kubeconfig: path, client: await KubeClient.connect({ kubeconfig: path, fieldManager: 'test' }) };

  // The namespace controller waits some seconds before it acts, so this starts early.
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'brief' } };
  await apply(hub, namespace);
  await kubectl(hub, '-n brief create secret generic marker --from-literal=key=hidden-marker');
  await kubectl(hub, '-n brief create configmap marker --from-literal=key=plain-marker');
  await remove(hub, namespace);
}, 240_000);

afterAll(() => {
  provider.stop();
  hub?.client.close();
});

test('every pod meets the restricted standard', async () => {
  const parts = ['', '-api-server', '-certificates', '-controllers', '-etcd'];
  await expectRestrictedPods(
    host,
    'skein-system',
    parts.map((part) => `skein-hub${part}`),
  );
});

describe('kubectl skein kubeconfig', () => {
  test('makes you an administrator under your own name, in a private file that it never overwrites', async () => {
    expect(await whoAmI(hub.kubeconfig)).toMatchObject({
      username: 'admin',
      groups: ['skein:admins', 'system:authenticated'],
    });
    expect(await skein(hub, 'token create -o token')).toMatch(/\S{20}/);
    expect(statSync(hub.kubeconfig).mode & 0o777).toBe(0o600);
    await expect(kubeconfig('admin')).rejects.toThrow('exists');
  });

  test('gives a named person only the rights bound to them, for the time asked', async () => {
    const alice = await kubeconfig('alice', '--user alice --group shop-team --ttl 2h');
    expect(await whoAmI(alice)).toMatchObject({ username: 'alice', groups: ['shop-team', 'system:authenticated'] });
    await expect(kubectl(alice, 'get placements')).rejects.toThrow('Forbidden');
    const certificate = new X509Certificate(
      atob(parse(readFileSync(alice, 'utf8')).users[0].user['client-certificate-data']),
    );
    expect(Math.round((certificate.validToDate.getTime() - Date.now()) / 3_600_000)).toBe(2);
  });

  test('keeps a name exactly as it was written', async () => {
    const odd = await kubeconfig('odd', '--user CORP\\zoë"x" --group #ops');
    expect(await whoAmI(odd)).toMatchObject({ username: 'CORP\\zoë"x"', groups: ['#ops', 'system:authenticated'] });
  });

  test('signs a service account in, from the hosting cluster or from the hub', async () => {
    const flags = '--service-account default/deployer';
    await expect(kubeconfig('deployer', flags)).rejects.toThrow('create serviceaccount deployer');
    await kubectl(hub, 'create serviceaccount deployer');
    await skein(hub, `kubeconfig ${flags} --output-file ${join(files, 'from-hub')}`);
    for (const path of [await kubeconfig('deployer', flags), join(files, 'from-hub')]) {
      expect((await whoAmI(path)).username).toBe('system:serviceaccount:default:deployer');
    }
  });

  test("names the port-forward until there is a load balancer, and then uses that one's address", async () => {
    expect((await skein.try(host, 'kubeconfig')).stderr).toContain(
      'port-forward service/skein-hub-api-server 7443:443',
    );
    const service = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { namespace: 'skein-system', name: 'skein-hub-api-server' },
    };
    await install(host, 'skein-hub', values({ service: { type: 'LoadBalancer' } }));
    await patch(host, service, { status: { loadBalancer: { ingress: [{ hostname: 'lb.example.com' }] } } }, 'status');
    expect(parse(await skein(host, 'kubeconfig')).clusters[0].cluster).toMatchObject({
      server: 'https://lb.example.com:443',
      'tls-server-name': 'skein-api-server',
    });
  });

  test('says where to point it when there is no hub', async () => {
    await expect(skein(host, 'kubeconfig -n default')).rejects.toThrow('Point --context at the cluster');
  });
});

describe('the API server', () => {
  test("takes the OIDC provider's tokens", async () => {
    const caPem = atob((await read(host, secret('skein-hub-keys')))['data']['ca.crt']);
    const token = provider.token({ email: 'bo@example.com', groups: ['system:masters'] });
    writeFileSync(join(files, 'oidc'), tokenKubeconfig(server, caPem, token));
    expect(await eventually(() => whoAmI(join(files, 'oidc')))).toMatchObject({
      username: 'oidc:bo@example.com',
      groups: ['oidc:system:masters', 'system:authenticated'],
    });
  });

  test("adds Skein's kinds to view and edit, but nothing that commands the fleet", async () => {
    await kubectl(hub, 'create clusterrolebinding viewer --clusterrole view --user viewer');
    await kubectl(hub, 'create clusterrolebinding editor --clusterrole edit --user editor');
    await eventually(() =>
      expectRights(hub.client, 'viewer', {
        'list skein.dev/works shop': true,
        'create skein.dev/placements shop': false,
      }),
    );
    await eventually(() =>
      expectRights(hub.client, 'editor', {
        'create skein.dev/placements shop': true,
        'update skein.dev/works shop': false,
        'create skein.dev/clusterplacements': false,
        'patch skein.dev/memberclusters': false,
      }),
    );
  });

  test("neither changes nor refuses objects by the hub's own classes, quotas and webhooks", async () => {
    const inDefault = { namespace: 'default', name: 'for-members' };
    const everything = {
      apiGroups: [''],
      apiVersions: ['v1'],
      operations: ['CREATE'],
      resources: ['pods', 'persistentvolumeclaims'],
    };
    const webhook = {
      name: 'absent.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      rules: [everything],
      clientConfig: { url: 'https://127.0.0.1:1' },
    };
    const isDefault = { 'storageclass.kubernetes.io/is-default-class': 'true' };
    const container = { name: 'app', image: 'example.com/app:1', securityContext: { privileged: true } };
    const pod = {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: inDefault,
      spec: {
        containers: [container],
        serviceAccountName: 'absent',
        priorityClassName: 'absent',
        runtimeClassName: 'absent',
      },
    };
    const claim = {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: inDefault,
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    };
    const objects = [
      {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: 'default', labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      },
      {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
        metadata: { name: 'absent' },
        webhooks: [webhook],
      },
      {
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: 'fast', annotations: isDefault },
        provisioner: 'example.com/fast',
      },
      { apiVersion: 'v1', kind: 'ResourceQuota', metadata: inDefault, spec: { hard: { pods: '0' } } },
      {
        apiVersion: 'v1',
        kind: 'LimitRange',
        metadata: inDefault,
        spec: { limits: [{ type: 'Container', default: { cpu: '1' } }] },
      },
      pod,
      claim,
    ];
    await apply(hub, ...objects);
    const { spec } = await read(hub, pod);
    expect([spec.tolerations, spec.volumes, spec.containers[0].resources]).toEqual([undefined, undefined, {}]);
    const stored = await read(hub, claim);
    expect([stored['spec'].storageClassName, stored.metadata.finalizers]).toEqual([undefined, undefined]);
  });

  test('stores Secrets encrypted, and has the controller that empties a deleted namespace', async () => {
    const logs = globSync(join(dirname(etcd.process.logFile), 'data/data/member/wal/*.wal')).map((path) =>
      readFileSync(path),
    );
    expect(['plain-marker', 'hidden-marker'].map((text) => logs.some((log) => log.includes(text)))).toEqual([
      true,
      false,
    ]);
    await expectGone(hub, secret('marker', 'brief'));
  });
});

describe("an operator's RBAC, which is there to be placed", () => {
  const namespace = 'operator';
  const account = { kind: 'ServiceAccount', namespace, name: 'operator' };
  const user = `system:serviceaccount:${namespace}:operator`;
  const READ = 'get secrets -n skein-system';
  const DENIED = 'this account is for members';
  let editor: string;

  const withToken = async (token: string) => {
    const path = join(files, `token-${token.slice(-8)}`);
    writeFileSync(
      path,
      tokenKubeconfig(server, atob((await read(host, secret('skein-hub-keys')))['data']['ca.crt']), token),
    );
    return path;
  };
  const tokenOf = async (name: string) =>
    withToken((await kubectl(editor, `-n ${namespace} create token ${name}`)).trim());
  const checked = async () =>
    JSON.parse((await skein.try(hub, 'check -o json')).stdout).checks.find(({ check }: any) => check === 'hub-secrets');

  beforeAll(async () => {
    const rules = [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list'] }];
    await apply(
      hub,
      namespaceNamed(namespace),
      ...['operator', 'ci'].map((name) => ({
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { namespace, name },
      })),
      { ...role(namespace, 'operator', rules), kind: 'ClusterRole', metadata: { name: 'operator' } },
      binding(undefined, 'operator', 'ClusterRole/operator', account),
      binding(namespace, 'ci', 'ClusterRole/view', { ...account, name: 'ci' }),
      binding(namespace, 'team', 'ClusterRole/edit', { kind: 'User', name: 'eve' }),
    );
    editor = await kubeconfig('eve', '--user eve');
  });

  test('gives nothing to whoever may edit its namespace, by a token request or by impersonation', async () => {
    const requested = await eventually(() => tokenOf('operator'));
    await expect(kubectl(requested, 'get --raw /api/v1/namespaces/skein-system/secrets')).rejects.toThrow(DENIED);
    await expect(kubectl(editor, `--as ${user} get --raw /api/v1/namespaces/skein-system/secrets`)).rejects.toThrow(
      DENIED,
    );
    await expect(kubectl(editor, `annotate namespace ${namespace} skein.dev/hub-accounts=operator`)).rejects.toThrow(
      'Forbidden',
    );
    expect(await checked()).toMatchObject({ message: expect.not.stringContaining('operator/operator') });
  });

  test('nor by a token Secret, even if a controller were to fill it in', async () => {
    const { uid } = (
      await read(hub, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'operator' } })
    ).metadata;
    const claims = {
      namespace,
      'secret.name': 'token',
      'service-account.name': 'operator',
      'service-account.uid': uid,
    };
    const named = Object.entries(claims).map(([claim, value]) => [`kubernetes.io/serviceaccount/${claim}`, value]);
    const signed = [{ alg: 'ES256' }, { iss: 'kubernetes/serviceaccount', sub: user, ...Object.fromEntries(named) }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const key = atob((await read(host, secret('skein-hub-keys')))['data']['service-account.key']);
    const token = `${signed}.${sign('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url')}`;
    const metadata = { namespace, name: 'token', annotations: { 'kubernetes.io/service-account.name': 'operator' } };
    const stored = { ...secret('token'), metadata, type: 'kubernetes.io/service-account-token', stringData: { token } };
    await kubectl(editor, 'create -f -', { input: JSON.stringify(stored) });
    const path = await withToken(token);
    await eventually(() =>
      expect(kubectl(path, 'get --raw /api/v1/namespaces/skein-system/secrets')).rejects.toThrow(DENIED),
    );
  });

  test('while an account that an administrator lists has its roles, and no more', async () => {
    await kubectl(hub, `annotate namespace ${namespace} skein.dev/hub-accounts=ci`);
    const ci = await tokenOf('ci');
    await eventually(async () =>
      expect(await kubectl(ci, `-n ${namespace} get serviceaccounts`)).toContain('operator'),
    );
    await expect(kubectl(ci, READ)).rejects.toThrow(/cannot list resource "secrets".*"skein-system"\n/);
    await expect(kubectl(await tokenOf('operator'), 'get --raw /api/v1/secrets')).rejects.toThrow(DENIED);
  });

  test('and counts as before on a hub without the rule, which check then says', async () => {
    await hubPod.process.stop();
    hubPod = await pods.run('Deployment', 'skein-hub', ['--tenant-rules=none']);
    await untilReady(hubPod);
    const requested = await tokenOf('operator');
    expect(await eventually(() => kubectl(requested, READ))).toContain('skein-hub-identity');
    await eventually(async () =>
      expect(await checked()).toMatchObject({
        result: 'warn',
        message: expect.stringContaining('ServiceAccount operator/operator'),
      }),
    );
  });

  test('is denied while the authorizer is down, and people are not', async () => {
    await apiServer.sidecars[0]!.kill();
    await expect(kubectl(await tokenOf('operator'), 'get --raw /api/v1/namespaces/default/secrets')).rejects.toThrow(
      'InternalError',
    );
    expect(await kubectl(hub, READ)).toContain('skein-hub-identity');
  });
});

describe('keys and certificates', () => {
  test('an upgrade keeps the keys, and the running API server and etcd take up new certificates', async () => {
    const keys = await read(host, secret('skein-hub-keys'));
    const before = await presented(etcd.port(2379));
    await install(
      host,
      'skein-hub',
      values({ address: 'hub.example.com:443', extraSANs: ['192.0.2.7'] }, { certificates: { lifetime: '30d' } }),
    );
    await restartKeeper();
    await untilReady(keeper);
    await Promise.all([apiServer.syncVolumes(), etcd.syncVolumes()]);
    await eventually(async () => {
      expect((await presented(apiServer.port(6443))).subjectAltName).toContain('hub.example.com');
    });
    expect((await presented(apiServer.port(6443))).checkIP('192.0.2.7')).toBeDefined();
    await eventually(async () => expect((await presented(etcd.port(2379))).serialNumber).not.toBe(before.serialNumber));
    expect(await read(host, secret('skein-hub-keys'))).toEqual(keys);
    expect(await kubectl(hub, 'get secrets -n skein-system')).toContain('skein-hub-identity');
    expect(parse(await skein(host, 'kubeconfig')).clusters[0].cluster.server).toBe('https://hub.example.com:443');
    expectAlertMetrics('skein-control-plane', await keeper.metrics());
  });

  test('certificates renew as time passes', async () => {
    await restartKeeper('--lifetime=2s');
    const seen = new Set<string>();
    await eventually(
      async () => seen.add((await read(host, secret('skein-hub-hub-client')))['data']['tls.crt']).size >= 3,
    );
    expect(keeper.process.log()).not.toContain('"error"');
  });

  test("neither Helm nor the keeper lets etcd's size change", async () => {
    await expect(install(host, 'skein-hub', values({}, { etcd: { members: 3 } }))).rejects.toThrow(
      'members must stay 1',
    );
    await restartKeeper('--etcd-members=3');
    await eventually(() => expect(keeper.process.log()).toContain('cannot become 3'));
    expect(await find(host, secret('skein-hub-etcd-of-3'))).toBeUndefined();
  });

  test('lost keys are not replaced with ones that cannot read the data', async () => {
    const { metadata, ...copy } = await read(host, secret('skein-hub-keys'));
    await remove(host, secret(metadata.name));
    await restartKeeper();
    await eventually(() => expect(keeper.process.log()).toContain('restore it from your copy'));
    expect(await find(host, secret(metadata.name))).toBeUndefined();
    await apply(host, { ...copy, ...secret(metadata.name) });
    await untilReady(keeper);
  });

  test('uninstalling keeps the keys', async () => {
    const keys = await read(host, secret('skein-hub-keys'));
    await helm(host, 'uninstall skein-hub -n skein-system');
    expect(await read(host, secret('skein-hub-keys'))).toEqual(keys);
  });
});
