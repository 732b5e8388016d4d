import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { reservePort, startPrometheus, type Prometheus } from '@skein/sandbox';
import {
  apply,
  configMap,
  eventually,
  expectCondition,
  expectMetric,
  expectQuiet,
  kubectl,
  metric,
  newNamespace,
  placement,
  read,
  skein,
  useFleet,
} from '../support/index.ts';
import { bindingOn, expectAcross, expectReason, restartHub } from './support.ts';

/** By namespace: the share of requests that fail. Another team's is always too high. */
const errors = new Map([['bank', 0.9]]);
const port = await reservePort();
let prometheus: Prometheus;
beforeAll(async () => {
  const metrics = () =>
    [...errors].map(([namespace, value]) => `errors{namespace="${namespace}",on="east"} ${value}`).join('\n');
  prometheus = await startPrometheus({ port, metrics });
});
afterAll(() => prometheus.stop());
const fleet = useFleet({
  members: [{ name: 'east', agentArgs: ['--prometheus-url', `http://127.0.0.1:${port}`] }, 'west'],
});

const check = { name: 'errors', promql: 'max(errors{on="${cluster.name}"})', max: '0.01', interval: '1s' };
const version = (live) => live.data.version;

/** Waits until Prometheus has scraped the value, so that no check is judged by the one before. */
async function setErrors(namespace: string, value: number) {
  errors.set(namespace, value);
  const query = new URLSearchParams({ query: `errors{namespace="${namespace}"}` });
  await eventually(async () => {
    const answer = await (await fetch(`${prometheus.url}/api/v1/query?${query}`)).json();
    expect(answer).toMatchObject({ data: { result: [{ value: [expect.any(Number), String(value)] }] } });
  });
}

function checked(namespace: string, cluster: string, more: object = {}, stage: object = {}) {
  const stages = [{ name: 'canary', clusters: { names: [cluster] }, checks: [check], ...stage }];
  return placement(namespace, 'web', {
    resources: [{ kind: 'ConfigMap', name: 'settings' }],
    rollout: { stages, ...more },
  });
}

// This one comes first, since Prometheus takes some seconds to begin scraping.
test('halts at the deadline on a cluster that has no Prometheus', async () => {
  const namespace = await newNamespace(fleet.hub);
  const app = checked(namespace, 'west', { progressDeadline: '1s' });
  await apply(fleet.hub, configMap(namespace, 'settings'), app);
  await expectReason(
    fleet,
    app,
    'ProgressDeadlineExceeded',
    'check errors has no result on west: its agent has no Prometheus',
  );
});

test("passes on its own namespace's metrics, halts on a bad value for good, and checks again on a retry", async () => {
  const namespace = await newNamespace(fleet.hub);
  const settings = (value: string) => configMap(namespace, 'settings', { version: value });
  const app = checked(namespace, 'east', {}, { soak: '1s' });
  await apply(fleet.hub, settings('1'), app);
  await expectReason(fleet, app, 'Soaking', 'check errors has no result on east: the query returned no data');
  await setErrors(namespace, 0.002);
  await expectCondition(fleet.hub, app, 'Ready');

  const halts = ['skein_rollout_steps_total{step="RolloutHalted"}', 'skein_held_rollouts{reason="Halted"}'];
  const before = await Promise.all(
    halts.map(async (series) => [series, await metric(fleet.hubProcess, series)] as const),
  );
  await setErrors(namespace, 0.25);
  await apply(fleet.hub, settings('2'));
  const cause = 'check errors has failed on east: 0.25 is above the maximum of 0.01';
  await expectReason(fleet, app, 'CheckFailed', `revision 2 is halted in stage canary: ${cause}`);
  await expectMetric(fleet.member('east').agent, 'skein_agent_checks_total{result="failed"}', 1);
  const results = [{ name: 'errors', state: 'Failed', value: '0.25' }];
  const expectResults = () =>
    eventually(async () =>
      expect((await bindingOn(fleet, namespace, 'east')).status.checks).toMatchObject({ revision: 2, results }),
    );
  await expectResults();

  const plugin = (...words: string[]) => skein.try(fleet.hub, [...words, '-n', namespace]);
  await eventually(async () => {
    expect((await plugin('status', 'placement/web')).stdout).toMatch(/errors +east +2 +Failed +0\.25 +at most 0\.01/);
    expect((await plugin('why', 'placement/web')).stdout).toContain(
      'has failed a check on east: for errors, 0.25 is above',
    );
    const events = await kubectl(fleet.hub, ['events', '-n', namespace, '--types', 'Warning']);
    expect(events).toContain(`revision 2 was halted in stage canary: ${cause}`);
  });
  for (const [series, value] of before) await expectMetric(fleet.hubProcess, series, value + 1);

  await setErrors(namespace, 0.001);
  await Promise.all([restartHub(fleet), fleet.member('east').agent.restart()]);
  await expectQuiet(fleet.hub);
  await expectResults();
  await expectCondition(fleet.hub, app, 'Stalled', { reason: 'CheckFailed' });
  await expectAcross(fleet, settings('1'), version, { east: '2', west: '1' });

  await skein(fleet.hub, ['rollout', 'retry', 'placement/web', '-n', namespace]);
  await expectAcross(fleet, settings('2'), version, { east: '2', west: '2' });
  await expectCondition(fleet.hub, app, 'Ready');
  const { timeline } = (await read(fleet.hub, app)).status;
  // A status write may skip a soak, but none of these.
  const steps = timeline
    .filter(({ revision, step }) => revision === 2 && step.startsWith('Rollout'))
    .map(({ step }) => step);
  expect(steps).toEqual(['RolloutStarted', 'RolloutHalted', 'RolloutResumed', 'RolloutCompleted']);
});

test.each([
  [{ max: undefined }, 'a check needs min, max or both'],
  [{ min: 1 }, 'min cannot be above max'],
  [{ max: '1%' }, 'should match'],
])('refuses the bounds %j', async (bounds, cause) => {
  const app = checked('default', 'east', {}, { checks: [{ ...check, ...bounds }] });
  await expect(apply(fleet.hub, app)).rejects.toThrow(cause);
});
