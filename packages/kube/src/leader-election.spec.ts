import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { consistently, eventually, startControlPlane, TcpProxy, type ControlPlane } from '../../sandbox/src/index.ts';
import { KubeClient } from './client.ts';
import { loadEndpoint } from './credentials.ts';
import { LeaderElection, type LeaderElectionOptions } from './leader-election.ts';
import { LEASES } from './resources.ts';

/** Too long to run out in a test. */
const PATIENT = { leaseDurationMs: 3_600_000, renewDeadlineMs: 600_000 };

let plane: ControlPlane;
let lease = { namespace: 'default', name: 'lease-0' };
let tests = 0;
const elections: LeaderElection[] = [];
const cleanUps: (() => Promise<unknown>)[] = [];
let mostLeaders = 0;

beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane.stop());
afterEach(async () => {
  await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
  elections.length = mostLeaders = 0;
  lease = { ...lease, name: `lease-${++tests}` };
});

/** A candidate with its own link to the API server. */
async function candidate(options: Partial<LeaderElectionOptions> = {}) {
  const link = await TcpProxy.start(new URL(plane.server).host);
  const endpoint = await loadEndpoint({ kubeconfig: plane.kubeconfig });
  const client = new KubeClient({ ...endpoint, server: `https://${link.address}` }, 'test');
  const election = new LeaderElection(client, {
    lease,
    identity: link.address,
    leaseDurationMs: 2000,
    renewDeadlineMs: 1500,
    renewPeriodMs: 100,
    onChange: () => (mostLeaders = Math.max(mostLeaders, elections.filter(({ role }) => role === 'leading').length)),
    ...options,
  });
  elections.push(election);
  const stopping = new AbortController();
  const ended = election.run(stopping.signal).catch((error: Error) => error.message);
  const stop = () => (stopping.abort(), ended);
  cleanUps.push(() => Promise.all([stop(), link.stop()]));
  const expectRole = (role: string) => eventually(() => expect(election.role).toBe(role));
  return { election, link, ended, stop, expectRole };
}

async function leaderAndFollower(options: Partial<LeaderElectionOptions> = {}) {
  const leader = await candidate(options);
  await leader.expectRole('leading');
  const follower = await candidate();
  await follower.expectRole('following');
  return { leader, follower };
}

it('elects one of several that start together', async () => {
  await Promise.all([1, 2, 3, 4].map(() => candidate(PATIENT)));
  const roles = () => elections.map(({ role }) => role).sort();
  await eventually(() => expect(roles()).toEqual(['following', 'following', 'following', 'leading']));
  expect(mostLeaders).toBe(1);
});

it('pauses a leader that is cut off before another takes over, and tells it when it is back', async () => {
  // The lease is short only once the leader is cut off, so that a stall cannot cost it the lease before.
  const { leader, follower } = await leaderAndFollower({ leaseDurationMs: PATIENT.leaseDurationMs });
  leader.link.blackHole();
  await plane.client.patch(LEASES, lease, 'merge', { spec: { leaseDurationSeconds: 2 } });
  await follower.expectRole('leading');
  expect(leader.election.role).toBe('paused');
  leader.link.restore();
  expect(await leader.ended).toMatch(/lost the lease/);
  expect(mostLeaders).toBe(1);
});

it('lets a paused leader go on when nobody took over', async () => {
  const leader = await candidate();
  await leader.expectRole('leading');
  leader.link.cut();
  await leader.expectRole('paused');
  leader.link.restore();
  await leader.expectRole('leading');
  expect(leader.election.held?.spec?.leaseTransitions).toBe(0);
});

it('hands a released lease on without waiting for it to run out', async () => {
  const { leader, follower } = await leaderAndFollower(PATIENT);
  await leader.stop();
  await leader.election.release();
  await follower.expectRole('leading');
  expect(mostLeaders).toBe(1);
});

it("waits for as long as the holder's lease says, also when it is deleted", async () => {
  const { leader, follower } = await leaderAndFollower(PATIENT);
  leader.link.cut();
  await plane.client.delete(LEASES, lease);
  await consistently(() => follower.election.role !== 'leading', { forMs: 2500 });
  leader.link.restore();
  await eventually(() => expect(follower.election.held?.spec?.holderIdentity).toBe(leader.link.address));
});

it('notices a lease that has gone back in time before it confirms it', async () => {
  let rollbacks = 0;
  const { election, expectRole } = await candidate({
    ...PATIENT,
    renewPeriodMs: 60_000,
    onRollback: () => rollbacks++,
  });
  await expectRole('leading');
  await plane.client.patch(LEASES, lease, 'merge', { metadata: { labels: { edited: 'yes' } } });
  await election.confirm();
  expect(rollbacks).toBe(0);
  await plane.client.patch(LEASES, lease, 'merge', { spec: { renewTime: '2020-01-01T00:00:00.000000Z' } });
  await election.confirm();
  expect(rollbacks).toBe(1);
});

it('is never a follower on its way to a free lease', async () => {
  const { election } = await candidate(PATIENT);
  const roles = new Set<string>();
  while (!roles.add(election.role).has('leading')) await new Promise(setImmediate);
  expect(roles).not.toContain('following');
});
