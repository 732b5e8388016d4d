import { afterEach, expect, test } from '@jest/globals';
import { Receipt_Outcome, type MemberCluster, type ObjectReport } from '@skein/common';
import { silentLog, Topic } from '@skein/kube';
import { Fleet } from '../../state/fleet.ts';
import { PruneController, type PruneOptions } from './prune.ts';

const [PLACEMENT, KEY] = ['team/web', '/ConfigMap/team/settings'];
const stops: (() => unknown)[] = [];

afterEach(async () => {
  for (const stop of stops.splice(0)) await stop();
});

/** One connected cluster that has accepted assignment `a` and has one leftover, which is gone from the hub. */
function start() {
  const cluster = { metadata: { name: 'east' }, spec: {} } as MemberCluster;
  const fleet = new Fleet(60_000);
  const member = fleet.add(cluster);
  const removals: unknown[] = [];
  const target = { role: 'Chosen', spec: {}, works: new Map(), assignment: { digest: 'a' } };
  const placement = { metadata: { namespace: 'team', name: 'web' }, spec: {} };
  const plan = { key: PLACEMENT, placement, targets: new Map([['east', target]]) };
  const published = new Topic<void>();
  const controller = new PruneController({
    log: silentLog,
    fleet,
    plans: { published, failed: new Topic(), get: () => plan, maySelect: () => false, isOutdated: () => false },
    stores: { clusters: { get: () => cluster, onChange: () => () => {} }, placementsReaching: () => [] },
    objects: { find: () => undefined, knownAbsent: () => true },
    barrier: { wait: () => Promise.resolve() },
    policies: { get: () => undefined },
  } as unknown as PruneOptions);
  stops.push(() => controller.stop());

  member.link = { congested: false, send: ({ body }) => void removals.push(body?.value) };
  member.complete = true;
  const report = { placement: PLACEMENT, key: KEY, state: 'Leftover', digest: '', message: '' };
  member.take({ ...report, observedJson: new Uint8Array(), drift: [], pods: [] } as unknown as ObjectReport);
  const receipt = { assignmentDigest: 'a', outcome: Receipt_Outcome.ACCEPTED, heldRevision: '', message: '' };
  member.reportsOf(PLACEMENT).receipt = receipt;

  /** Publishes a plan with this assignment, and lets the controller decide, pass the barrier and decide again. */
  const assign = async (digest: string): Promise<void> => {
    target.assignment = { digest };
    published.emit();
    for (let turn = 0; turn < 4; turn++) await new Promise(setImmediate);
  };
  return { assign, removals };
}

test('sends a removal once for each assignment', async () => {
  const { assign, removals } = start();
  await assign('a');
  await assign('a');
  expect(removals).toMatchObject([{ assignmentDigest: 'a', keys: [KEY] }]);
});

test('sends a removal again when its assignment returns before the one in between is answered', async () => {
  const { assign, removals } = start();
  await assign('a');
  await assign('b');
  expect(removals).toHaveLength(1);
  await assign('a');
  expect(removals).toMatchObject([{ keys: [KEY] }, { assignmentDigest: 'a', keys: [KEY] }]);
});
