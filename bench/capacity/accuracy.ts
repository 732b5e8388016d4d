// Compares the agent's estimate with what the real scheduler then places. The simulated nodes run nothing.
import { sum } from '@skein/common';
import {
  DEPLOYMENTS,
  findCondition,
  getAt,
  NAMESPACES,
  NODES,
  PODS,
  sleep,
  type Condition,
  type KubeClient,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { eventually, startFleet, type Fleet } from '@skein/sandbox';
import pLimit from 'p-limit';
import * as objects from '../measure/objects.ts';
import { count, note } from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { range } from '../measure/timing.ts';
import { askForEstimate } from './estimates.ts';
import { randomTrial, RUNTIME } from './random-cluster.ts';

/** The scheduler counts as finished once it has answered for every pod, and nothing has changed for this long. */
const STEADY_MS = 1000;

interface Outcome {
  estimated: number;
  placed: number;
}

function resourceOf({ apiVersion, kind, metadata }: KubeObject): ResourceRef {
  return {
    apiVersion,
    kind,
    plural: `${kind.toLowerCase()}s`.replace(/sss$/, 'sses'),
    namespaced: metadata.namespace !== undefined,
  };
}

function conditionOf(object: KubeObject | undefined, type: string): Condition | undefined {
  return findCondition(getAt(object, '/status/conditions') as Condition[] | undefined, type);
}

/** How many of the replicas have a node, once each other one is unschedulable or was refused. */
function scheduled(client: KubeClient, namespace: string, replicas: number): Promise<number> {
  const read = async (): Promise<number> => {
    const pods = await client.list(PODS, { namespace, labelSelector: 'app=web' });
    const web = await client.get(DEPLOYMENTS, { namespace, name: 'web' });
    const isRefused = getAt(web, '/spec/replicas') === replicas && conditionOf(web, 'ReplicaFailure');
    if ((pods.length < replicas && !isRefused) || !pods.every((pod) => conditionOf(pod, 'PodScheduled')))
      throw new Error(`the scheduler has not finished in ${namespace}`);
    return pods.filter((pod) => getAt(pod, '/spec/nodeName')).length;
  };
  return eventually(async () => {
    const first = await read();
    await sleep(STEADY_MS);
    if ((await read()) !== first) throw new Error(`pods are still being placed in ${namespace}`);
    return first;
  });
}

async function runTrial(fleet: Fleet, seed: number, namespace: string, spread: boolean): Promise<Outcome> {
  const { nodes, others, limits, spec } = randomTrial(seed, namespace, spread);
  const [hub, member] = [fleet.hub.client, fleet.member('east').client];
  for (const client of [hub, member]) await client.create(NAMESPACES, objects.namespace(namespace));
  for (const node of nodes) await member.create(NODES, node);
  // Pods are refused until the namespace has its service account.
  for (const [index, other] of others.entries())
    await eventually(() =>
      member.create(PODS, {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { namespace, name: `other-${index}` },
        spec: other,
      }),
    );
  for (const limit of limits) {
    await member.create(resourceOf(limit), limit);
    await eventually(async () => {
      const stored = await member.get(resourceOf(limit), limit.metadata);
      if (limit.kind === 'ResourceQuota' && !getAt(stored, '/status/used')) throw new Error('the quota is not counted');
    });
  }
  const labels = { app: 'web' };
  const web = {
    ...objects.deployment(namespace, 'web'),
    spec: { replicas: 0, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
  await hub.create(DEPLOYMENTS, web);
  const { fits: estimated, limitedBy } = await askForEstimate(fleet, namespace);
  for (let replicas = estimated + 2; ; replicas *= 2) {
    await hub.patch(DEPLOYMENTS, web.metadata, 'merge', { spec: { replicas } });
    const placed = await scheduled(member, namespace, replicas);
    if (placed === replicas) continue;
    if (placed !== estimated)
      note(`${namespace}: estimated ${estimated}, limited by ${limitedBy}, and ${placed} were placed`);
    if (namespace.endsWith('0')) note(`finished ${namespace}`);
    return { estimated, placed };
  }
}

function summary(title: string, outcomes: readonly Outcome[]): string[] {
  const errors = outcomes.map(({ estimated, placed }) => estimated - placed);
  const where = (test: (error: number) => boolean): string => count(errors.filter(test).length);
  return [
    title,
    count(outcomes.length),
    count(outcomes.filter(({ placed }) => placed === 0).length),
    count(sum(outcomes.map(({ placed }) => placed))),
    where((error) => error === 0),
    where((error) => error > 0),
    where((error) => error < 0),
    (sum(errors.map(Math.abs)) / errors.length).toFixed(2),
    count(Math.max(...errors.map(Math.abs))),
  ];
}

export async function measureAccuracy(seed: number, trials: number): Promise<string[][]> {
  const members = [{ name: 'east', simulatedNode: false }];
  const fleet = await startFleet({ ...asUsersRunIt(undefined), fsync: false, members, controllers: 'workloads' });
  try {
    const overhead = { podFixed: { cpu: '250m', memory: '120Mi' } };
    const runtime = {
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: RUNTIME },
      handler: 'vm',
      overhead,
    };
    await fleet.member('east').client.create(resourceOf(runtime), runtime);
    const run = (prefix: string, length: number, spread: boolean): Promise<Outcome[]> =>
      pLimit(6).map(range(length), (index) => runTrial(fleet, seed, `${prefix}-${index}`, spread));
    return [
      ['Workloads', 'Clusters', 'With no room', 'Pods placed', 'Exact', 'Too high', 'Too low', 'Mean error', 'Largest'],
      summary('With what the estimate counts', await run('trial', trials, false)),
      summary('Also spread over zones', await run('spread', Math.ceil(trials / 5), true)),
    ];
  } finally {
    await fleet.stop();
  }
}
