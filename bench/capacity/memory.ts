// What the estimate adds to a real agent's memory, on a real API server with a large cluster's nodes and pods.
import { DEPLOYMENTS, NAMESPACES, NODES, PODS, resourcePath, sleep, type KubeObject } from '@skein/kube';
import { PLACEMENTS } from '@skein/common';
import { startFleet } from '@skein/sandbox';
import pLimit from 'p-limit';
import * as objects from '../measure/objects.ts';
import { count, cpuBreakdown, mebibytes, note, seconds, verdict } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { range, timeMs } from '../measure/timing.ts';
import { countCpu, peakMiB } from '../measure/usage.ts';
import { askForEstimate } from './estimates.ts';

const TARGET_MIB = 60;
const NAMESPACE_COUNT = 50;
const PODS_PER_OWNER = 10;
const SETTLE_MS = 5000;

function node(index: number): KubeObject {
  const name = `node-${index}`;
  const allocatable = { cpu: '15890m', memory: '62Gi', pods: '110', 'ephemeral-storage': '95Gi', 'hugepages-2Mi': '0' };
  const labels = Object.fromEntries(
    range(15).map((label) => [`example.com/label-${label}`, `value-${index % (label + 2)}`]),
  );
  const images = range(20).map((image) => ({
    names: [`example.com/image-${image}@sha256:${'0'.repeat(64)}`],
    sizeBytes: 1e8,
  }));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { ...labels, 'kubernetes.io/hostname': name } },
    status: { capacity: allocatable, allocatable, images, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}

function pod(index: number, nodes: number): KubeObject {
  const owner = Math.floor(index / PODS_PER_OWNER);
  const replicaSet = `service-${owner}-5d9c7b6f4d`;
  const container = (name: string): object => ({
    name,
    image: objects.IMAGE,
    ports: [{ containerPort: name === 'app' ? 8080 : 9090 }],
    env: range(8).map((each) => ({ name: `SETTING_${each}`, value: `value-${owner}-${each}` })),
    resources: { requests: { cpu: `${10 + (owner % 200)}m`, memory: '128Mi' }, limits: { memory: '256Mi' } },
  });
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      namespace: `team-${owner % NAMESPACE_COUNT}`,
      name: `${replicaSet}-${index}`,
      labels: { app: `service-${owner}`, 'pod-template-hash': '5d9c7b6f4d' },
      ownerReferences: [
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: replicaSet, uid: `uid-${owner}`, controller: true },
      ],
    },
    spec: { nodeName: `node-${index % nodes}`, containers: [container('app'), container('proxy')] },
  };
}

export async function measureMemory(nodes: number, pods: number): Promise<string[][]> {
  const fleet = await startFleet({ ...asUsersRunIt(undefined), fsync: false, members: 1 });
  try {
    const [{ client: hub }, { client, agent }] = [fleet.hub, fleet.member('east')];
    const limit = pLimit(16);
    await hub.create(NAMESPACES, objects.namespace('shop'));
    await hub.create(DEPLOYMENTS, objects.deployment('shop', 'web'));
    await hub.apply(PLACEMENTS, objects.placement('shop', { replicas: { mode: 'Divide' } }));
    await sleep(SETTLE_MS);
    // Read before the nodes exist, since the agent lists those now and then for another purpose, which would hide a part.
    const before = peakMiB(agent);

    await limit.map(range(NAMESPACE_COUNT), (index) => client.create(NAMESPACES, objects.namespace(`team-${index}`)));
    await limit.map(range(nodes), async (index) => {
      await client.create(NODES, node(index));
    });
    await limit.map(range(pods), async (index) => {
      await client.create(PODS, pod(index, nodes));
    });
    const bytes = JSON.stringify(await client.get(PODS, pod(0, nodes).metadata)).length;
    note(`created ${count(nodes)} nodes, and ${count(pods)} pods of ${count(bytes)} bytes`);

    const cpu = countCpu({ agent: [agent] });
    const firstMs = await timeMs(async () => note(`the estimate is ${(await askForEstimate(fleet, 'shop')).fits}`));
    note(`CPU for it: ${cpuBreakdown(cpu())}`);
    const replaced = Math.ceil(pods / 10);
    await limit.map(range(replaced), async (index) => {
      await client.text('DELETE', resourcePath(PODS, pod(index, nodes).metadata), { body: { gracePeriodSeconds: 0 } });
      await client.create(PODS, pod(pods + index, nodes));
    });
    await sleep(SETTLE_MS);
    const more = peakMiB(agent) - before;
    return [
      [`With ${count(nodes)} nodes and ${count(pods)} pods`, 'Result', 'Target'],
      ['From the first question to the estimate on the hub', seconds(firstMs), ''],
      ["The agent's peak memory before", mebibytes(before), ''],
      [
        `More, after the estimate and ${count(replaced)} replaced pods`,
        mebibytes(more),
        `${TARGET_MIB} MiB: ${verdict(more <= TARGET_MIB)}`,
      ],
    ];
  } finally {
    await fleet.stop();
  }
}
