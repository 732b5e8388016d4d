import { expect, test } from '@jest/globals';
import { parseProxy, proxyForApiServer, proxyFromEnvironment } from './proxy-settings.ts';

const url = 'http://proxy.example:3128';

test.each<[string, object]>([
  ['proxy.example:3128\n', { scheme: 'http', host: 'proxy.example', port: 3128 }],
  ['HTTPS://proxy.example/\n', { scheme: 'https', host: 'proxy.example', port: 443 }],
  ['socks5h://[fd00::1]', { scheme: 'socks5', host: 'fd00::1', port: 1080 }],
  ['http://corp%5Cme:100%@proxy.example', { port: 80, username: 'corp\\me', password: '100%' }],
])('%j is a proxy', (text, expected) => {
  expect(parseProxy(text, 'HTTPS_PROXY')).toMatchObject(expected);
});

test.each(['ftp://me:hunter2@proxy', 'http://me:hunter2@proxy:port', 'socks5://'])('%j is refused unquoted', (text) => {
  expect(() => parseProxy(text, 'HTTPS_PROXY')).toThrow(/^HTTPS_PROXY is not a proxy's URL: [^@]*$/);
});

test.each<[string, string, boolean]>([
  ['*', 'hub.corp.example', true],
  ['other, .corp.example', 'hub.corp.example', true],
  ['*.CORP.example', 'Hub.corp.example', true],
  ['corp.example', 'hub.corp.example', true],
  ['hub.corp.example:9443', 'hub.corp.example', true],
  ['b.corp.example,hub.corp.example:80,', 'hub.corp.example', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8', '11.1.2.3', false],
  ['10.0.0.0/8', 'hub.corp.example', false],
  ['10.1.2.3:9443', '10.1.2.3', true],
  ['10.0.0.0/33,2.3,.,/,[', '10.1.2.3', false],
  ['fd00::/8', 'fd12::1', true],
  ['fd12:0::1', 'fd12::1', true],
  ['[fd12::1]:9443', 'fd12::1', true],
  ['[fd12::1]:80,fd12::1:9443,10.0.0.0/8', 'fd12::1', false],
])('NO_PROXY=%s covers %s on port 9443: %s', (NO_PROXY, host, covered) => {
  const proxy = proxyFromEnvironment({ host, port: 9443 }, 'HTTPS_PROXY', { HTTPS_PROXY: url, NO_PROXY });
  expect(proxy === undefined).toBe(covered);
});

test.each<[string, NodeJS.ProcessEnv, boolean]>([
  ['https://api.example', { https_proxy: url }, true],
  ['https://api.example', { HTTP_PROXY: url }, false],
  ['http://api.example', { HTTP_PROXY: url }, true],
  ['https://api.example', { HTTPS_PROXY: url, no_proxy: 'api.example:443' }, false],
  ['https://localhost:6443', { HTTPS_PROXY: url }, false],
  ['https://[::1]:6443', { HTTPS_PROXY: url }, false],
  ['https://10.96.0.1', { HTTPS_PROXY: url, KUBERNETES_SERVICE_HOST: '10.96.0.1' }, false],
  ['https://[fd00::1]', { HTTPS_PROXY: url, KUBERNETES_SERVICE_HOST: 'fd00::1' }, false],
  ['https://10.96.0.2', { HTTPS_PROXY: url, KUBERNETES_SERVICE_HOST: '10.96.0.1' }, true],
])('the API server %s with %j is proxied: %s', (server, env, proxied) => {
  expect(proxyForApiServer(new URL(server), undefined, env) !== undefined).toBe(proxied);
});
