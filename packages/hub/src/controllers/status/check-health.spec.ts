import { afterEach, expect, jest, test } from '@jest/globals';
import { HOOKS } from '../../model/timing.ts';
import { checkHealth } from './check-health.ts';

afterEach(() => void jest.useRealTimers());

test.each([
  [true, 'Unhealthy'],
  [false, 'Healthy'],
])('with changesWithTime %s, an unchanged report is %s after a while', async (changesWithTime, later) => {
  jest.useFakeTimers({ now: 0 });
  const interpreter: any = { health: async () => ({ health: Date.now() ? 'Unhealthy' : 'Healthy', changesWithTime }) };
  const copy: any = {
    report: { digest: 'a', shared: {} },
    rendered: { digest: 'a' },
    plan: { placement: { spec: {} } },
    observed: () => ({}),
  };
  const healthAt = async (nowMs: number) => {
    jest.setSystemTime(nowMs);
    copy.report.shared.healthCheck = await checkHealth(copy, interpreter, 1);
    return copy.report.shared.healthCheck.healthResult.health;
  };
  expect(await healthAt(0)).toBe('Healthy');
  expect(await healthAt(HOOKS.clockRecheckMs - 1)).toBe('Healthy');
  expect(await healthAt(HOOKS.clockRecheckMs)).toBe(later);
});
