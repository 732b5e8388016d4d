import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readContext, type KubeconfigOptions } from './kubeconfig.ts';

const folder = mkdtempSync(join(tmpdir(), 'skein-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));

function save(name: string, text: string): string {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const pointingAt = (server: string) =>
  `{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: '${server}'}}]}`;

const account = dirname(save('account/token', 'token'));
save('account/namespace', 'mine\n');
const HOME = join(save('home/.kube/config', pointingAt('home')), '../..');
const [listed, empty, absent] = [save('listed', pointingAt('listed')), save('empty', ''), join(folder, 'absent')];
const pod = { KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '443' };
const [plugin, server] = [{}, { inClusterFirst: true }];
const OWN = 'https://[fd00::1]:443';

test.each<[string, KubeconfigOptions, NodeJS.ProcessEnv, string, string]>([
  ['the home file outside a pod', server, { HOME }, 'home', 'default'],
  ['the home file in a pod, for the plugin', plugin, { HOME, ...pod }, 'home', 'mine'],
  ['the pod without a home file, for the plugin', plugin, { HOME: absent, ...pod }, OWN, 'mine'],
  ['the pod when KUBECONFIG is empty, for the plugin', plugin, { HOME, KUBECONFIG: empty, ...pod }, OWN, 'mine'],
  ['the pod before the home file, for a server', server, { HOME, ...pod, POD_NAMESPACE: 'set' }, OWN, 'set'],
  ['KUBECONFIG before the pod, for a server', server, { HOME, KUBECONFIG: listed, ...pod }, 'listed', 'mine'],
  ['the flag before KUBECONFIG', { kubeconfig: listed }, { HOME, KUBECONFIG: empty }, 'listed', 'default'],
])('takes %s', async (_, options, env, expected, namespace) => {
  expect(await readContext(options, env, account)).toMatchObject({ cluster: { server: expected }, namespace });
});

test.each<[KubeconfigOptions, NodeJS.ProcessEnv, string]>([
  [server, { KUBECONFIG: absent }, `no kubeconfig found at ${absent}`],
  [{ ...server, kubeconfig: empty }, {}, 'no usable context ""'],
  [{ context: 'b' }, { HOME }, 'no usable context "b" (it has: a)'],
  [{ kubeconfig: absent }, {}, `cannot read the kubeconfig ${absent}`],
  [{ kubeconfig: save('no-server', pointingAt('')) }, {}, 'context "a" has no server: check its cluster "a"'],
  [{ kubeconfig: save('text', 'hunter2') }, {}, 'it holds no clusters'],
])("does not fall back on the pod's own cluster (%#)", async (options, env, cause) => {
  await expect(readContext(options, { HOME, ...env, ...pod }, account)).rejects.toThrow(cause);
});
