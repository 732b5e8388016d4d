import { expect, test } from '@jest/globals';
import { proxyFor } from './dial.ts';

const url = 'http://proxy.example:3128';

test.each([
  [{ HTTPS_PROXY: url }, url],
  [{ https_proxy: 'proxy.example:3128' }, url],
  [{ HTTP_PROXY: url, http_proxy: url }, undefined],
  [{ HTTPS_PROXY: url, NO_PROXY: 'other, .corp.example' }, undefined],
  [{ HTTPS_PROXY: url, no_proxy: 'hub.corp.example:9443' }, undefined],
  [{ HTTPS_PROXY: url, NO_PROXY: '*' }, undefined],
  [{ HTTPS_PROXY: url, NO_PROXY: 'b.corp.example,hub.corp.example:80,' }, url],
])('with %j the proxy is %s', (env, expected) => {
  expect(proxyFor({ host: 'hub.corp.example', port: 9443 }, env)?.url).toBe(expected);
});
