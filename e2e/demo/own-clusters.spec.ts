// The programs as a user runs them: API servers set up by hand, the launchers in bin/, and only the documented flags.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { binaryPath, ManagedProcess, startLoopbackEgress, withLoopbackOnly } from '@skein/sandbox';
import {
  applyYaml,
  deployment,
  eventually,
  kubectl,
  placement,
  reservePort,
  ROOT,
  scratchDirectory,
  skein,
} from '../support/index.ts';

const folder = scratchDirectory('own-clusters');
const egress = await startLoopbackEgress();
const address = async () => `127.0.0.1:${await reservePort()}`;

function save(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function start(name: string, command: string, args: string[]): Promise<ManagedProcess> {
  const env = withLoopbackOnly(egress.env);
  const started = new ManagedProcess({ name, command, args, env, logFile: join(folder, `${name}.log`) });
  await started.start();
  return started;
}

async function startEtcd(): Promise<string> {
  const [url, peerUrl] = [`http://${await address()}`, `http://${await address()}`];
  const urls = [`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`, `--listen-peer-urls=${peerUrl}`];
  await start('etcd', binaryPath('etcd'), [`--data-dir=${folder}/etcd`, ...urls]);
  return url;
}

/** Unlike the sandbox's: default admission and flow control, an RSA certificate of its own making, and a bearer token. */
async function startApiServer(name: string, etcd: string): Promise<string> {
  const [port, token] = [await reservePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = save(`${name}.key`, privateKey.export({ type: 'pkcs1', format: 'pem' }).toString());
  const server = await start(name, binaryPath('kube-apiserver'), [
    `--etcd-servers=${etcd}`,
    `--etcd-prefix=/${name}`,
    `--cert-dir=${folder}/${name}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    ...egress.args,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    '--service-account-issuer=own',
    '--authorization-mode=RBAC',
    `--token-auth-file=${save(`${name}.csv`, `${token},me,1,system:masters`)}`,
  ]);
  const config = {
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [
      { name, cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': `${name}/apiserver.crt` } },
    ],
    users: [{ name, user: { token } }],
  };
  const kubeconfig = save(`${name}.json`, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
  await server.waitFor(name, () => kubectl(kubeconfig, 'get --raw /readyz'));
  return kubeconfig;
}

test('a hub and an agent run against API servers that the sandbox did not start', async () => {
  const etcd = await startEtcd();
  const [hub, member] = await Promise.all([startApiServer('hub', etcd), startApiServer('member', etcd)]);
  const [grpc, hubHttp, agentHttp] = [await address(), await address(), await address()];
  const launch = (name: string, flags: Record<string, string>) =>
    start(name, process.execPath, [join(ROOT, `bin/${name}.js`), ...Object.entries(flags).flat()]);
  const expectOk = (url: string) => eventually(async () => expect((await fetch(`http://${url}`)).status).toBe(200));

  const hubProcess = await launch('skein-hub', {
    '--kubeconfig': hub,
    '--grpc-listen': grpc,
    '--http-listen': hubHttp,
    '--advertise': grpc,
  });
  await expectOk(`${hubHttp}/readyz`);
  const agentProcess = await launch('skein-agent', {
    '--kubeconfig': member,
    '--hub': grpc,
    '--token-file': save('token', await skein(hub, 'token create --cluster-name own -o token')),
    '--cluster-name': 'own',
    '--http-listen': agentHttp,
  });
  for (const server of [hubHttp, agentHttp]) {
    for (const path of ['healthz', 'readyz', 'metrics']) await expectOk(`${server}/${path}`);
  }

  await kubectl(hub, 'create namespace shop');
  await applyYaml(hub, [deployment('shop'), placement('shop')]);
  await eventually(() => kubectl(member, '-n shop get deploy web'));
  const conditions = [{ type: 'Available', status: 'True' }];
  const status = {
    observedGeneration: 1,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: 1,
    availableReplicas: 1,
    conditions,
  };
  await kubectl(member, [
    ...'-n shop patch deploy web --subresource status --type merge -p'.split(' '),
    JSON.stringify({ status }),
  ]);
  await kubectl(hub, '-n shop rollout status deploy/web --timeout 60s');
  await kubectl(hub, '-n shop wait placement/app --for condition=Ready --timeout 60s');

  await kubectl(hub, '-n shop delete placement app --timeout 60s');
  expect(await kubectl(member, '-n shop get deploy -o name')).toBe('');
  expect([await agentProcess.stop(), await hubProcess.stop()]).toEqual([0, 0]);
}, 240_000);
