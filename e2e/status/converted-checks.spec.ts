// Argo CD's and Flux's health checks, converted and run by a hub. The tests play the member's controllers.
import { beforeAll, expect, test } from '@jest/globals';
import {
  apply,
  crd,
  eventually,
  expectCondition,
  expectQuiet,
  kubectl,
  newNamespace,
  patch,
  placement,
  remove,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { interpreterNamed, report } from './expectations.ts';

const fleet = useFleet({ members: ['east'] });
const east = () => fleet.member('east');

beforeAll(async () => {
  for (const plane of [fleet.hub, east()])
    await apply(plane, ...['Oven', 'Loaf', 'Fridge'].map((kind) => crd('kitchen.example.com', kind)));
});

async function place(kind: string, spec: object = {}): Promise<{ object: AnyObject; app: AnyObject }> {
  const namespace = await newNamespace(fleet.hub);
  const object = { apiVersion: 'kitchen.example.com/v1', kind, metadata: { namespace, name: 'one' }, spec };
  const app = placement(namespace);
  await apply(fleet.hub, object, app);
  return { object, app };
}

async function convertAndApply(file: string): Promise<void> {
  const input = await skein(undefined, `convert -f examples/convert/${file}`);
  await kubectl(fleet.hub, 'apply -f -', { input });
  await kubectl(fleet.hub, 'wait --for=condition=Valid -f -', { input });
}

const expectWhy = (app: AnyObject, text: string) =>
  eventually(async () => {
    const { stdout } = await skein.try(fleet, `why placement/app -n ${app.metadata.namespace}`);
    expect(stdout).toContain(text);
  });

test("a wildcard's script judges what is already placed, until it is deleted, and an exact kind wins", async () => {
  const { object: oven, app } = await place('Oven');
  await report(east(), oven, { flame: 'cracked', conditions: [{ type: 'Ready', status: 'True' }] });
  await expectCondition(fleet.hub, app, 'Available');

  await convertAndApply('argocd-cm.yaml');
  await expectCondition(fleet.hub, app, 'Available', { status: 'False', reason: 'Unhealthy' });
  await expectWhy(app, 'the flame is cracked');

  await report(east(), oven, { flame: 'off' });
  await expectCondition(fleet.hub, app, 'Available', { status: 'False', reason: 'Progressing' });

  const loaf = await place('Loaf');
  await report(east(), loaf.object, { flame: 'cracked', timer: '0m' });
  await expectCondition(fleet.hub, loaf.app, 'Ready');

  const paused = await place('Oven');
  await patch(fleet.hub, paused.object, { spec: { paused: true } });
  await report(east(), paused.object, { flame: 'off' });
  await expectCondition(fleet.hub, paused.app, 'Ready');

  await remove(fleet.hub, interpreterNamed('argocd-any.any.example.com'));
  await expectCondition(fleet.hub, app, 'Available');
});

test("Flux's expressions tell waiting, healthy and failed apart, and the hub goes quiet", async () => {
  await convertAndApply('flux.yaml');
  const { object: fridge, app } = await place('Fridge', { degrees: 4 });
  await report(east(), fridge, { degrees: 7 });
  await expectWhy(app, 'it waits until status.degrees <= spec.degrees');
  await report(east(), fridge, { degrees: 3.5 });
  await expectCondition(fleet.hub, app, 'Ready');
  await report(east(), fridge, { degrees: 20 });
  await expectCondition(fleet.hub, app, 'Available', { status: 'False', reason: 'Unhealthy' });
  await expectQuiet([fleet.hub, east()], { forMs: 1500 });
});
