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
  expectObject,
  memberCluster,
  newNamespace,
  placement,
  read,
  remove,
  skein,
  useFleet,
  writesDuring,
  type AnyObject,
} from '../support/index.ts';
import { Caller, closeCallers, enrol, metric } from './caller.ts';

const SHORT_LEASE = ['--lease-duration', '3s', '--lease-renew-deadline', '2500ms', '--lease-renew-period', '250ms'];
const LEADING = `leader_election_master_status{name="${HUB_LEASE}"}`;

const fleet = useFleet({ members: 2, hubPlane: { controllers: 'none', exclusive: true }, hubArgs: SHORT_LEASE });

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
  const writes = await writesDuring(fleet.members, () => action().then(() => expectChangesFlow()), /secrets$/);
  expect(writes).toEqual({ 'east: APPLY configmaps': 1, 'west: APPLY configmaps': 1 });
}

async function leaseHolder() {
  return (await fleet.hub.client.get<Lease>(LEASES, { namespace: HUB_NAMESPACE, name: HUB_LEASE }))?.spec
    ?.holderIdentity;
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
  await eventually(async () => expect(await metric(standby, 'skein_passed_through_connections')).toBe(2));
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
    expect(await metric(hub, LEADING)).toBe(1);
    expect(await metric(hub, 'skein_connected_clusters')).toBe(2);
    await eventually(async () => expect(await metric(hub, 'skein_propagation_seconds_count')).toBeGreaterThan(0));
    for (const expiry of ['skein_ca_expiry_timestamp_seconds', 'skein_agent_certificate_expiry_timestamp_seconds'])
      await eventually(async () => expect(await metric(hub, expiry)).toBeGreaterThan(Date.now() / 1000));
    const text = await (await fetch(`${hub.httpUrl}/metrics`)).text();
    const usual = ['controller_runtime_reconcile_total', 'workqueue_depth', 'rest_client_requests_total'];
    for (const name of [...usual, 'skein_drifted_objects']) expect(text).toMatch(new RegExp(`^${name}[{ ]`, 'm'));
  });

  it('does not wait out the lease of its killed predecessor', async () => {
    const hub = fleet.hubProcess;
    const usual = hub.args;
    hub.args = [...usual, '--lease-duration', '1h'];
    await hub.restart();
    hub.args = usual;
    await expectChangesFlow();
    await expectUndisturbed(() => hub.restart('kill'));
  });

  it('pauses while its API server is silent, sends agents away, and goes on in the same process', async () => {
    const hub = fleet.hubProcess;
    const [pid, holder] = [hub.pid, await leaseHolder()];
    await expectUndisturbed(async () => {
      fleet.hub.apiServer.pause();
      try {
        await eventually(async () => expect(await metric(hub, 'skein_connected_clusters')).toBe(0));
        expect(await metric(hub, LEADING)).toBe(0);
        expect((await fetch(`${hub.httpUrl}/readyz`)).status).toBe(503);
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
    await expectUndisturbed(() => leader.kill());
    expect(await metric(standby, LEADING)).toBe(1);
  });

  it('takes over from a frozen leader, which exits when it wakes', async () => {
    const [leader] = await leaderAndStandby();
    await expectUndisturbed(() => Promise.resolve(leader.pause()));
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
    const lifetimeMs = 6000;
    const uid = (await read(west, steady)).metadata.uid;
    fleet.hubProcess.args.push('--certificate-lifetime', `${lifetimeMs}ms`);
    await fleet.hubProcess.restart();
    // A rotation makes every agent renew now.
    await skein(fleet, 'ca rotate');
    for (const { name } of fleet.members)
      await eventually(async () => expect(await expiryOf(name)).toBeLessThan(Date.now() + 60_000));
    await west.agent.stop();

    const [first, ready] = [await expiryOf('east'), await expectCondition(fleet.hub, memberCluster('east'), 'Ready')];
    await eventually(async () => expect(await expiryOf('east')).toBeGreaterThanOrEqual(first + 3 * lifetimeMs));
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
