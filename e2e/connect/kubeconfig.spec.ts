// Skein's client beside the real kubectl: with the same kubeconfig and environment, both must be the same user.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { KubeClient } from '@skein/kube';
import { stringify } from 'yaml';
import {
  eventually,
  kubectl,
  PROGRAMS,
  reservePort,
  scratchDirectory,
  skein,
  startCommand,
  useControlPlane,
} from '../support/index.ts';
import { startProxy, startSilentProxy, startTlsFront, stopStandIns } from './stand-ins.ts';

const plane = useControlPlane();
const REVIEWS = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
const ACCOUNT = 'system:serviceaccount:default:robot';
const NO_PROXIES = { HTTPS_PROXY: '', https_proxy: '', NO_PROXY: '', no_proxy: '' };
const environment = process.env;
const clients: KubeClient[] = [];
let folder: string;
let token: string;
let admin: object;

beforeAll(async () => {
  await kubectl(plane, 'create serviceaccount robot');
  await kubectl(plane, 'create clusterrolebinding robot --clusterrole=cluster-admin --serviceaccount=default:robot');
  token = (await kubectl(plane, 'create token robot')).trim();
  const { certificatePem, keyPem } = plane.access.user;
  admin = { 'client-certificate-data': btoa(certificatePem), 'client-key-data': btoa(keyPem) };
});
beforeEach(() => {
  folder = scratchDirectory('connect');
  process.env = { ...environment, ...NO_PROXIES };
});
afterEach(() => {
  for (const client of clients.splice(0)) client.close();
  stopStandIns();
});

function save(name: string, content: string | Buffer): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o700 });
  return path;
}

function config(user: object, cluster: object = {}) {
  const trusted = { server: plane.server, 'certificate-authority-data': btoa(plane.access.caPem) };
  return {
    'current-context': 'it',
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }] as object[],
    clusters: [{ name: 'it', cluster: { ...trusted, ...cluster } }] as object[],
    users: [{ name: 'it', user }] as object[],
  };
}

const kubeconfig = (user: object, cluster?: object) => save('config', stringify(config(user, cluster)));

async function open(path: string): Promise<KubeClient> {
  const client = await KubeClient.connect({ kubeconfig: path, fieldManager: 'test' });
  clients.push(client);
  return client;
}

async function whoIs(client: KubeClient | Promise<KubeClient>) {
  return (await (await client).request<any>('POST', REVIEWS, { body: {} })).status.userInfo;
}

async function expectBothToBe(path: string, expected: Record<string, unknown>): Promise<void> {
  const theirs = JSON.parse(await kubectl(path, 'auth whoami -o json')).status.userInfo;
  expect(theirs).toMatchObject(expected);
  expect(await whoIs(open(path))).toEqual(theirs);
}

async function expectBothToRefuse(path: string, cause: RegExp): Promise<void> {
  expect((await kubectl.try(path, 'get --raw /version')).code).toBe(1);
  await expect(whoIs(open(path))).rejects.toThrow(cause);
}

