import { describe, expect, jest, test } from '@jest/globals';
import { cloneJson, jsonEqual } from '@skein/kube';
import * as fc from 'fast-check';
import { conditionOf } from '../model/fields.ts';
import { aggregateOf, HUB_GENERATION, hubObject, MEMBER_GENERATION, type Report } from '../fleets.fixture.ts';
import { Interpreters } from '../interpreters.ts';

const interpreters = new Interpreters();
const workload = (kind: string, replicas = 2) =>
  hubObject('apps/v1', kind, { spec: { replicas }, status: { observedGeneration: HUB_GENERATION - 1 } });

function pods(replicas: number, ready: number, updated = replicas, more: object = {}) {
  const counters = { replicas, readyReplicas: ready, availableReplicas: ready, updatedReplicas: updated };
  const daemons = { desiredNumberScheduled: 2, updatedNumberScheduled: updated, numberAvailable: ready };
  return { status: { observedGeneration: MEMBER_GENERATION, ...counters, ...daemons, ...more } };
}

const DONE = pods(2, 2);
const DEADLINE = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', message: 'too slow' };
const statusOf = async (...call: [any, Report[], object?]): Promise<any> =>
  (await aggregateOf(interpreters, ...call)).status;

describe('a Deployment', () => {
  test('sums a finished fleet', async () => {
    expect(await statusOf(workload('Deployment'), [DONE, DONE, DONE])).toMatchObject({
      observedGeneration: HUB_GENERATION,
      replicas: 6,
      updatedReplicas: 6,
      availableReplicas: 6,
      conditions: [
        { type: 'Available', status: 'True' },
        { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
      ],
    });
  });

  test.each<[string, Report, object]>([
    ['has not reported', undefined, { availableReplicas: 4, unavailableReplicas: 2, observedGeneration: 2 }],
    ['is unreachable', { ...DONE, reachable: false }, { availableReplicas: 4, unavailableReplicas: 2 }],
    ['runs older content', { ...DONE, current: false }, { availableReplicas: 6, observedGeneration: 2 }],
  ])('counts a cluster that %s as not updated, and names it', async (_, west, expected) => {
    const status = await statusOf(workload('Deployment'), [DONE, DONE, west]);
    expect(status).toMatchObject({ replicas: 6, updatedReplicas: 4, ...expected });
    expect(conditionOf(status, 'Reconciling')?.message).toMatch(/ west$/);
  });

  test('shows a failure at once, though another cluster has not reported', async () => {
    const status = await statusOf(workload('Deployment'), [undefined, pods(2, 0, 2, { conditions: [DEADLINE] })]);
    expect(status.observedGeneration).toBe(HUB_GENERATION);
    expect(conditionOf(status, 'Progressing')).toMatchObject({ ...DEADLINE, message: 'north: too slow' });
    expect(conditionOf(status, 'Stalled')?.status).toBe('True');
    expect(conditionOf(status, 'Reconciling')).toBeUndefined();
  });

  test('does not blame new content for the deadline that old content passed', async () => {
    const status = await statusOf(workload('Deployment'), [
      { ...pods(2, 0, 2, { conditions: [DEADLINE] }), current: false },
    ]);
    expect(conditionOf(status, 'Progressing')?.reason).toBe('ReplicaSetUpdated');
  });

  test('is not rewritten as clusters apply it, before any has a status', async () => {
    const first = await aggregateOf(interpreters, workload('Deployment'), [undefined, undefined]);
    expect(await aggregateOf(interpreters, first, [{ status: {} }, undefined])).toEqual(first);
    expect(await aggregateOf(interpreters, first, [{ status: {} }, {}])).toEqual(first);
  });

  test('keeps the true totals in a message when scaled', async () => {
    const status = await statusOf(workload('Deployment'), [DONE, DONE, pods(2, 1)], { replicaCounts: 'Scaled' });
    expect(status).toMatchObject({ replicas: 2, readyReplicas: 1 });
    expect(conditionOf(status, 'CountersScaled')?.message).toMatch(/^5 of 6 replicas ready/);
  });
});

/** What `kubectl rollout status` decides from an object. */
function kubectlIsDone({ kind, spec, status: s }: any): boolean {
  const [replicas, updated, ready, available] = [
    'replicas',
    'updatedReplicas',
    'readyReplicas',
    'availableReplicas',
  ].map((field) => s[field] ?? 0);
  if ((s.observedGeneration ?? 0) < HUB_GENERATION || conditionOf(s, 'Progressing')?.reason === DEADLINE.reason)
    return false;
  if (kind === 'Deployment') return updated >= spec.replicas && replicas <= updated && available >= updated;
  if (kind === 'StatefulSet') return ready >= spec.replicas && updated >= spec.replicas;
  return (
    (s.updatedNumberScheduled ?? 0) >= s.desiredNumberScheduled && (s.numberAvailable ?? 0) >= s.desiredNumberScheduled
  );
}

const mostly = (value: boolean) => fc.nat(5).map((n) => (n === 0 ? !value : value));
const reports = fc.option(
  fc
    .tuple(mostly(true), fc.nat(3), fc.nat(3), fc.nat(3), mostly(true), mostly(true), mostly(true), mostly(false))
    .map(([finished, replicas, ready, updated, seen, current, reachable, refused]) => {
      const counts = finished ? [2, 2, 2] : [replicas, Math.min(ready, replicas), Math.min(updated, replicas)];
      const observedGeneration = MEMBER_GENERATION - Number(!seen);
      const failure = refused && !current ? { reason: 'ApplyFailed', message: 'refused' } : undefined;
      return { ...pods(counts[0], counts[1], counts[2], { observedGeneration }), current, reachable, failure };
    }),
  { nil: undefined },
);

test.each(['Deployment', 'StatefulSet', 'DaemonSet'])(
  'a %s reads as done exactly when every cluster is, and an unchanged fleet changes nothing',
  async (kind) => {
    const isDone = (report: any) =>
      report?.current &&
      report.reachable &&
      report.status.observedGeneration === MEMBER_GENERATION &&
      report.status.readyReplicas >= 2 &&
      report.status.updatedReplicas >= 2 &&
      (kind === 'DaemonSet' ||
        (kind === 'StatefulSet'
          ? report.status.replicas === 2
          : report.status.readyReplicas === report.status.replicas &&
            report.status.updatedReplicas === report.status.replicas));
    const history = fc.array(fc.array(reports, { maxLength: 3 }), { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(history, fc.constantFrom('Total', 'Scaled'), async (fleets, replicaCounts) => {
        let object = workload(kind);
        for (const fleet of fleets) {
          const [given, untouched] = [object, cloneJson(object)];
          object = await aggregateOf(interpreters, given, fleet, { replicaCounts });
          expect(given).toEqual(untouched);
          const done = fleet.length > 0 && fleet.every(isDone);
          expect(kubectlIsDone(object)).toBe(done);
          expect(['Reconciling', 'Stalled'].some((type) => conditionOf(object.status, type))).toBe(!done);
          const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
          const again = await aggregateOf(interpreters, object, fleet, { replicaCounts });
          clock.mockRestore();
          expect(jsonEqual(again, object)).toBe(true);
        }
      }),
      { seed: 4, numRuns: 500 },
    );
  },
);
