import { X509Certificate } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import { afterEach, describe, expect, it } from '@jest/globals';
import {
  ANNOTATIONS,
  formatToken,
  HUB_NAMESPACE,
  MEMBER_CLUSTERS,
  MembershipService,
  parseToken,
  readHubInfo,
  tokenSecretName,
} from '@skein/common';
import { createAuthority, generateKeyPem, issueCertificate, type KeyedCertificate } from '@skein/common/pki';
import { SECRETS } from '@skein/kube';
import {
  apply,
  crd,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectNoWrites,
  expectObject,
  find,
  memberCluster,
  patch,
  read,
  remove,
  skein,
  useFleet,
} from '../support/index.ts';
import { Caller, closeCallers, enrol } from './caller.ts';

const fleet = useFleet({ members: 0, hubPlane: { controllers: 'none' } });
afterEach(closeCallers);

const refusal = (code: status, details: RegExp) => ({ code, details: expect.stringMatching(details) });
const USED = refusal(status.UNAUTHENTICATED, /already been used/);

async function joinAs(token: string, name: string, keyPem?: string) {
  return (await Caller.to(fleet)).join(token, name, keyPem);
}

async function expectNothingFor(certificate: KeyedCertificate | undefined, details: RegExp) {
  const caller = await Caller.to(fleet, certificate);
  const stream = caller.sync();
  expect(await stream.ended).toMatchObject(refusal(status.UNAUTHENTICATED, details));
  expect(stream.received).toEqual([]);
  await expect(caller.renew()).rejects.toMatchObject(refusal(status.UNAUTHENTICATED, details));
}

async function restartHub(...args: string[]) {
  const usual = fleet.hubProcess.args;
  fleet.hubProcess.args = [...usual, ...args];
  await fleet.hubProcess.restart();
  fleet.hubProcess.args = usual;
}

