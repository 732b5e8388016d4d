import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { nameKey } from '@skein/kube';
import { apply, configMap, eventually, patch, read, remove, type Fleet } from '../support/index.ts';
import { CHECKS, type Check } from './checks.ts';
import { finished } from './controllers.ts';
import { objectManifest, placementManifest, placementType, TYPES } from './intent.ts';
import { FaultRun, startFaultFleet } from './run.ts';
import { SCENARIOS } from './scenarios/index.ts';

const SEED = 1;
const FAULTS = 30;
const FAULTS_IN_RESTORE = 3;
/** Each has a relative here that feeds the same checks. */
const LONG_RUN_ONLY = ['hooks', 'shares', 'failover-divided', 'halt-relabelled', 'halt-dropped', 'churn'];
/** These have no relative here, and would make this short run longer. A freeze holds up every other scenario. */
const LEFT_OUT = { scenarios: ['freeze', 'config'], checks: ['freeze-holds', 'config-restarts-once'] };

let fleet: Fleet;
let run: FaultRun;

beforeAll(async () => {
  fleet = await startFaultFleet(2);
  run = new FaultRun(fleet, {
    seed: SEED,
    scenarios: SCENARIOS.filter(({ name }) => ![...LONG_RUN_ONLY, ...LEFT_OUT.scenarios].includes(name)),
  });
  await run.populate();
}, 240_000);

afterAll(async () => {
  await run?.stop();
  await fleet?.stop();
});

test('every check holds through faults, scenarios and a restore', async () => {
  await run.disturb(FAULTS - FAULTS_IN_RESTORE);
  await run.converge();
  await run.restore(FAULTS);
  await run.converge();
  await run.goQuiet(2000);
  expect(run.verdicts.violations).toEqual([]);
  // Only a scenario's second episode withdraws its first.
  const idle = CHECKS.filter((check) => check !== 'withdrawal-ends' && run.verdicts.cases.get(check) === 0);
  expect(idle).toEqual(LEFT_OUT.checks);
}, 400_000);

function expectViolation(check: Check, pattern: RegExp): Promise<void> {
  return eventually(() => expect(run.verdicts.failures(check)).toContainEqual(expect.stringMatching(pattern)));
}

/** Each test does by hand what Skein must never do. */
describe('the checks notice', () => {
  const [name, namespace] = ['witnessed', 'red'];
  const web = { kind: 'Deployment' as const, namespace, name, groups: [name], version: 0 };
  const owner = { namespace, name, step: 0, edits: 0, clusters: { names: ['member-1'] }, staged: false };

  const putWeb = () =>
    run.make(({ intent, step }) => {
      const wanted = { ...web, version: step };
      const next = { ...intent, objects: new Map(intent.objects).set(nameKey(web), wanted) };
      return { kind: 'by hand', next, write: (client) => client.apply(TYPES.Deployment, objectManifest(wanted)) };
    });
  const putOwner = (edits: number) =>
    run.make(({ intent, step }) => {
      const wanted = { ...owner, step, edits };
      const next = { ...intent, placements: new Map(intent.placements).set(nameKey(owner), wanted) };
      return {
        kind: 'by hand',
        next,
        write: (client) => client.apply(placementType(owner), placementManifest(wanted)),
      };
    });

  beforeAll(async () => {
    await putWeb();
    await putOwner(0);
    await run.converge();
  });

  test('a wanted object that is deleted, although the agent puts it back', async () => {
    await remove(fleet.member('member-1'), objectManifest(web));
    await expectViolation('wanted-copy-stays', /red\/witnessed on member-1 was deleted while it was wanted/);
  });

  test('a program that ends by itself', async () => {
    await fleet.member('member-2').agent.kill();
    await expectViolation('no-crash', /member-2\/skein-agent crashed/);
  });

  test('writes that go on', async () => {
    let count = 0;
    const write = () => apply(fleet.hub, configMap('default', 'noise', { count: String(count++) })).catch(() => {});
    const timer = setInterval(() => void write(), 50);
    // A stalled machine may make no write for a second.
    await eventually(async () => !(await run.goQuiet(1000, 0))).finally(() => clearInterval(timer));
    await expectViolation('goes-quiet', /hub: \d+ APPLY configmaps/);
  });

  describe('with a member cut off from a new version', () => {
    beforeAll(async () => {
      fleet.member('member-1').link?.cut();
      await putWeb();
      await putOwner(1);
    });

    test('that the fleet has not converged', async () => {
      await run.converge(0);
      await expectViolation('converges', /red\/witnessed on member-1 (has version|is missing)/);
    });

    test('a Deployment that reads as rolled out', async () => {
      const { status } = finished(await read(fleet.hub, objectManifest(web)));
      await patch(fleet.hub, objectManifest(web), { status }, 'status');
      await expectViolation(
        'rollout-status-true',
        /red\/witnessed reads as rolled out, but version \d+ is not on member-1/,
      );
    });

    test('a Placement that reads as Ready', async () => {
      const { generation: observedGeneration } = (await read(fleet.hub, placementManifest(owner))).metadata;
      const ready = { type: 'Ready', status: 'True', reason: 'Ready', message: 'forged', observedGeneration };
      const conditions = [{ ...ready, lastTransitionTime: '2020-01-01T00:00:00Z' }];
      await patch(fleet.hub, placementManifest(owner), { status: { conditions } }, 'status');
      await expectViolation(
        'ready-true',
        /red\/witnessed is Ready after step \d+, but version \d+ of red\/witnessed on member-1/,
      );
    });
  });
});
