import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CONFIG_MAPS, DEPLOYMENTS, KubeClient, NODES, PODS, sleep, type KubeObject } from '@skein/kube';
import { consistently, eventually } from '../eventually.ts';
import { BEHAVIOUR_ANNOTATION } from '../node/behaviour.ts';
import type { Pod } from '../node/pod.ts';
import { NODE_NAME } from '../node/simulated-node.ts';
import { managedProcesses } from '../process/managed-process.ts';
import { startControlPlane, type ControlPlane } from './control-plane.ts';
import { countWrites } from './writes.ts';

const JOBS = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };
const STATEFUL_SETS = { apiVersion: 'apps/v1', kind: 'StatefulSet', plural: 'statefulsets', namespaced: true };
const namespace = 'default';

let plane: ControlPlane;
beforeAll(async () => void (plane = await startControlPlane({ controllers: 'workloads', exclusive: true })));
afterAll(() => plane.stop());

async function create(resource: typeof JOBS, name: string, image = 'app:1', spec: object = {}) {
  const labels = { app: name };
  const restartPolicy = resource === JOBS ? 'Never' : 'Always';
  const template = { metadata: { labels }, spec: { restartPolicy, containers: [{ name: 'app', image }] } };
  const own = resource === JOBS ? { backoffLimit: 0 } : { selector: { matchLabels: labels } };
  const { apiVersion, kind } = resource;
  await plane.client.create(resource, {
    apiVersion,
    kind,
    metadata: { namespace, name },
    spec: { template, ...own, ...spec },
  });
}

const podsOf = (name: string) => plane.client.list<Pod>(PODS, { namespace, labelSelector: `app=${name}` });
const containerOf = async (name: string) => (await podsOf(name))[0]?.status.containerStatuses?.[0];
const expectStatus = (resource: typeof JOBS, name: string, status: object) =>
  eventually(async () => expect(await plane.client.get(resource, { namespace, name })).toMatchObject({ status }));
const configMap = (name: string): KubeObject => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name },
});

describe('the simulated node', () => {
  test('makes pods ready, writes nothing more, and removes them when they are deleted', async () => {
    await create(DEPLOYMENTS, 'web', 'app:1', { replicas: 3 });
    await expectStatus(DEPLOYMENTS, 'web', { availableReplicas: 3 });
    const writes = await countWrites(plane.client);
    await sleep(500);
    expect(await writes()).not.toHaveProperty(['PUT pods/status']);
    await plane.client.delete(DEPLOYMENTS, { namespace, name: 'web' });
    await eventually(async () => expect(await podsOf('web')).toEqual([]));
  });

  test('gives claims a volume', async () => {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    await create(STATEFUL_SETS, 'db', 'app:1', { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] });
    await expectStatus(STATEFUL_SETS, 'db', { readyReplicas: 1 });
  });

  test('finishes a Job, fails a broken one, and holds one until told otherwise', async () => {
    const release = plane.node?.set('Hold', { labels: { app: 'held' } });
    await Promise.all([create(JOBS, 'good'), create(JOBS, 'bad', 'app:broken'), create(JOBS, 'held')]);
    await expectStatus(JOBS, 'good', { succeeded: 1 });
    await expectStatus(JOBS, 'bad', { failed: 1 });
    await expectStatus(JOBS, 'held', { active: 1 });
    release?.();
    await expectStatus(JOBS, 'held', { succeeded: 1 });
  });

  test('crash-loops a broken image and cannot pull a missing one', async () => {
    await Promise.all([create(DEPLOYMENTS, 'crash', 'app:broken'), create(DEPLOYMENTS, 'pull', 'app:missing')]);
    await eventually(async () => {
      expect(await containerOf('crash')).toMatchObject({
        ready: false,
        state: { waiting: { reason: 'CrashLoopBackOff' } },
        lastState: { terminated: { exitCode: 1 } },
      });
      expect(await containerOf('pull')).toMatchObject({ state: { waiting: { reason: 'ImagePullBackOff' } } });
    });
  });

  test('obeys an annotation on the Node, and comes back when the Node is deleted', async () => {
    await create(DEPLOYMENTS, 'moody');
    await expectStatus(DEPLOYMENTS, 'moody', { readyReplicas: 1 });
    const annotations = { [BEHAVIOUR_ANNOTATION]: 'Fail' };
    await plane.client.patch(NODES, { name: NODE_NAME }, 'merge', { metadata: { annotations } });
    await expectStatus(DEPLOYMENTS, 'moody', { unavailableReplicas: 1 });
    await plane.client.delete(NODES, { name: NODE_NAME });
    await expectStatus(DEPLOYMENTS, 'moody', { readyReplicas: 1 });
    await eventually(() => plane.node?.ready === true);
  });
});

describe('a control plane', () => {
  test('counts writes, but not dry runs', async () => {
    const writes = await countWrites(plane.client);
    await plane.client.apply(CONFIG_MAPS, configMap('counted'));
    await plane.client.apply(CONFIG_MAPS, configMap('tried'), { dryRun: true });
    await eventually(async () => expect((await writes())['APPLY configmaps']).toBe(1));
  });

  test('gives a named user no rights', async () => {
    const client = await KubeClient.connect({ kubeconfig: await plane.kubeconfigFor('tenant'), fieldManager: 'test' });
    await expect(client.list(CONFIG_MAPS)).rejects.toThrow(/User "tenant" cannot list/);
    client.close();
  });

  test('answers nothing while paused', async () => {
    let answered = false;
    plane.apiServer.pause();
    await sleep(100);
    const request = plane.client.list(CONFIG_MAPS).then(() => (answered = true));
    await consistently(() => !answered, { forMs: 300 });
    plane.apiServer.resume();
    expect(await request).toBe(true);
  });

  test('keeps its data when etcd and the API server are killed', async () => {
    const { metadata } = await plane.client.create(CONFIG_MAPS, configMap('last-write'));
    await Promise.all([plane.etcd.kill(), plane.apiServer.kill()]);
    await plane.etcd.start();
    await plane.apiServer.start();
    expect(await plane.client.get(CONFIG_MAPS, metadata)).toMatchObject({ metadata: { uid: metadata.uid } });
  });

  test('explains a failed start, and leaves nothing of it', async () => {
    const start = startControlPlane({ name: 'doomed', apiServerArgs: ['--no-such-flag'] });
    await expect(start).rejects.toThrow(/doomed\/kube-apiserver ended[^]*no-such-flag/);
    expect(managedProcesses().filter(({ name }) => name.startsWith('doomed'))).toEqual([]);
  });
});
