import { create } from '@bufbuild/protobuf';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { CapacityQuestionSchema } from '@skein/common';
import { KubeClient, NODES, silentLog } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { Estimator, type Answer } from './estimator.ts';

let plane: ControlPlane;
const cleanUps: (() => void)[] = [];

beforeAll(async () => void (plane = await startControlPlane()));
afterAll(async () => {
  for (const cleanUp of cleanUps) cleanUp();
  await plane.stop();
});

async function start(kubeconfig: string) {
  const client = await KubeClient.connect({ kubeconfig, fieldManager: 'test' });
  const requests = jest.spyOn(client, 'open').mock.calls;
  const estimator = new Estimator(client, silentLog, 0);
  cleanUps.push(
    () => estimator.stop(),
    () => client.close(),
  );
  let latest: Answer[] = [];
  estimator.answered.listen(({ answers }) => (latest = answers));
  return {
    requests,
    ask: (...specs: object[]) =>
      estimator.ask({
        placement: 'shop/app',
        questions: specs.map((spec) =>
          create(CapacityQuestionSchema, { namespace: 'shop', name: 'web', podJson: JSON.stringify(spec) }),
        ),
      }),
    expectAnswers: (...answers: Record<string, unknown>[]) =>
      eventually(async () => expect(latest).toMatchObject(answers)),
  };
}

const oneCore = { containers: [{ resources: { requests: { cpu: '1' } } }] };

test('watches only while it is asked, follows the nodes, and answers the others beside a malformed template', async () => {
  const { requests, ask, expectAnswers } = await start(plane.kubeconfig);
  const status = { allocatable: { cpu: '3', pods: '9' }, conditions: [{ type: 'Ready', status: 'True' }] };
  await plane.client.create(NODES, { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' }, status });
  expect(requests).toEqual([]);

  ask(oneCore, { containers: 7 });
  const malformed = { error: expect.stringContaining('cannot read the pod template') };
  await expectAnswers({ fits: 3, limitedBy: 'cpu' }, malformed);
  await plane.client.delete(NODES, { name: 'a' });
  await expectAnswers({ fits: 0, limitedBy: 'nodes' }, malformed);

  const open = () => requests.filter(([, , options]) => !options?.signal?.aborted);
  expect(open()).not.toEqual([]);
  ask();
  await eventually(async () => expect(open()).toEqual([]));
});

test('gives no estimate, and names the chart value, where it may not watch', async () => {
  const { ask, expectAnswers } = await start(await plane.kubeconfigFor('narrow'));
  ask(oneCore);
  await expectAnswers({ error: expect.stringContaining('set rbac.capacity') });
});
