import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { Need } from '../../model/member.ts';
import type { Report } from '../../model/report.ts';
import { TypeCatalog } from '../../model/type-catalog.ts';
import type { Rendered } from '../../model/works.ts';
import { firstNeed, needOf } from './needs.ts';

const rendered = { digest: 'new' } as Rendered;
const types = new TypeCatalog({
  types: [{ groupKind: 'example.com/Store', versions: ['v1beta1'] }],
  failedGroups: ['down.example.com'],
  failed: false,
});

function reportOf(state: string, status: object = {}, health: string | null = 'Healthy', digest = 'new'): Report {
  const report = { state, digest, observed: { status }, shared: {} } as unknown as Report;
  if (health) Object.assign(report.shared, { healthCheck: { of: report, healthResult: { health } } });
  return report;
}

const applied = (status?: object, health?: string | null) => reportOf('Applied', status, health);
const ROLLED_OUT = { replicas: 2, updatedReplicas: 2 };
const PARTLY = { replicas: 2, updatedReplicas: 1 };

test.each([
  ['apps/Deployment', 'has not been reported', undefined, 'NotUpdated'],
  ['apps/Deployment', 'was refused', reportOf('ApplyFailed'), 'NotUpdated'],
  ['apps/Deployment', 'is held for a hotfix', reportOf('Held'), 'NotUpdated'],
  ['apps/Deployment', 'is reported at its earlier content', reportOf('Applied', {}, 'Healthy', 'old'), 'NotUpdated'],
  ['apps/Deployment', 'has not been checked', applied(ROLLED_OUT, null), 'RollingOut'],
  ['apps/Deployment', 'is rolling out', applied(PARTLY, 'Progressing'), 'RollingOut'],
  ['apps/Deployment', 'has failed', applied(PARTLY, 'Unhealthy'), 'RollingOut'],
  ['apps/Deployment', 'rests, paused, with only older pods', applied({ replicas: 2 }), 'RollingOut'],
  ['apps/Deployment', 'is rolled out', applied(ROLLED_OUT), undefined],
  ['apps/Deployment', 'is scaled to zero', applied(), undefined],
  ['apps/Deployment', "is someone else's", reportOf('AlreadyExists'), undefined],
  ['apps/StatefulSet', 'rests at its partition', applied(PARTLY), 'RollingOut'],
  ['apps/DaemonSet', 'rests under OnDelete', applied({ currentNumberScheduled: 2 }), 'RollingOut'],
  ['apps/DaemonSet', 'is rolled out', applied({ currentNumberScheduled: 2, updatedNumberScheduled: 2 }), undefined],
  ['batch/CronJob', 'has a Job running', applied({ active: [{ name: 'a' }] }), 'RollingOut'],
  ['batch/CronJob', 'has none running', applied(), undefined],
  ['networking.k8s.io/Ingress', 'has no address', applied({}, 'Progressing'), undefined],
  ['example.com/Shop', 'has older replicas', applied(PARTLY), 'RollingOut'],
  ['example.com/Shop', 'does not count updated replicas', applied({ replicas: 2 }), undefined],
  ['example.com/Shop', 'lacks its type', reportOf('TypeMissing'), undefined],
  ['example.com/Store', 'lacks only its new version', reportOf('TypeMissing'), 'NotUpdated'],
  ['down.example.com/Shop', 'may lack its type', reportOf('TypeMissing'), 'NotUpdated'],
])('a %s that dropped its reference and %s', (kind, _, report, because) => {
  expect(needOf({ key: `${kind}/shop/web`, rendered, report, reference: undefined, types })).toBe(because);
});

test.each([
  ['apps/Deployment', 'Required', applied(ROLLED_OUT), 'Required'],
  ['apps/Deployment', 'Optional', applied(PARTLY, 'Unhealthy'), undefined],
  ['batch/Job', 'Required', applied({ active: 1 }, 'Progressing'), 'Required'],
  ['batch/Job', 'Required', applied({ conditions: [{ type: 'Failed', status: 'True' }] }, 'Unhealthy'), undefined],
  ['/Pod', 'Required', applied({ phase: 'Succeeded' }), undefined],
] as const)('a %s whose reference is still %s (%#)', (kind, reference, report, because) => {
  expect(needOf({ key: `${kind}/shop/web`, rendered, report, reference, types })).toBe(because);
});

test('a user that is no longer placed needs its dependency until it is gone', () => {
  const copy = { key: 'apps/Deployment/shop/web', rendered: undefined, reference: undefined, types };
  expect(needOf({ ...copy, report: reportOf('Leftover') })).toBe('Removing');
  expect(needOf({ ...copy, report: undefined })).toBeUndefined();
});

test('leftovers go after their users, cycles included, and exactly those stay that a live object reaches', async () => {
  const LEFTOVERS = ['a', 'b', 'c', 'd', 'e'];
  const reference = fc.tuple(fc.constantFrom('live', ...LEFTOVERS, ...LEFTOVERS), fc.constantFrom(...LEFTOVERS));
  await fc.assert(
    fc.property(fc.array(reference, { maxLength: 8 }), (all) => {
      const references = all.filter(([user, dependency]) => user !== dependency);
      const reachedFrom = (start: string) => {
        const reached = new Set([start]);
        for (const each of reached) for (const [user, used] of references) if (user === each) reached.add(used);
        return reached;
      };
      const present = new Set(['live', ...LEFTOVERS]);
      const usersOf = (key: string) => references.filter(([user, used]) => used === key && present.has(user));
      const needsOf = (key: string) =>
        usersOf(key).map(([user]): Need => ({ user, because: user === 'live' ? 'Required' : 'Removing' }));
      for (let going = ['']; going.length > 0;) {
        going = LEFTOVERS.filter((key) => present.has(key) && !firstNeed(key, needsOf));
        for (const key of going) for (const [user] of usersOf(key)) expect(reachedFrom(key)).toContain(user);
        for (const key of going) present.delete(key);
      }
      expect(present).toEqual(reachedFrom('live'));
    }),
    { seed: 12, numRuns: 500 },
  );
});
