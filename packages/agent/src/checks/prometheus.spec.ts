import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { scratchDirectory, startPrometheus, waitFor, type Prometheus } from '@skein/sandbox';
import { queryPrometheus, type PrometheusOptions } from './prometheus.ts';
import { olderSamplesQuery, prepareQuery } from './promql.ts';

const directory = scratchDirectory('checks');
function file(name: string, content: string): string {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

describe('a real Prometheus', () => {
  const odd = 'a.b"}\' or \\';
  let prometheus: Prometheus;
  let options: PrometheusOptions;
  const prepared = (query: string, namespace?: string) =>
    prepareQuery(query, { variables: { 'cluster.name': odd }, namespace });
  const ask = (query: string, namespace?: string) => queryPrometheus(options, prepared(query, namespace).text);

  beforeAll(async () => {
    const authority = await createAuthority('ca', 3_600_000);
    const { certificatePem, keyPem } = await issueCertificate(authority, {
      commonName: 'prometheus',
      usages: ['server'],
      hosts: ['127.0.0.1'],
      lifetimeMs: 3_600_000,
    });
    const series = [
      `errors{namespace="shop",on=${JSON.stringify(odd)}} 1`,
      `errors{namespace="shop",on=${JSON.stringify(odd.replace('.', '-'))}} 2`,
      'errors{namespace="bank"} 4',
    ];
    const stuck = `stuck 0 ${Date.now() - 120_000}`;
    // A scrape that is too slow would end a series, unless its samples have times of their own.
    const metrics = () => [...series.map((each) => `${each} ${Date.now()}`), stuck].join('\n');
    const web = {
      tls_server_config: { cert_file: file('tls.crt', certificatePem), key_file: file('tls.key', keyPem) },
    };
    prometheus = await startPrometheus({ metrics, web });
    options = { url: new URL(prometheus.url), caFile: file('ca.crt', authority.certificatePem) };
    await waitFor('the first scrape', async () => (await ask('sum(errors)')).includes(7));
  });
  afterAll(() => prometheus.stop());

  test("gives a tenant only its own namespace's series", async () => {
    expect(await ask('sum({__name__=~"err.+"})', 'shop')).toEqual([3]);
    expect(await ask('errors{namespace="bank"}', 'shop')).toEqual([]);
    expect(await ask('scalar(sum(errors{}))', 'bank')).toEqual([4]);
  });

  test('matches a value as it is written', async () => {
    for (const matcher of ['="${cluster.name}"', "=~'${cluster.name}'", '=`${cluster.name}`'])
      expect(await ask(`errors{on${matcher}}`)).toEqual([1]);
  });

  test('tells a series whose last sample is older than the round', async () => {
    const older = (query: string) => queryPrometheus(options, olderSamplesQuery(prepared(query), 100_000) ?? '');
    expect([await older('sum(errors)'), await older('sum(errors) + sum(stuck)')]).toEqual([[], [1]]);
    expect(await older('max_over_time(stuck[1s:])')).toEqual([1]);
  });

  test('has its odd values read, its errors quoted, and its certificate checked', async () => {
    expect([await ask('0/0'), await ask('1/0'), await ask('vector(-1)/0')]).toEqual([
      [Number.NaN],
      [Infinity],
      [-Infinity],
    ]);
    await expect(ask('errors[1m]')).rejects.toThrow('must return an instant vector or a scalar');
    await expect(ask('rate(errors)')).rejects.toThrow('expected type range vector');
    await expect(queryPrometheus({ url: options.url }, '1')).rejects.toThrow('certificate');
  });
});

async function askServer(listener: RequestListener, tokenFile?: string): Promise<number[]> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/prefix/`);
  return queryPrometheus({ url, tokenFile }, '1').finally(() => server.close().closeAllConnections());
}

const one = (more: object = {}) =>
  JSON.stringify({ status: 'success', data: { resultType: 'scalar', result: [0, '1'] }, ...more });

test('sends the token, to the path that it was given', async () => {
  const seen: unknown[] = [];
  const values = await askServer(
    ({ url, headers }, response) => {
      seen.push(url, headers.authorization);
      response.end(one({ warnings: ['PromQL info: metric might not be a counter'] }));
    },
    file('token', 'secret\r\n'),
  );
  expect([values, seen]).toEqual([[1], ['/prefix/api/v1/query', 'Bearer secret']]);
});

test.each<[string, RequestListener]>([
  [
    'it answered 307',
    ({ url }, response) =>
      url === '/moved' ? response.end(one()) : response.writeHead(307, { Location: '/moved' }).end(),
  ],
  ['over 1 MiB', (_, response) => response.end(one({ padding: 'x'.repeat(2 ** 20) }))],
  ['may be partial: no store', (_, response) => response.end(one({ warnings: ['no store'] }))],
  ['it answered 200, and not as Prometheus does', (_, response) => response.end('<html>')],
])('takes no answer from a server where %s', (cause, listener) => expect(askServer(listener)).rejects.toThrow(cause));
