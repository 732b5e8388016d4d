// The real scheduler places the pods, on simulated nodes of a few cores. Each test has a resource of its own to run out of.
import { beforeAll, expect, test } from '@jest/globals';
import { getAt } from '@skein/kube';
import {
  apply,
  deployment,
  eventually,
  expectCondition,
  expectMetric,
  expectObject,
  find,
  newNamespace,
  patch,
  placement,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';

const fleet = useFleet({ members: 2, controllers: 'workloads' });
const prefer = [{ names: ['east'] }];
const [gpu, card, disk] = ['example.com/gpu', 'example.com/card', 'example.com/disk'];

function needing(resource: string, namespace: string, replicas: number): AnyObject {
  const web = deployment(namespace, 'web', { replicas });
  web['spec'].template.spec.containers[0].resources = { limits: { [resource]: '1' } };
  return web;
}

async function resize(resource: string, sizes: Record<string, number>): Promise<void> {
  for (const [name, size] of Object.entries(sizes)) await fleet.member(name).node?.resize({ [resource]: `${size}` });
}

// An agent that is watching already may answer before it has seen a resize, so the first sizes are set before any question.
beforeAll(async () => {
  await resize(gpu, { east: 1, west: 3 });
  await resize('cpu', { east: 2, west: 2 });
  await resize(card, { east: 2, west: 9 });
  await resize(disk, { east: 1, west: 9 });
});

/** Waits until each member is told to run this many, and does. */
async function expectShares(web: AnyObject, shares: number[]): Promise<void> {
  await eventually(async () => {
    const copies = await Promise.all(fleet.members.map((member) => find(member, web)));
    for (const path of ['/spec/replicas', '/status/readyReplicas'])
      expect(copies.map((copy) => getAt(copy, path) ?? 0)).toEqual(shares);
  });
}

async function expectWhy(namespace: string, ...lines: string[]): Promise<void> {
  await eventually(async () => {
    const { stdout } = await skein.try(fleet.hub, ['why', 'deploy/web', '-n', namespace]);
    for (const line of lines) expect(stdout).toContain(line);
  });
}

test('a count chooses the cluster where the workload fits, says why, and stops asking', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = needing(gpu, namespace, 2);
  await apply(fleet.hub, web, placement(namespace, 'app', { clusters: { count: 1 } }));
  await expectShares(web, [0, 2]);
  await expectWhy(
    namespace,
    `west was chosen with room for 3 replicas of Deployment ${namespace}/web, which needs 2`,
    `it had room for 1 replica of Deployment ${namespace}/web, which needs 2, for lack of ${gpu}`,
  );
  for (const { agent } of fleet.members) await expectMetric(agent, 'skein_agent_capacity_questions', 0);
});

test('replicas fill the preferred cluster, spill, say what they lack, and come back under a new leader', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = needing('cpu', namespace, 3);
  const app = placement(namespace, 'app', { clusters: { prefer, returnAfter: '1s' }, replicas: { mode: 'Divide' } });
  await apply(fleet.hub, web, app);
  await expectShares(web, [2, 1]);
  await expectWhy(
    namespace,
    `east has 2 replicas of Deployment ${namespace}/web and room for 2 in all, limited by cpu`,
  );
  await eventually(async () => {
    const rendered = await skein(fleet.hub, ['render', 'deploy/web', '-n', namespace, '--cluster-name', 'west']);
    expect(rendered).toContain('replicas: 1\n');
  });

  await patch(fleet.hub, web, { spec: { replicas: 5 } });
  const message = expect.stringContaining('is 1 replica short (1 on west for lack of cpu)');
  await expectCondition(fleet.hub, app, 'Scheduled', { status: 'False', reason: 'Unschedulable', message });
  await expectMetric(fleet.hubProcess, 'skein_unschedulable_replicas', 1);

  await fleet.hubProcess.restart();
  await resize('cpu', { east: 4 });
  await expectShares(web, [4, 1]);
  await expectCondition(fleet.hub, app, 'Ready');
  await expectMetric(fleet.hubProcess, 'skein_moved_replicas_total{reason="Preferred"}', 2);
});

test('a rolling update goes through a cluster that is full', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = needing(card, namespace, 2);
  const replicas = { mode: 'Divide', whenUnschedulable: 'Move', moveAfter: '1s' };
  await apply(fleet.hub, web, placement(namespace, 'app', { clusters: { prefer, returnAfter: '1s' }, replicas }));
  await expectShares(web, [2, 0]);
  await patch(fleet.hub, web, { spec: { template: { metadata: { annotations: { version: '2' } } } } });
  await expectObject(fleet.hub, web, {
    status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2 },
  });
});

test('replicas that find no node, or no quota, move to a cluster with room', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = needing(disk, namespace, 4);
  const replicas = { mode: 'Divide', whenUnschedulable: 'Move', moveAfter: '1s' };
  await apply(fleet.hub, web, placement(namespace, 'app', { replicas }));
  await expectShares(web, [1, 3]);

  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { namespace, name: 'few' },
    spec: { hard: { pods: '3' } },
  };
  await apply(fleet.member('west'), quota);
  await expectObject(fleet.member('west'), quota, { status: { used: { pods: '3' } } });
  await patch(fleet.hub, web, { spec: { replicas: 6 } });
  await expectWhy(namespace, 'is 2 replicas short', 'room for 3 in all, limited by pods under the ResourceQuota few');
  await resize(disk, { east: 9 });
  await expectShares(web, [3, 3]);
  await expectObject(fleet.hub, web, { status: { replicas: 6, readyReplicas: 6 } });
});
