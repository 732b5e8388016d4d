// Restarts for changed config, on a real API server and with the spec as the hub.
import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { AGENT_MANAGER, CONFIG_DIGESTS, objectKey } from '@skein/common';
import { CONFIG_MAPS, DEPLOYMENTS, ensureNamespace, KubeClient, SECRETS, silentLog } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { configRestartOf } from '../fields/config-restarts.ts';
import { configMap, offer } from '../inventory/assignments.fixture.ts';
import { Member } from './member.ts';

let plane: ControlPlane;
let client: KubeClient;
let member: Member;
let namespace: string;
let revision: number;

async function start() {
  member = await Member.load({ client, namespace: `${namespace}-agent`, hubId: 'hub-1', log: silentLog });
}

beforeAll(async () => {
  plane = await startControlPlane();
  client = await KubeClient.connect({ kubeconfig: plane.kubeconfig, fieldManager: AGENT_MANAGER });
});
afterAll(async () => {
  client.close();
  await plane.stop();
});
beforeEach(async () => {
  [namespace, revision] = [`shop-${randomBytes(3).toString('hex')}`, 0];
  await Promise.all([namespace, `${namespace}-agent`].map((name) => ensureNamespace(client, name)));
  await start();
});
afterEach(() => member.stop());

function objects(value: string, { listed = true, replicas = 1 } = {}) {
  const labels = { app: 'web' };
  const annotations = listed ? { [CONFIG_DIGESTS]: `ConfigMap/settings=${value}` } : {};
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app:1' }] } };
  const metadata = { namespace, name: 'web', annotations };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return [configMap('settings', value, namespace), { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec }];
}

const live = () => plane.client.get<any>(DEPLOYMENTS, { namespace, name: 'web' });
const resultOf = (object) => member.inventory.ownerOf(objectKey(object), 'shop/app')?.result;
const assign = (wanted, sync = {}) => member.assignments.assign(...offer(wanted, { number: ++revision, sync }));

/** Returns the mark that the pod template then has. */
async function place(wanted, sync = {}) {
  assign(wanted, sync);
  await eventually(() => expect(wanted.map((each) => resultOf(each)?.state)).toEqual(['Applied', 'Applied']));
  await member.inventory.flush();
  return configRestartOf(await live());
}

test('only new data restarts, a return to old data too, and turning the setting on or off does not', async () => {
  await place(objects('1', { listed: false }));
  expect(await place(objects('1'))).toBeUndefined();
  const marks = [await place(objects('2')), await place(objects('1')), await place(objects('2'))];
  expect(new Set([undefined, ...marks]).size).toBe(4);
  expect(await place(objects('2', { replicas: 2 }))).toBe(marks[2]);
  expect(await place(objects('2', { listed: false }))).toBe(marks[2]);
  expect(await place(objects('3', { listed: false, replicas: 3 }))).toBe(marks[2]);
  expect(await place(objects('3'))).toBe(marks[2]);
});

test('a repair restarts nothing, even of the list, and neither do ignored annotations', async () => {
  await place(objects('1'));
  const mark = await place(objects('2'));
  const annotations = { [CONFIG_DIGESTS]: 'ConfigMap/settings=1', 'skein.dev/digest': 'earlier' };
  await plane.client.patch(DEPLOYMENTS, { namespace, name: 'web' }, 'merge', { metadata: { annotations } });
  await eventually(async () => expect((await live()).metadata.annotations[CONFIG_DIGESTS]).toMatch(/=2$/));
  expect(configRestartOf(await live())).toBe(mark);

  const sync = { ignoreFields: [{ kind: 'Deployment', paths: ['/metadata/annotations'] }] };
  const next = await place(objects('3'), sync);
  expect([next === mark, await place(objects('3', { replicas: 2 }), sync)]).toEqual([false, next]);
});

test('an agent that lost its record of a restart does not repeat it, and still makes the next', async () => {
  await place(objects('1'));
  const at = { namespace: `${namespace}-agent` };
  const saved = await plane.client.list<any>(SECRETS, at);
  const crashAfter = async (value: string) => {
    const mark = await place(objects(value));
    await member.stop();
    for (const { metadata, data } of saved) await plane.client.patch(SECRETS, metadata, 'merge', { data });
    await start();
    return mark;
  };
  const first = await crashAfter('2');
  expect(await place(objects('2', { replicas: 2 }))).toBe(first);
  const second = await crashAfter('3');
  expect(new Set([first, second, await place(objects('1'))]).size).toBe(3);
});

test('pods do not roll until their config is written', async () => {
  const [settings] = objects('1');
  await place(objects('1'));
  const hold = (value) =>
    plane.client.patch(CONFIG_MAPS, settings.metadata, 'merge', {
      metadata: { annotations: { 'skein.dev/hold': value } },
    });
  await hold('true');
  await eventually(() => expect(resultOf(settings)?.state).toBe('Held'));
  assign(objects('2'));
  await eventually(() => expect(resultOf(objects('2')[1])?.message).toContain(`ConfigMap ${namespace}/settings`));
  expect(configRestartOf(await live())).toBeUndefined();
  await hold(null);
  await eventually(async () => expect(configRestartOf(await live())).toBeDefined());
});
