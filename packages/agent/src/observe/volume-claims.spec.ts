import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AGENT_MANAGER, objectKey } from '@skein/common';
import { ensureNamespace, KubeClient, PODS, silentLog, type KubeObject } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { offer } from '../inventory/assignments.fixture.ts';
import { Member } from '../member/member.ts';

const CLASSES = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', plural: 'storageclasses', namespaced: false };
const CLAIMS = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims', namespaced: true };
const ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };
const namespace = 'shop';

let plane: ControlPlane;
let client: KubeClient;
let member: Member;

beforeAll(async () => {
  plane = await startControlPlane();
  client = await KubeClient.connect({ kubeconfig: plane.kubeconfig, fieldManager: AGENT_MANAGER });
  await ensureNamespace(client, namespace);
  await ensureNamespace(client, 'agent');
  member = await Member.load({ client, namespace: 'agent', hubId: 'hub-1', log: silentLog });
});
afterAll(async () => {
  await member.stop();
  client.close();
  await plane.stop();
});

function put(resource: typeof PODS, name: string, fields: object) {
  const { apiVersion, kind, namespaced } = resource;
  const metadata = { name, ...(namespaced && { namespace }) };
  return plane.client.apply(resource, { apiVersion, kind, metadata, ...fields });
}

function pvc(name: string, storageClassName: string, more = {}): KubeObject {
  const spec = {
    storageClassName,
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
    ...more,
  };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { namespace, name }, spec };
}

function usePod(name: string) {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
  return put(PODS, name, { spec: { serviceAccountName: 'app', containers: [{ name: 'app', image: 'app' }], volumes } });
}

test('a claim awaits a consumer only while its class binds late and no pod wants it', async () => {
  const putClass = (name: string, volumeBindingMode: string) =>
    put(CLASSES, name, { provisioner: 'example.com/none', volumeBindingMode });
  await putClass('late', 'WaitForFirstConsumer');
  await putClass('now', 'Immediate');
  await put(ACCOUNTS, 'app', {});
  await usePod('wanted');
  const pvcs = [
    ...['picked', 'unused', 'wanted'].map((name) => pvc(name, 'late')),
    pvc('immediate', 'now'),
    pvc('missing', 'absent'),
    pvc('named', 'late', { volumeName: 'nowhere' }),
  ];
  const expectAwaiting = (names: string[]) =>
    eventually(() => {
      const awaiting = pvcs.filter((each) => member.inventory.entries.get(objectKey(each))?.awaitsConsumer);
      expect(awaiting.map(({ metadata }) => metadata.name)).toEqual(names);
    });
  member.assignments.assign(...offer(pvcs));
  await expectAwaiting(['picked', 'unused']);

  const annotations = { 'volume.kubernetes.io/selected-node': 'one' };
  await plane.client.patch(CLAIMS, { namespace, name: 'picked' }, 'merge', { metadata: { annotations } });
  await usePod('unused');
  await putClass('absent', 'WaitForFirstConsumer');
  await expectAwaiting(['missing']);
});
