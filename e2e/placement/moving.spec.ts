import { describe, expect, test } from '@jest/globals';
import { TAINTS } from '@skein/common';
import {
  apply,
  clusterPlacement,
  consistently,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  expectUntilSettled,
  job,
  kubectl,
  memberCluster,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  useFleet,
} from '../support/index.ts';
import {
  across,
  applyExamples,
  bindings,
  expectAcross,
  expectConnected,
  expectOn,
  expectReason,
  holders,
  MEMBERS,
  replicas,
  snapshots,
} from './support.ts';

const fleet = useFleet({ members: MEMBERS, controllers: 'workloads', hubArgs: ['--status-grace', '3s'] });
const divided = {
  resources: [{ labelSelector: {} }],
  clusters: { names: ['east', 'west'] },
  replicas: { mode: 'Divide' },
};
const drain = (name: string, on = true) =>
  patch(fleet.hub, memberCluster(name), {
    spec: { taints: on ? [{ key: TAINTS.drained, effect: 'NoExecute' }] : null },
  });

describe('divided replicas', () => {
  test('follow the weights, scale without a revision even when paused, and grow before they shrink', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, app] = [deployment(namespace), placement(namespace, 'web')];
    await applyExamples(fleet, namespace, 'web', 'divided');
    await expectCondition(fleet.hub, app, 'Ready');
    await patch(fleet.hub, app, { spec: { paused: true } });
    await kubectl(fleet.hub, `-n ${namespace} scale deploy/web --replicas=6`);
    await kubectl(fleet.hub, `-n ${namespace} rollout status deploy/web`);
    expect(await across(fleet, web, replicas)).toEqual({ east: 4, west: 2 });
    expect(await snapshots(fleet, namespace)).toHaveLength(1);

    const release = fleet.member('west').node.set('Hold', { namespace });
    await patch(fleet.hub, app, { spec: { replicas: { weights: [{ clusters: { names: ['west'] }, weight: 5 }] } } });
    await expectAcross(fleet, web, replicas, { east: 4, west: 5 });
    await expectUntilSettled(fleet, async () =>
      expect(await across(fleet, web, replicas)).toEqual({ east: 4, west: 5 }),
    );
    release();
    await expectAcross(fleet, web, replicas, { east: 1, west: 5 });
    await expectObject(fleet.hub, web, { status: { replicas: 6, availableReplicas: 6 } });
  });

  test('come back with their last count when a deletion, or a change of mode, is undone', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, app] = [deployment(namespace, 'web', { replicas: 2 }), placement(namespace, 'app', divided)];
    await apply(fleet.hub, web, app);
    await expectCondition(fleet.hub, app, 'Ready');
    await kubectl(fleet.hub, `-n ${namespace} scale deploy/web --replicas=4`);
    await expectAcross(fleet, web, replicas, { east: 2, west: 2 });
    await patch(fleet.hub, app, { spec: { replicas: { mode: 'Duplicate' } } });
    await expectAcross(fleet, web, replicas, { east: 4, west: 4 });
    await skein(fleet, `rollout undo app -n ${namespace}`);
    await expectAcross(fleet, web, replicas, { east: 2, west: 2 });

    await remove(fleet.hub, web);
    await expectOn(fleet, web, []);
    await skein(fleet, `rollout undo app -n ${namespace}`);
    await expectAcross(fleet, web, replicas, { east: 2, west: 2 });
  });

  test("share out a Job's completions and parallelism, and a custom resource through its scale subresource", async () => {
    const namespace = await newNamespace(fleet.hub);
    const definition = crd('divide.example', 'Pool', {
      subresources: { status: {}, scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' } },
    });
    for (const cluster of [fleet.hub, fleet.member('east'), fleet.member('west')]) await apply(cluster, definition);
    const pool = {
      apiVersion: 'divide.example/v1',
      kind: 'Pool',
      metadata: { namespace, name: 'pool' },
      spec: { size: 8 },
    };
    const task = job(namespace, 'task', { spec: { completions: 6, parallelism: 2 } });
    await apply(fleet.hub, pool, task, placement(namespace, 'app', divided));
    await expectAcross(fleet, pool, (live) => live.spec.size, { east: 4, west: 4 });
    await expectAcross(fleet, task, ({ spec }) => [spec.completions, spec.parallelism], { east: [3, 1], west: [3, 1] });
    await expectCondition(fleet.hub, task, 'Complete');
    expect((await read(fleet.hub, task)).status.succeeded).toBe(6);
  });

  test('are refused for an Indexed Job', async () => {
    const namespace = await newNamespace(fleet.hub);
    const task = job(namespace, 'task', { spec: { completions: 2, completionMode: 'Indexed' } });
    await apply(fleet.hub, task, placement(namespace, 'app', divided));
    await expectReason(fleet, placement(namespace), 'DivisionRefused', 'the same indexes');
    expect(await holders(fleet, task)).toEqual([]);
  });

  test('are refused for an object whose replicas are ignored, or left to autoscalers that the hub cannot share out', async () => {
    const namespace = await newNamespace(fleet.hub);
    const web = deployment(namespace, 'web', { replicas: 2 });
    const app = placement(namespace, 'app', {
      ...divided,
      sync: { ignoreFields: [{ kind: 'Deployment', paths: ['/spec/replicas'] }] },
    });
    await apply(fleet.hub, web, app);
    await expectReason(fleet, app, 'DivisionRefused', 'sync.ignoreFields leaves /spec/replicas');
    expect(await holders(fleet, web)).toEqual([]);
    await patch(fleet.hub, app, { spec: { sync: { ignoreFields: null } } });
    await expectAcross(fleet, web, replicas, { east: 1, west: 1 });

    const spec = { maxReplicas: 5, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };
    const autoscaler = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { namespace, name: 'web' },
      spec,
    };
    await apply(fleet.member('east'), autoscaler);
    await expectReason(fleet, app, 'DivisionRefused', 'an autoscaler on the member');
    await apply(fleet.hub, autoscaler, { ...autoscaler, metadata: { namespace, name: 'second' } });
    await expectReason(fleet, app, 'DivisionRefused', 'both the autoscalers');
    expect(await across(fleet, web, replicas)).toEqual({ east: 1, west: 1 });
  });
});

