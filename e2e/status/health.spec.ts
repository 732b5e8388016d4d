// Health from a member's report to a rollout and the plugin. Pods are simulated, and the tests play the operators.
import { beforeEach, expect, test } from '@jest/globals';
import { findCondition } from '@skein/kube';
import { across, expectReason } from '../placement/support.ts';
import {
  apply,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  newNamespace,
  placement,
  read,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { interpreterNamed, report } from './expectations.ts';

const fleet = useFleet({ members: [{ name: 'east', controllers: 'workloads' }, 'west'] });
const east = () => fleet.member('east');
const ON_EAST = { clusters: { names: ['east'] } };
let namespace: string;

beforeEach(async () => void (namespace = await newNamespace(fleet.hub)));

const why = (words: string) => skein(fleet, `why ${words} -n ${namespace}`);
const expectWhy = (words: string, pattern: RegExp) => eventually(async () => expect(await why(words)).toMatch(pattern));

async function custom(kind: string): Promise<(heat?: number) => AnyObject> {
  for (const plane of [fleet.hub, ...fleet.members]) await apply(plane, crd('health.example', kind));
  return (heat = 1) => ({
    apiVersion: 'health.example/v1',
    kind,
    metadata: { namespace, name: 'one' },
    spec: { heat },
  });
}

test('an object that its operator has not seen is not healthy, until its kind is declared to need no status', async () => {
  const [recipe, app] = [await custom('Recipe'), placement(namespace, 'app', ON_EAST)];
  await apply(fleet.hub, recipe(), app);
  await expectReason(fleet, app, 'Progressing', 'its operator has not seen it');
  const target = { apiVersion: 'health.example/v1', kind: 'Recipe' };
  await apply(fleet.hub, interpreterNamed('recipes', { target, rules: { health: { statusOptional: true } } }));
  await expectCondition(fleet.hub, app, 'Ready');
  await expectWhy('recipe/one', /^Available: .*\n {2}Judged by ResourceInterpreter recipes\./);

  await report(east(), recipe(), { phase: 'Toasty' });
  await expectReason(fleet, app, 'HealthUnknown', 'status.phase is Toasty');
  await expectWhy('recipe/one', /^HealthUnknown: .*\n {2}Judged by the general rule, from status\.phase\./);
});

test('a failure halts the rollout at once, and the rollout goes on when the object recovers', async () => {
  const oven = await custom('Oven');
  const app = placement(namespace, 'app', { rollout: { stages: [{ name: 'canary', ...ON_EAST }] } });
  const says = (type: string) => (observedGeneration: number) => ({
    conditions: [{ type, status: 'True', reason: 'Checked', observedGeneration }],
  });
  await apply(fleet.hub, oven(), app);
  for (const member of fleet.members) await report(member, oven(), says('Available'));
  await expectCondition(fleet.hub, app, 'Ready');

  await apply(fleet.hub, oven(2));
  await expectObject(east(), oven(), { spec: { heat: 2 } });
  await report(east(), oven(2), says('Degraded'));
  await expectReason(
    fleet,
    app,
    'Unhealthy',
    `halted in stage canary: Oven ${namespace}/one on east: Degraded is True`,
  );
  await expectWhy('oven/one', /Judged by the general rule, from status\.conditions\[Degraded\]\.\n.*canary has halted/);
  expect(await across(fleet, oven(), (live) => live.spec.heat)).toEqual({ east: 2, west: 1 });

  await report(east(), oven(2), says('Available'));
  await expectObject(fleet.member('west'), oven(), { spec: { heat: 2 } });
});

test('pods that crash after a finished rollout read as failing, and do not fail the fix that replaces them', async () => {
  const web = (name: string) => deployment(namespace, 'web', { image: name, replicas: 2 });
  const app = placement(namespace, 'app', ON_EAST);
  await apply(fleet.hub, web('app:1'), app);
  await expectCondition(fleet.hub, app, 'Ready');

  east().node.set('Fail', { namespace, image: 'app:1' });
  await expectReason(fleet, app, 'Unhealthy', 'its pods fail: CrashLoopBackOff in container app');
  await expectWhy('deploy/web', /^Unhealthy: .*CrashLoopBackOff.*\n {2}Pod web-/);
  // The page shows the same view.
  await eventually(async () => {
    const view = JSON.parse(await skein(fleet, `status deploy/web -n ${namespace} -o json`));
    expect(JSON.stringify(view)).toContain('"reason":"Unhealthy","severity":"bad"');
  });
  // As on one cluster, the Deployment itself does not make Helm give up.
  expect(findCondition((await read(fleet.hub, web(''))).status.conditions, 'Stalled')).toBeUndefined();

  const release = east().node.set('Hold', { namespace, image: 'app:2' });
  await apply(fleet.hub, web('app:2'));
  await expectWhy('deploy/web', /^Progressing: .*\n {2}Pod web-.*CrashLoopBackOff/);
  release();
  await expectCondition(fleet.hub, app, 'Ready');
});
