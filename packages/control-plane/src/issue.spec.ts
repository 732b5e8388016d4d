import { X509Certificate } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { planCredentials, type ControlPlane } from './credentials.ts';
import { isCurrent, issueSecret } from './issue.ts';
import { generateKeys } from './keys.ts';
import { filesOf } from './secret.ts';

const DAY_MS = 86_400_000;
const plane: ControlPlane = { namespace: 'ops', name: 'hub', etcdMembers: 3, hosts: [], lifetimeMs: 90 * DAY_MS };
const keys = await generateKeys(3);
const apiServer = (changes: Partial<ControlPlane> = {}, from = keys) =>
  planCredentials({ ...plane, ...changes }, from)[1]!;
const secret = await issueSecret(plane, apiServer());

describe('an issued Secret', () => {
  test.each([
    [0, true],
    [29, true],
    [31, false],
    [400, false],
  ])('after %i of its 90 days is current: %s', (days, current) => {
    expect(isCurrent(secret, apiServer(), plane.lifetimeMs, Date.now() + days * DAY_MS)).toBe(current);
  });

  test('is issued again for a new host, a new lifetime or other keys', async () => {
    const changed = [
      apiServer({ hosts: ['hub.example.com'] }),
      apiServer({ lifetimeMs: DAY_MS }),
      apiServer({}, await generateKeys(3)),
    ];
    expect(changed.map((wanted) => isCurrent(secret, wanted, plane.lifetimeMs, Date.now()))).toEqual([
      false,
      false,
      false,
    ]);
  });

  test.each(Object.keys(filesOf(secret)))('is issued again without its %s', (file) => {
    const damaged = { ...secret, data: { ...(secret['data'] as object), [file]: '' } };
    expect(isCurrent(damaged, apiServer(), plane.lifetimeMs, Date.now())).toBe(false);
  });
});

test('only etcd and the API server can open etcd, and nobody is given the key of an authority', async () => {
  const etcdKey = new X509Certificate(keys.etcdAuthority.certificatePem).publicKey;
  const trusted: string[] = [];
  for (const credential of planCredentials(plane, keys)) {
    const files = filesOf(await issueSecret(plane, credential));
    expect(Object.values(files)).not.toContain(keys.authority.keyPem);
    expect(Object.values(files)).not.toContain(keys.etcdAuthority.keyPem);
    for (const stem of Object.keys(credential.certificates)) {
      if (new X509Certificate(files[`${stem}.crt`]!).verify(etcdKey)) trusted.push(`${credential.secretName}/${stem}`);
    }
  }
  expect(trusted).toEqual(['hub-etcd-of-3/tls', 'hub-api-server/etcd-client']);
});