describe('failover and drain', () => {
  test('short outages move nothing; after a long one the old copy stays until its replacement is available', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, app] = [deployment(namespace), placement(namespace, 'web')];
    await applyExamples(fleet, namespace, 'web', 'failover');
    await expectCondition(fleet.hub, app, 'Ready');
    const [first] = await holders(fleet, web);
    const { link } = fleet.member(first);

    link.cut();
    await expectReason(fleet, app, 'ClusterUnreachable', first);
    link.restore();
    await expectCondition(fleet.hub, app, 'Ready');
    link.cut();
    await expectConnected(fleet, fleet.members.length - 1);
    link.restore();
    expect((await bindings(fleet, namespace)).map(({ spec }) => spec.clusterName)).toEqual([first]);

    const releases = fleet.members
      .filter(({ name }) => name !== first)
      .map(({ node }) => node.set('Hold', { namespace }));
    link.cut();
    await expectReason(fleet, app, 'ClusterUnreachable', first);
    await patch(fleet.hub, app, { spec: { failover: { after: '1s' } } });
    await eventually(async () => expect(await holders(fleet, web)).toHaveLength(2));
    const both = await holders(fleet, web);
    link.restore();
    await expectCondition(fleet.hub, memberCluster(first), 'Ready');
    await expectUntilSettled(fleet, async () => expect(await holders(fleet, web)).toEqual(both));
    for (const release of releases) release();
    await expectOn(
      fleet,
      web,
      both.filter((name) => name !== first),
    );
    await expectCondition(fleet.hub, app, 'Ready');
    await eventually(async () => expect(await bindings(fleet, namespace)).toHaveLength(1));
  });

  test('a ClusterPlacement fails over with its overrides, and a Job that has finished does not run again', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, task] = [deployment(namespace), job(namespace)];
    const app = clusterPlacement(namespace, {
      resources: [{ apiVersion: 'v1', kind: 'Namespace', name: namespace }],
      clusters: { count: 1 },
      failover: { after: '2s' },
      overrides: [{ resources: [{ kind: 'Deployment' }], patch: { spec: { replicas: 3 } } }],
    });
    await apply(fleet.hub, web, task, app);
    await expectCondition(fleet.hub, app, 'Ready');
    const [first] = await holders(fleet, web);
    fleet.member(first).link.cut();
    await eventually(async () => expect(Object.values(await across(fleet, web, replicas))).toEqual([3, 3]));
    await expectCondition(fleet.hub, app, 'Ready');
    expect(await holders(fleet, task)).toEqual([first]);
    await expectCondition(fleet.hub, task, 'Complete');
    fleet.member(first).link.restore();
    await eventually(async () => expect(await holders(fleet, web)).toEqual([expect.not.stringMatching(first)]));
    await expectOn(fleet, task, []);
    await remove(fleet.hub, app);
  });

  test('nothing fails over while most clusters are silent', async () => {
    const namespace = await newNamespace(fleet.hub);
    const app = placement(namespace, 'app', { clusters: { count: 1 } });
    await apply(fleet.hub, deployment(namespace), app);
    await expectCondition(fleet.hub, app, 'Ready');
    const [first] = await holders(fleet, deployment(namespace));
    const cut = [fleet.member(first), fleet.members.find(({ name }) => name !== first)!];
    for (const { link } of cut) link.cut();
    for (const { name } of cut) await expectCondition(fleet.hub, memberCluster(name), 'Ready', { status: 'False' });
    await patch(fleet.hub, app, { spec: { failover: { after: '1s' } } });
    await consistently(async () => expect(await bindings(fleet, namespace)).toHaveLength(1));
    await patch(fleet.hub, app, { spec: { failover: null } });
    await expectReason(fleet, app, 'ClusterUnreachable');
    for (const { link } of cut) link.restore();
    for (const { name } of cut) await fleet.waitUntilReady(name);
  });

  test('a drain moves workloads, and a Job that has finished does not run again', async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, task, app] = [
      deployment(namespace),
      job(namespace),
      placement(namespace, 'app', { clusters: { count: 1 } }),
    ];
    await apply(fleet.hub, web, task, app);
    await expectCondition(fleet.hub, app, 'Ready');
    const [first] = await holders(fleet, web);
    await drain(first);
    await eventually(async () => expect(await holders(fleet, web)).toEqual([expect.not.stringMatching(first)]));
    await expectCondition(fleet.hub, app, 'Ready');
    await expectOn(fleet, task, []);
    await expectCondition(fleet.hub, task, 'Complete');
    expect((await read(fleet.hub, task)).status.succeeded).toBe(1);
    await drain(first, false);
  });

  test("an unreachable cluster's share moves to the others, and comes back with it", async () => {
    const namespace = await newNamespace(fleet.hub);
    const [web, app] = [
      deployment(namespace, 'web', { replicas: 4 }),
      placement(namespace, 'app', { ...divided, failover: { after: '2s' } }),
    ];
    await apply(fleet.hub, web, app);
    await expectCondition(fleet.hub, app, 'Ready');
    fleet.member('west').link.cut();
    await expectAcross(fleet, web, replicas, { east: 4, west: 2 });
    await expectReason(fleet, app, 'Ready', '1 cluster');
    fleet.member('west').link.restore();
    await expectAcross(fleet, web, replicas, { east: 2, west: 2 });
  });
});