describe('a kubeconfig', () => {
  test('may have broken entries that are not in use', async () => {
    const file = config({ token });
    file.contexts.unshift({ name: 'no-cluster', context: { user: 'it' } }, { name: 'empty', context: null });
    file.clusters.unshift({ name: 'no-server', cluster: { 'certificate-authority': 'gone.crt' } });
    file.users.unshift({ name: 'gone', user: { tokenFile: 'gone', 'client-certificate': 'gone.crt' } });
    await expectBothToBe(save('config', stringify(file)), { username: ACCOUNT });
  });

  test.each<[string, (text: string) => string | Buffer]>([
    ['UTF-16', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['a repeated key and a second document', (text) => `current-context: other\n${text}---\nusers: null\n`],
    ['a merge key', (text) => text.replace(/token: (.*)/, '<<: {token: $1}')],
    ['yes for true', (text) => text.replace(/certificate-authority-data: .*/, 'insecure-skip-tls-verify: yes')],
  ])('may be saved with %s', async (_, change) => {
    await expectBothToBe(save('config', change(stringify(config({ token }), { lineWidth: 0 }))), { username: ACCOUNT });
  });

  test('may impersonate a user with groups, a UID and extra fields', async () => {
    const [groups, extra] = [['team, a', 'équipe'], { 'example.com/scopes': ['read', 'write'] }];
    const path = kubeconfig({ ...admin, as: 'zoë', 'as-uid': '7', 'as-groups': groups, 'as-user-extra': extra });
    await expectBothToBe(path, { username: 'zoë', uid: '7', groups: [...groups, 'system:authenticated'], extra });
    await expectBothToRefuse(kubeconfig({ ...admin, 'as-groups': groups }), /impersonates no user/);
  });

  test('may have a token file that wins over its token, or that is missing', async () => {
    save('token', `${token}\n`);
    await expectBothToBe(kubeconfig({ token: 'stale', tokenFile: 'token' }), { username: ACCOUNT });
    await expectBothToBe(kubeconfig({ token, tokenFile: 'gone' }), { username: ACCOUNT });
  });

  test('may have the oidc provider', async () => {
    const settings = { 'id-token': token, 'client-id': 'it', 'idp-issuer-url': 'https://127.0.0.1:1' };
    await expectBothToBe(kubeconfig({ 'auth-provider': { name: 'oidc', config: settings } }), { username: ACCOUNT });
  });

  test('may point at kubectl proxy, which is sent no credential', async () => {
    const port = await reservePort();
    const proxy = kubectl.start(plane, `proxy --port ${port}`);
    try {
      await eventually(() => expect(proxy.stdout).toContain('Starting to serve'));
      const user = { exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'false' } };
      for (const server of [`http://127.0.0.1:${port}/`, `localhost:${port}`])
        await expectBothToBe(kubeconfig(user, { server }), { username: 'admin' });
    } finally {
      await proxy.stop();
    }
  });

  test('may trust an intermediate CA, and then no other', async () => {
    const { server, caPem } = await startTlsFront(plane);
    const trust = { 'certificate-authority-data': btoa(caPem) };
    await expectBothToBe(kubeconfig({ token }, { server, ...trust }), { username: ACCOUNT });
    await expectBothToRefuse(kubeconfig({ token }, trust), /unable to verify/);
  });

  test('leaves trust to SSL_CERT_FILE when it has no CA, and only then', async () => {
    const env = { SSL_CERT_FILE: save('ca.crt', plane.access.caPem) };
    const codes = async (path: string, options = {}) => [
      (await kubectl.try(path, 'get --raw /version', options)).code,
      (await skein.try(path, 'token list', options)).code,
    ];
    const path = kubeconfig({ token }, { 'certificate-authority-data': undefined });
    expect(await codes(path, { env })).toEqual([0, 0]);
    expect(await codes(path)).toEqual([1, 2]);
    const other = { 'certificate-authority-data': btoa((await startTlsFront(plane)).caPem) };
    expect(await codes(kubeconfig({ token }, other), { env })).toEqual([1, 2]);
  });

  test('in the home folder is used in a pod too', async () => {
    save('.kube/config', stringify(config({ token })));
    const pod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(await reservePort()) };
    const env = { ...pod, HOME: folder, KUBECONFIG: undefined };
    expect(await kubectl(undefined, 'auth whoami', { env })).toContain(ACCOUNT);
    expect((await skein.try(undefined, 'token list', { env })).code).toBe(0);
  });
});

describe('a credential plugin', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const answer = (status: object) => save('answer', JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
  /** The KUBERNETES_EXEC_INFO of each run. */
  const runs = () => readFileSync(join(folder, 'runs'), 'utf8').trim().split(/\n+/);

  function plugin(exec: object = {}, script = 'cat answer'): object {
    save('bin/plugin', `#!/bin/sh\ncd "$FOLDER"\nprintf '%s\\n' "$KUBERNETES_EXEC_INFO" >> "$1"\n${script}\n`);
    const env = [{ name: 'FOLDER', value: folder }];
    return { exec: { apiVersion, command: 'bin/plugin', args: ['runs'], env, interactiveMode: 'Never', ...exec } };
  }

  test.each([false, true])('is found beside the kubeconfig, and told the same (cluster info: %s)', async (info) => {
    answer({ token });
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'hub' } }];
    const path = kubeconfig(plugin({ provideClusterInfo: info }), { extensions, 'tls-server-name': 'localhost' });
    await expectBothToBe(path, { username: ACCOUNT });
    const [theirs, ours] = runs().map((line) => JSON.parse(line));
    expect(ours).toEqual(theirs);
    expect(ours.spec.cluster?.config).toEqual(info ? { audience: 'hub' } : undefined);
  });

  test('may give a certificate', async () => {
    answer({ clientCertificateData: plane.access.user.certificatePem, clientKeyData: plane.access.user.keyPem });
    await expectBothToBe(kubeconfig(plugin()), { username: 'admin' });
  });

  test('is not run for a user who has another credential', async () => {
    await expectBothToBe(kubeconfig({ token, ...plugin({}, 'exit 1') }), { username: ACCOUNT });
  });

  test('runs again after a 401, once for all the requests that met it', async () => {
    answer({ token });
    save('first', readFileSync(join(folder, 'answer'), 'utf8').replace(token, 'revoked'));
    const client = await open(kubeconfig(plugin({}, 'if [ -e first ]; then cat first; rm first; else cat answer; fi')));
    const users = await Promise.all(Array.from({ length: 10 }, () => whoIs(client)));
    expect(new Set(users.map(({ username }) => username))).toEqual(new Set([ACCOUNT]));
    await whoIs(client);
    expect(runs()).toHaveLength(2);
  });

  test('runs again once its answer has expired, and not before', async () => {
    answer({ token, expirationTimestamp: '2020-01-01T00:00:00Z' });
    const client = await open(kubeconfig(plugin()));
    await whoIs(client);
    answer({ token, expirationTimestamp: '2999-01-01T00:00:00Z' });
    for (let i = 0; i < 3; i++) await whoIs(client);
    expect(runs()).toHaveLength(2);
  });

  test.each<[string, object, string, RegExp]>([
    ['is missing', { command: 'no-such-plugin', installHint: 'Ask IT.' }, '', /not installed\. Ask IT\.$/],
    ['fails', {}, 'exit 3', /bin\/plugin gave no credentials: it ended with exit code 3$/],
    ['prints a bare token', {}, 'echo hunter2', /it printed no ExecCredential with a status$/],
    ['prints an empty status', {}, `echo '{"status": {}}'`, /neither a token nor a certificate$/],
  ])('that %s is named with the cause', async (_, exec, script, cause) => {
    await expectBothToRefuse(kubeconfig(plugin(exec, script)), cause);
  });

  test('shows its prompt, and reads the terminal when there is one', async () => {
    answer({ token });
    const asking = 'echo "Your code?" >&2; read code; [ "$code" = 1234 ] && cat answer';
    const path = kubeconfig(plugin({ interactiveMode: 'IfAvailable' }, asking));
    expect(await skein.try(path, 'token list', { input: '1234\n' })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^Your code\?\nerror: the credential plugin/),
    });
    const command = `'${process.execPath}' '${PROGRAMS.plugin}' --kubeconfig '${path}' token list`;
    const onTerminal = startCommand('script', ['-qec', command, '/dev/null'], { input: '1234\n' });
    expect(await onTerminal.result).toMatchObject({ code: 0, stdout: expect.stringContaining('Your code?') });
    expect(runs().map((line) => JSON.parse(line).spec.interactive)).toEqual([false, true]);

    const { stderr } = await skein.try(kubeconfig(plugin({ interactiveMode: 'Always' })), 'token list');
    expect(stderr).toContain('it needs a terminal');
  });
});