describe('a token', () => {
  it('from the plugin joins one cluster, with its labels, and is stored only as a hash', async () => {
    const printed = await skein(fleet, 'token create --label env=prod', { env: { SKEIN_CLUSTER_NAME: '123' } });
    expect(printed).toMatch(/^helm install skein-agent \S*deploy\/charts\/skein-agent .*\n$/);
    expect(printed).toContain(`--set hub.address=${fleet.hubProcess.grpcAddress} --set-string clusterName=123`);
    const token = /token=(\S+)/.exec(printed)?.[1] ?? '';
    const { id, secret } = parseToken(token);

    const { certificatePem } = await joinAs(`${token}\n`, '123');
    expect(new X509Certificate(certificatePem).subject).toMatch(/^CN=123$/m);
    expect((await read(fleet.hub, memberCluster('123'))).metadata.labels).toEqual({ env: 'prod' });
    const stored = await fleet.hub.client.get(SECRETS, { namespace: HUB_NAMESPACE, name: tokenSecretName(id) });
    expect(atob((stored as any).data['token.json'])).not.toContain(secret);
    expect(fleet.hubProcess.log()).not.toContain(secret);
    expect(await skein(fleet, 'token list')).toMatch(new RegExp(`${id} +Used +123 +1/1 +\\S+ +env=prod`));
    await expect(joinAs(token, '123')).rejects.toMatchObject(USED);
  });

  it('is refused, with the cause, when it is wrong, expired, deleted or for another name', async () => {
    const token = await fleet.createToken({ clusterName: 'meant' });
    const wrong = refusal(status.UNAUTHENTICATED, /wrong or has been deleted/);
    const guess = formatToken({ ...parseToken(token), secret: '0'.repeat(32) });
    await expect(joinAs(guess, 'meant')).rejects.toMatchObject(wrong);
    await expect(joinAs(token.slice(0, 40), 'meant')).rejects.toMatchObject(
      refusal(status.UNAUTHENTICATED, /cut short/),
    );
    await expect(joinAs(await fleet.createToken({ ttlMs: -5000 }), 'meant')).rejects.toMatchObject(
      refusal(status.UNAUTHENTICATED, /expired at/),
    );
    await expect(joinAs(token, 'other')).rejects.toMatchObject(
      refusal(status.PERMISSION_DENIED, /for the cluster meant/),
    );
    await expect(joinAs(token, 'Not a name')).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
    const request = { token, clusterName: 'meant', signingRequestPem: 'nonsense' };
    await expect((await Caller.to(fleet)).unary(MembershipService.method.join, request)).rejects.toMatchObject(
      refusal(status.INVALID_ARGUMENT, /signing request/),
    );

    const { id } = parseToken(token);
    expect(await skein.try(fleet, `token delete ${id}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--yes'),
    });
    await skein(fleet, `token delete ${id} --yes`);
    await eventually(() => expect(joinAs(token, 'other')).rejects.toMatchObject(wrong));
    expect(await find(fleet.hub, memberCluster('meant'))).toBeUndefined();
  });

  it('gives exactly its uses to those who race for it', async () => {
    const token = await fleet.createToken({ uses: 3 });
    const caller = await Caller.to(fleet);
    const names = Array.from({ length: 12 }, (_, i) => `racer-${i}`);
    const results = await Promise.allSettled(names.map((name) => caller.join(token, name)));
    const winners = names.filter((_, i) => results[i]?.status === 'fulfilled');
    expect(winners).toHaveLength(3);
    for (const loser of results.filter((result) => result.status === 'rejected'))
      expect(loser.reason).toMatchObject(USED);
    const members = (await fleet.hub.client.list(MEMBER_CLUSTERS)).map(({ metadata }) => metadata.name);
    expect(members.filter((name) => name.startsWith('racer-')).sort()).toEqual(winners.sort());
  });

  it('is not spent by losing a race for a name', async () => {
    const tokens = await Promise.all([fleet.createToken(), fleet.createToken()]);
    const caller = await Caller.to(fleet);
    const results = await Promise.allSettled(tokens.map((token) => caller.join(token, 'contested')));
    const loser = results.findIndex((result) => result.status === 'rejected');
    expect(results[loser]).toMatchObject({ reason: refusal(status.ALREADY_EXISTS, /--cluster-name contested/) });
    expect(results[1 - loser]?.status).toBe('fulfilled');
    await caller.join(tokens[loser] ?? '', 'second-choice');
  });

  it('answers again to the key that used it, until that cluster is deleted', async () => {
    const [token, keyPem] = [await fleet.createToken({ uses: 2 }), generateKeyPem()];
    await joinAs(token, 'repeater', keyPem);
    const stream = (await Caller.to(fleet, await joinAs(token, 'repeater', keyPem))).sync();
    await stream.next('welcome');
    await remove(fleet.hub, memberCluster('repeater'));
    await stream.ended;
    await expect(joinAs(token, 'repeater', keyPem)).rejects.toMatchObject(USED);
    await joinAs(token, 'has-the-second-use');
  });

  it('is cleaned up a day after it expired', async () => {
    const [old, recent] = await Promise.all([25, 23].map((hours) => fleet.createToken({ ttlMs: -hours * 3_600_000 })));
    await eventually(async () => expect(await skein(fleet, 'token list')).not.toContain(parseToken(old ?? '').id));
    expect(await skein(fleet, 'token list')).toMatch(new RegExp(`${parseToken(recent ?? '').id} +Expired`));
  });
});

describe('a certificate', () => {
  it("gets nothing when it is missing or another CA's", async () => {
    await enrol(fleet, 'genuine');
    const forged = await issueCertificate(await createAuthority('skein-ca', 60_000), {
      commonName: 'genuine',
      organization: 'skein:agents',
      organizationalUnit: (await read(fleet.hub, memberCluster('genuine'))).metadata.annotations?.[
        ANNOTATIONS.enrolment
      ],
      usages: ['client'],
      lifetimeMs: 60_000,
    });
    await expectNothingFor(undefined, /missing, expired or not from this hub/);
    await expectNothingFor(forged, /missing, expired or not from this hub/);
  });

  it('renews only as itself', async () => {
    const renewed = await (await enrol(fleet, 'modest')).caller.renew('genuine');
    expect(new X509Certificate(renewed.certificatePem).subject).toMatch(/^CN=modest$/m);
    await (await Caller.to(fleet, renewed)).sync().next('welcome');
  });

  it('is cut off when its MemberCluster is deleted, and a new one of that name does not revive it', async () => {
    const { certificate, caller } = await enrol(fleet, 'deleted');
    const stream = caller.sync();
    await stream.next('welcome');
    await remove(fleet.hub, memberCluster('deleted'));
    expect(await stream.ended).toMatchObject(refusal(status.UNAUTHENTICATED, /no MemberCluster deleted/));
    await expectNothingFor(certificate, /no MemberCluster deleted/);
    await apply(fleet.hub, memberCluster('deleted'));
    await eventually(() => expectNothingFor(certificate, /revoked/));
    await expect(joinAs(await fleet.createToken(), 'deleted')).rejects.toMatchObject({ code: status.ALREADY_EXISTS });
  });

  it('is revoked when its cluster joins again, which keeps what users set', async () => {
    const { certificate, caller } = await enrol(fleet, 'rejoined');
    const settings = { metadata: { labels: { tier: 'gold' } }, spec: { allowedNamespaces: ['shop'] } };
    await patch(fleet.hub, memberCluster('rejoined'), settings);
    const stream = caller.sync();
    await stream.next('welcome');
    const successor = await enrol(fleet, 'rejoined');
    expect(await stream.ended).toMatchObject(refusal(status.UNAUTHENTICATED, /revoked/));
    await expectNothingFor(certificate, /revoked/);
    await successor.caller.sync().next('welcome');
    expect(await read(fleet.hub, memberCluster('rejoined'))).toMatchObject(settings);
  });

  it('ends its stream when it expires, while the hub renews its own', async () => {
    await restartHub('--certificate-lifetime', '5s');
    // A hub that is held up renews its own late, and cannot be connected to meanwhile.
    const certificate = await eventually(async () => {
      const { certificate: brief, caller } = await enrol(fleet, 'brief');
      expect(await caller.sync().ended).toMatchObject(refusal(status.UNAUTHENTICATED, /expired/));
      await expect(caller.renew()).rejects.toMatchObject(refusal(status.UNAUTHENTICATED, /expired/));
      return brief;
    });
    // These are new connections, made after the hub's first certificate has expired too.
    await eventually(() => expectNothingFor(certificate, /expired/));
  });
});

describe('the hub', () => {
  it('throttles failed joins, and lets good ones through meanwhile', async () => {
    await restartHub('--join-failures-per-minute', '3');
    const token = await fleet.createToken({ uses: 40 });
    const caller = await Caller.to(fleet);
    await caller.join(token, 'first');
    const guess = formatToken({ ...parseToken(token), id: '00000000' });
    await eventually(() =>
      expect(caller.join(guess, 'guess')).rejects.toMatchObject({ code: status.RESOURCE_EXHAUSTED }),
    );
    await Promise.all(Array.from({ length: 39 }, (_, i) => caller.join(token, `crowd-${i}`)));
    await expectMetric(fleet.hubProcess, 'skein_joins_total{result="joined"}', 40);
    await expectMetric(fleet.hubProcess, 'skein_joins_total{result="throttled"}', 1);
    await fleet.hub.client.request('DELETE', '/apis/skein.dev/v1alpha1/memberclusters');
  });

  it('keeps its identity and writes nothing when it restarts', async () => {
    const before = await readHubInfo(fleet.hub.client);
    await expectNoWrites(fleet.hub, () => fleet.hubProcess.restart('kill'), { forMs: 1000 });
    expect(await readHubInfo(fleet.hub.client)).toEqual(before);
  });

  it("upgrades an older release's CRD, and leaves a newer one's", async () => {
    const [older, newer] = [crd('skein.dev', 'Work'), crd('skein.dev', 'ResourceType')];
    const from = (release: string) => ({
      metadata: { annotations: { 'skein.dev/release': release, 'skein.dev/schema-digest': 'other' } },
      spec: { names: { categories: ['changed'] } },
    });
    await patch(fleet.hub, older, from('0.0.9'));
    await patch(fleet.hub, newer, from('99.0.0'));
    await fleet.hubProcess.restart();
    expect((await read(fleet.hub, older))['spec'].names.categories).toEqual(['skein']);
    expect(await read(fleet.hub, newer)).toMatchObject(from('99.0.0'));
  });

  it('publishes each member as a ClusterProfile once that CRD is installed', async () => {
    await joinAs(await fleet.createToken({ labels: { env: 'prod' } }), 'profiled');
    await apply(fleet.hub, crd('multicluster.x-k8s.io', 'ClusterProfile', { versions: ['v1alpha1'] }));
    const profile = {
      apiVersion: 'multicluster.x-k8s.io/v1alpha1',
      kind: 'ClusterProfile',
      metadata: { namespace: HUB_NAMESPACE, name: 'profiled' },
    };
    await expectObject(fleet.hub, profile, {
      metadata: { labels: { env: 'prod', 'x-k8s.io/cluster-manager': 'skein' } },
      spec: { displayName: 'profiled', clusterManager: { name: 'skein' } },
      status: { properties: [{ name: 'env', value: 'prod' }] },
    });
    await expectCondition(fleet.hub, profile, 'Joined');

    const stream = (await enrol(fleet, 'profiled')).caller.sync();
    await stream.next('welcome');
    stream.send({ case: 'cluster', value: { kubernetesVersion: 'v1.34.0' } });
    stream.send({ case: 'types', value: {} });
    stream.send({ case: 'reports', value: { complete: true } });
    await expectCondition(fleet.hub, profile, 'ControlPlaneHealthy');
    await expectObject(fleet.hub, profile, { status: { version: { kubernetes: 'v1.34.0' } } });
    await remove(fleet.hub, memberCluster('profiled'));
    await expectGone(fleet.hub, profile);
  });
});
