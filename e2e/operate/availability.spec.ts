import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { caPin, HUB_LEASE, HUB_NAMESPACE, parseToken, readHubInfo } from '@skein/common';
import { LEASES, type Lease } from '@skein/kube';
import type { HubProcess } from '@skein/sandbox';
import {
  apply,
  configMap,
  eventually,
  expectCondition,
  expectMetric,
  expectObject,
  expectWrites,
  memberCluster,
  metric,
  metricsText,
  newNamespace,
  placement,
  read,
  remove,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { Caller, closeCallers, enrol } from './caller.ts';

/** A leader that a slow machine holds up pauses, and keeps its lease. Only {@link shortenLease} lets a standby in. */
const LEASE_ARGS = ['--lease-duration', '1h', '--lease-renew-deadline', '2500ms', '--lease-renew-period', '250ms'];
const LEASE = { namespace: HUB_NAMESPACE, name: HUB_LEASE };
const LEADING = `leader_election_master_status{name="${HUB_LEASE}"}`;

const fleet = useFleet({ members: 2, hubPlane: { controllers: 'none', exclusive: true }, hubArgs: LEASE_ARGS });

let steady: AnyObject;
let app: AnyObject;
let changes = 0;

beforeAll(async () => {
  const namespace = await newNamespace(fleet.hub);
  [steady, app] = [
    configMap(namespace, 'steady'),
    placement(namespace, 'app', { clusters: { names: ['east', 'west'] } }),
  ];
  await apply(fleet.hub, steady, app);
  await expectChangesFlow();
});

async function expectChangesFlow(members = fleet.members) {
  const changed = configMap(app.metadata.namespace ?? '', 'changing', { count: `${++changes}` });
  await apply(fleet.hub, changed);
  for (const member of members) await expectObject(member, changed, { data: changed['data'] });
}

/** Through `action`, and until a change flows again, members write that change and their agents' records at most. */
async function expectUndisturbed(action: () => Promise<unknown>) {
  await expectCondition(fleet.hub, app, 'Ready');
  const change = { 'east: APPLY configmaps': 1, 'west: APPLY configmaps': 1 };
  await expectWrites(fleet.members, () => action().then(() => expectChangesFlow()), change, /secrets$/);
}

async function leaseHolder() {
  return (await fleet.hub.client.get<Lease>(LEASES, LEASE))?.spec?.holderIdentity;
}

/** For a leader that has stopped renewing. The lease still outlasts its renew deadline, as the flags require. */
function shortenLease() {
  return fleet.hub.client.patch(LEASES, LEASE, 'merge', { spec: { leaseDurationSeconds: 3 } });
}

/** The leader and a standby, with every agent pointed at the standby. */
async function leaderAndStandby(): Promise<[HubProcess, HubProcess]> {
  const [first, second] = [fleet.hubProcess, fleet.hubs[1] ?? (await fleet.addHub())];
  await Promise.all([first.start(), second.start()]);
  const [leader, standby] = await eventually(async () => {
    const roles = await Promise.all([metric(first, LEADING), metric(second, LEADING)]);
    expect(new Set(roles)).toEqual(new Set([0, 1]));
    return roles[0] ? [first, second] : [second, first];
  });
  pointAgentsAt(standby);
  await expectMetric(standby, 'skein_passed_through_connections', 2);
  await expectChangesFlow();
  return [leader, standby];
}

function pointAgentsAt({ grpcAddress }: HubProcess) {
  for (const { link } of fleet.members) {
    if (!link || link.target === grpcAddress) continue;
    link.target = grpcAddress;
    link.reset();
  }
}

describe('one hub', () => {
  it('serves its metrics', async () => {
    const hub = fleet.hubProcess;
    await expectMetric(hub, LEADING, 1);
    await expectMetric(hub, 'skein_connected_clusters', 2);
    await expectMetric(hub, 'skein_propagation_seconds_count', { atLeast: 1 });
    for (const expiry of ['skein_ca_expiry_timestamp_seconds', 'skein_agent_certificate_expiry_timestamp_seconds'])
      await expectMetric(hub, expiry, { atLeast: Date.now() / 1000 });
    const text = await metricsText(hub);
    const usual = ['controller_runtime_reconcile_total', 'workqueue_depth', 'rest_client_requests_total'];
    for (const name of [...usual, 'skein_drifted_objects']) expect(text).toMatch(new RegExp(`^${name}[{ ]`, 'm'));
  });

  it('does not wait out the lease of its killed predecessor', async () => {
    await expectUndisturbed(() => fleet.hubProcess.restart('kill'));
  });

  it('pauses while its API server is silent, sends agents away, and goes on in the same process', async () => {
    const hub = fleet.hubProcess;
    const [pid, holder] = [hub.pid, await leaseHolder()];
    await expectUndisturbed(async () => {
      fleet.hub.apiServer.pause();
      try {
        await expectMetric(hub, 'skein_connected_clusters', 0);
        await expectMetric(hub, LEADING, 0);
        await eventually(async () => expect((await fetch(`${hub.httpUrl}/readyz`)).status).toBe(503));
      } finally {
        fleet.hub.apiServer.resume();
      }
    });
    expect([hub.pid, await leaseHolder()]).toEqual([pid, holder]);
  });
});

describe('a standby', () => {
  it('takes over when the leader is killed', async () => {
    const [leader, standby] = await leaderAndStandby();
    await expectUndisturbed(() => leader.kill().then(shortenLease));
    await expectMetric(standby, LEADING, 1);
  });

  it('takes over from a frozen leader, which exits when it wakes', async () => {
    const [leader] = await leaderAndStandby();
    await expectUndisturbed(() => {
      leader.pause();
      return shortenLease();
    });
    await expectUndisturbed(async () => {
      leader.resume();
      expect(await leader.exited).toBe(1);
    });
    expect(leader.tail(5)).toContain('lost the lease');
  });

  it('is handed the lease by a leader that is stopped', async () => {
    const [leader] = await leaderAndStandby();
    const holder = await leaseHolder();
    await expectUndisturbed(async () => {
      expect(await leader.stop()).toBe(0);
      expect(await leaseHolder()).not.toBe(holder);
    });
    await fleet.hubs[1]?.stop();
    await shortenLease();
    await fleet.hubProcess.start();
    pointAgentsAt(fleet.hubProcess);
  });
});

describe('certificates', () => {
  it('move to a new CA without any cluster joining again, and the old CA goes only when nothing needs it', async () => {
    const west = fleet.member('west');
    const before = await readHubInfo(fleet.hub.client);
    const { certificate } = await enrol(fleet, 'retired');
    const token = await fleet.createToken();
    await expectUndisturbed(async () => {
      await west.agent.stop();
      await skein(fleet, 'ca rotate');
      await eventually(async () => expect(await skein(fleet, 'ca status')).toMatch(/new CA: retired, west\n/));
      expect(await skein.try(fleet, 'ca finish')).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(parseToken(token).id),
      });
      await (await Caller.to(fleet)).join(token, 'latecomer');
      await west.agent.start();
      await eventually(async () => expect(await skein(fleet, 'ca status')).toMatch(/new CA: latecomer, retired\n/));

      const connected = await Caller.to(fleet, certificate);
      await connected.renew();
      await skein(fleet, 'ca finish --force --yes');
      await eventually(() =>
        expect(connected.renew()).rejects.toMatchObject({ details: expect.stringContaining('not from this hub') }),
      );
      closeCallers();
      await remove(fleet.hub, memberCluster('retired'), memberCluster('latecomer'));
      await Promise.all(fleet.members.map(({ agent }) => agent.restart()));
    });
    const after = await readHubInfo(fleet.hub.client);
    expect(after?.hubId).toBe(before?.hubId);
    expect(caPin(after?.['ca.crt'] ?? '')).not.toBe(caPin(before?.['ca.crt'] ?? ''));
  });

  it('renew unnoticed, and a cluster that was away past expiry says so and joins again with its workloads', async () => {
    const [east, west] = [fleet.member('east'), fleet.member('west')];
    const expiryOf = async (name: string) =>
      Date.parse((await read(fleet.hub, memberCluster(name)))['status'].certificateExpiresAt);
    // An agent has the last third of this to renew in.
    const lifetimeMs = 15_000;
    const uid = (await read(west, steady)).metadata.uid;
    fleet.hubProcess.args.push('--certificate-lifetime', `${lifetimeMs}ms`, '--lease-renew-deadline', '1m');
    await fleet.hubProcess.restart();
    // A rotation makes every agent renew now.
    await skein(fleet, 'ca rotate');
    for (const { name } of fleet.members)
      await eventually(async () => expect(await expiryOf(name)).toBeLessThan(Date.now() + 60_000));
    await west.agent.stop();

    const [first, ready] = [await expiryOf('east'), await expectCondition(fleet.hub, memberCluster('east'), 'Ready')];
    // That takes two renewals.
    await eventually(async () => expect(await expiryOf('east')).toBeGreaterThanOrEqual(first + lifetimeMs));
    await eventually(async () => expect(await expiryOf('west')).toBeLessThan(Date.now() - 1000));
    expect(await expectCondition(fleet.hub, memberCluster('east'), 'Ready')).toEqual(ready);
    await expectChangesFlow([east]);

    const logged = west.agent.log().length;
    await west.agent.start();
    await eventually(() => expect(west.agent.log().slice(logged)).toMatch(/token create --cluster-name west/));
    writeFileSync(west.tokenFile, await fleet.createToken({ clusterName: 'west' }));
    await expectChangesFlow();
    expect((await read(west, steady)).metadata.uid).toBe(uid);
  });
});