describe('a proxy', () => {
  /** Only the proxy knows this name. */
  const behind = () => ({ server: `https://api.test:${plane.port}`, 'tls-server-name': 'localhost' });

  test.each(['http', 'https', 'socks5'] as const)('in HTTPS_PROXY is used over %s, with its login', async (scheme) => {
    const { url, caPem, tunnels } = await startProxy(scheme);
    process.env['HTTPS_PROXY'] = url;
    const path = kubeconfig(admin, { ...behind(), 'certificate-authority-data': btoa(plane.access.caPem + caPem) });
    await expectBothToBe(path, { username: 'admin' });
    expect(new Set(tunnels.splice(0))).toEqual(new Set([`api.test:${plane.port}`]));

    const client = await open(path);
    for (let i = 0; i < 3; i++) await whoIs(client);
    expect(tunnels).toHaveLength(1);
  });

  test('is passed over for loopback and for NO_PROXY, unless the kubeconfig names it', async () => {
    const { url, tunnels } = await startProxy('http');
    Object.assign(process.env, { https_proxy: url, no_proxy: 'example.com,0.0.0.0/8' });
    // This address reaches this machine without counting as loopback.
    const cluster = { server: `https://0.0.0.0:${plane.port}`, 'tls-server-name': 'localhost' };
    await expectBothToBe(kubeconfig(admin), { username: 'admin' });
    await expectBothToBe(kubeconfig(admin, cluster), { username: 'admin' });
    expect(tunnels).toEqual([]);
    await whoIs(open(kubeconfig(admin, { ...cluster, 'proxy-url': url })));
    expect(tunnels).toEqual([`0.0.0.0:${plane.port}`]);
  });

  test('that cannot be used is named without its password, and is not bypassed', async () => {
    const through = (url: string) => kubeconfig(admin, { 'proxy-url': url });
    const refusal = (cause: string) => new RegExp(`: the proxy at 127.0.0.1:\\d+ opened no tunnel: ${cause}`);
    const wrongLogin = async (scheme: 'http' | 'socks5') => (await startProxy(scheme)).url.replace('word', 'wort');
    await expectBothToRefuse(through(await wrongLogin('http')), refusal('it answered 407$'));
    await expectBothToRefuse(through(await wrongLogin('socks5')), refusal('Socks5 Authentication failed$'));
    await expectBothToRefuse(through((await startProxy('https')).url), refusal('unable to verify'));
    await expectBothToRefuse(through(`http://127.0.0.1:${await reservePort()}`), refusal('connect ECONNREFUSED'));
    const client = await open(through(await startSilentProxy()));
    await expect(client.text('GET', '/livez', { silenceMs: 200 })).rejects.toThrow(refusal('silent for 0.2 s'));
  });

  test("does not stand in for the check of the API server's certificate", async () => {
    const cluster = { ...behind(), 'tls-server-name': undefined, 'proxy-url': (await startProxy('http')).url };
    await expectBothToRefuse(kubeconfig(admin, cluster), /api\.test.* is not in the cert's altnames/);
  });
});
