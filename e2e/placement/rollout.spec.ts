import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, TAINTS } from '@skein/common';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectMetric,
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
import { across, applyExamples, expectAcross, expectReason, image, MEMBERS, restartHub, snapshots } from './support.ts';

const fleet = useFleet({ members: MEMBERS, controllers: 'workloads' });
const everywhere = (value: string) => ({ east: value, west: value, north: value });
const canary = { name: 'canary', clusters: { names: ['east'] } };
const annotate = (app, key: string, value: string) =>
  patch(fleet.hub, app, { metadata: { annotations: { [key]: value } } });

async function rolledOut(spec: object) {
  const namespace = await newNamespace(fleet.hub);
  const [web, app] = [
    deployment(namespace, 'web', { image: 'app:1' }),
    placement(namespace, 'web', { resources: [{ kind: 'Deployment' }], ...spec }),
  ];
  await apply(fleet.hub, web, app);
  await expectCondition(fleet.hub, app, 'Ready');
  const setImage = (name: string) => apply(fleet.hub, deployment(namespace, 'web', { image: name }));
  return { namespace, web, app, setImage };
}

test('soaks, waits for approval, resumes after a restart, and then updates one cluster at a time', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [web, app] = [deployment(namespace), placement(namespace, 'web')];
  await applyExamples(fleet, namespace, 'web', 'canary');
  await expectReason(fleet, app, 'AwaitingApproval', 'revision 1 has passed stage canary');
  expect(await across(fleet, web, image)).toEqual({ east: 'nginx:1.27' });
  await annotate(app, ANNOTATIONS.approved, '1/canary');
  await expectCondition(fleet.hub, app, 'Ready');
  expect(await snapshots(fleet, namespace)).toHaveLength(1);

  await kubectl(fleet.hub, `-n ${namespace} set image deploy/web app=nginx:1.28`);
  const soakStartedAt = await eventually(async () => {
    const { revision, rollout } = (await read(fleet.hub, app)).status;
    expect([revision, rollout.stages[0].soakStartedAt]).toEqual([2, expect.any(String)]);
    return rollout.stages[0].soakStartedAt;
  });
  await fleet.hubProcess.restart('kill');
  await expectReason(fleet, app, 'AwaitingApproval', 'revision 2');
  await expectUntilSettled(fleet, async () =>
    expect(await across(fleet, web, image)).toEqual({ ...everywhere('nginx:1.27'), east: 'nginx:1.28' }),
  );
  expect((await read(fleet.hub, app)).status.rollout.stages[0].soakStartedAt).toBe(soakStartedAt);

  const releases = ['west', 'north'].map((name) =>
    fleet.member(name).node.set('Hold', { namespace, image: 'nginx:1.28' }),
  );
  await annotate(app, ANNOTATIONS.approved, '2/canary');
  const updated = async () =>
    expect(Object.values(await across(fleet, web, image)).filter((each) => each === 'nginx:1.28')).toHaveLength(2);
  await eventually(updated);
  await expectUntilSettled(fleet, updated);
  for (const release of releases) release();
  await kubectl(fleet.hub, `-n ${namespace} rollout status deploy/web`);
  expect(await across(fleet, web, image)).toEqual(everywhere('nginx:1.28'));
});

test('new config restarts the canary once, holds the rest until its pods are ready, and an undo restarts again', async () => {
  const namespace = await newNamespace(fleet.hub);
  const settings = (colour: string) => configMap(namespace, 'settings', { colour });
  const web = deployment(namespace);
  web.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'settings' } }];
  const app = placement(namespace, 'web', { rollout: { stages: [canary], maxUnavailable: 2 } });
  const expectRolls = (expected: Record<string, string>) =>
    expectAcross(fleet, web, ({ metadata }) => metadata.annotations['deployment.kubernetes.io/revision'], expected);
  const switchTo = async (whenConfigChanges: string) => {
    await patch(fleet.hub, app, { spec: { sync: { whenConfigChanges } } });
    await expectCondition(fleet.hub, app, 'Ready');
  };
  await apply(fleet.hub, settings('blue'), web, app);
  await expectCondition(fleet.hub, app, 'Ready');
  await switchTo('Restart');
  await expectRolls(everywhere('1'));

  const release = fleet.member('east').node.set('Hold', { namespace });
  await apply(fleet.hub, settings('no such colour'));
  await expectReason(fleet, app, 'Progressing', `Deployment ${namespace}/web on east`);
  await expectRolls({ ...everywhere('1'), east: '2' });
  await expectObject(fleet.hub, web, { status: { updatedReplicas: 1 } });
  await expectAcross(fleet, settings(''), ({ data }) => data.colour, { ...everywhere('blue'), east: 'no such colour' });

  await annotate(app, ANNOTATIONS.undo, '2/1');
  await expectObject(fleet.hub, app, { status: { revision: 3 } });
  await expectRolls({ ...everywhere('1'), east: '3' });
  release();
  await apply(fleet.hub, settings('blue'));
  await switchTo('Ignore');
  await expectRolls({ ...everywhere('1'), east: '3' });
});

test('a broken image stops at the canary and fails rollout status, and undo holds until the content changes', async () => {
  const { namespace, web, app, setImage } = await rolledOut({ rollout: { stages: [canary] } });
  await patch(fleet.hub, app, { spec: { rollout: { progressDeadline: '3s' } } });
  await setImage('broken:2');
  const { code, stderr } = await kubectl.try(fleet.hub, `-n ${namespace} rollout status deploy/web`);
  expect([code, stderr]).toEqual([1, expect.stringContaining('exceeded its progress deadline')]);
  await expectCondition(fleet.hub, web, 'Progressing', {
    reason: 'ProgressDeadlineExceeded',
    message: expect.stringContaining('east'),
  });
  await expectReason(fleet, app, 'ProgressDeadlineExceeded', 'halted in stage canary: east');
  await expectAcross(fleet, web, image, { ...everywhere('app:1'), east: 'broken:2' });

  await annotate(app, ANNOTATIONS.undo, '2/1');
  await expectReason(fleet, app, 'Ready', 'revision 3');
  expect(await across(fleet, web, image)).toEqual(everywhere('app:1'));
  // The hub's own Deployment still asks for the broken image, so it must not read as rolled out.
  expect((await kubectl.try(fleet.hub, `-n ${namespace} rollout status deploy/web --timeout=1s`)).code).toBe(1);
  await patch(fleet.hub, app, { spec: { rollout: { progressDeadline: '10m' } } });
  await setImage('app:3');
  await expectAcross(fleet, web, image, everywhere('app:3'));
});

test('content that was undone can be tried again once the hub has been put back too, which needs no approval', async () => {
  const { web, app, setImage } = await rolledOut({});
  await setImage('app:2');
  await expectAcross(fleet, web, image, everywhere('app:2'));
  await annotate(app, ANNOTATIONS.undo, '2/1');
  await expectReason(fleet, app, 'Ready', 'revision 3');
  await patch(fleet.hub, app, { spec: { rollout: { stages: [{ ...canary, approval: 'Manual' }] } } });
  await setImage('app:1');
  await expectReason(fleet, app, 'Ready', 'revision 4');
  await setImage('app:2');
  await expectAcross(fleet, web, image, { ...everywhere('app:1'), east: 'app:2' });
});

test('a failed revision is rolled back, and stays so through other changes and a new leader until it is unpinned', async () => {
  const rollout = { onFailure: 'Rollback', maxUnavailable: 2, stages: [canary] };
  const resources = [{ kind: 'Deployment' }, { kind: 'ConfigMap', name: 'other' }];
  const { namespace, web, app, setImage } = await rolledOut({ rollout, resources, revisionHistoryLimit: 0 });
  const plugin = (words: string) => skein(fleet.hub, `${words} -n ${namespace}`);
  const mend = fleet.member('east').node.set('Fail', { namespace, image: 'app:2' });
  await setImage('app:2');
  await expectReason(fleet, app, 'RolledBack', 'Clusters run revision 3, with the content of revision 1');
  await expectAcross(fleet, web, image, everywhere('app:1'));
  await expectObject(fleet.hub, app, {
    status: { rollback: { revision: 2, stage: 'canary', reason: 'Unhealthy', clusters: ['east'] } },
  });
  await expectMetric(fleet.hubProcess, 'skein_rollbacks_total{reason="Unhealthy"}', 1);
  await eventually(async () => expect(await kubectl(fleet.hub, `-n ${namespace} get events`)).toContain('RolledBack'));

  await restartHub(fleet);
  mend();
  const other = configMap(namespace, 'other', { value: 'new' });
  await apply(fleet.hub, other);
  await expectReason(fleet, app, 'RolledBack', 'Clusters run revision 4.');
  await expectAcross(fleet, other, ({ data }) => data.value, everywhere('new'));
  expect(await across(fleet, web, image)).toEqual(everywhere('app:1'));
  const [waited, status, why, rendered] = await Promise.all([
    kubectl.try(fleet.hub, `-n ${namespace} rollout status deploy/web`),
    plugin('status placement/web'),
    skein.try(fleet.hub, `why deploy/web -n ${namespace}`),
    plugin('render placement/web --cluster-name east'),
  ]);
  expect(waited).toMatchObject({ code: 1, stderr: expect.stringContaining('exceeded its progress deadline') });
  expect(status).toContain(`a rollback:\n  Deployment ${namespace}/web`);
  expect(why.stdout).toContain('The rollback of revision 2 pins');
  expect(rendered).toMatch(/value: new[^]*image: app:1/);
  await eventually(() => plugin('diff placement/web'));

  await plugin('rollout unpin web --yes');
  await expectReason(fleet, app, 'Ready', 'revision 5');
  await kubectl(fleet.hub, `-n ${namespace} rollout status deploy/web`);
  expect(await across(fleet, web, image)).toEqual(everywhere('app:2'));
});

test('a fix reaches every broken cluster at once, whatever its stage and maxUnavailable', async () => {
  const { namespace, web, app, setImage } = await rolledOut({ rollout: { stages: [canary], maxUnavailable: 2 } });
  for (const name of ['west', 'north']) fleet.member(name).node.set('Fail', { namespace, image: 'app:2' });
  await setImage('app:2');
  await expectAcross(fleet, web, image, everywhere('app:2'));
  await patch(fleet.hub, app, { spec: { rollout: { maxUnavailable: 1, progressDeadline: '1s' } } });
  await expectReason(fleet, app, 'ProgressDeadlineExceeded', 'north, west');
  for (const member of fleet.members) member.node.set('Hold', { namespace, image: 'app:3' });
  await setImage('app:3');
  await expectAcross(fleet, web, image, everywhere('app:3'));
});

test('a cluster that is relabelled into a waiting stage gets the last good revision', async () => {
  const clusters = { selector: { matchLabels: { env: 'prod' } } };
  const { web, app, setImage } = await rolledOut({ clusters, rollout: { stages: [canary] } });
  await patch(fleet.hub, app, { spec: { rollout: { stages: [{ ...canary, soak: '1h' }] } } });
  await setImage('app:2');
  await expectReason(fleet, app, 'Soaking', 'revision 2 is soaking in stage canary');
  await patch(fleet.hub, app, { spec: { rollout: { stages: [{ ...canary, approval: 'Manual' }] } } });
  await expectReason(fleet, app, 'AwaitingApproval', 'revision 2');
  await patch(fleet.hub, memberCluster('north'), { metadata: { labels: { env: 'prod' } } });
  await expectAcross(fleet, web, image, { ...everywhere('app:1'), east: 'app:2' });
  await annotate(app, ANNOTATIONS.approved, '2/canary');
  await expectObject(fleet.hub, app, { status: { revision: 2, availableClusters: 3 } });
});

test('two rollouts that share an object and begin on different clusters both finish', async () => {
  const { namespace, web, app, setImage } = await rolledOut({ rollout: { maxUnavailable: 1 } });
  const rollout = { maxUnavailable: 1, stages: [{ name: 'first', clusters: { names: ['west'] } }] };
  const other = placement(namespace, 'other', { resources: [{ kind: 'Deployment' }], rollout });
  await apply(fleet.hub, other);
  await expectCondition(fleet.hub, other, 'Ready');
  await setImage('app:2');
  await expectAcross(fleet, web, image, everywhere('app:2'));
  for (const each of [app, other]) await expectCondition(fleet.hub, each, 'Ready');
});

// Revisions settle for two seconds, so each test moves several placements at once.
describe('evidence, halts and rest', () => {
  const clusters = { names: ['east', 'west'] };
  const rollout = { stages: [canary] };
  const onEast = (override: object) => ({ overrides: [{ clusters: canary.clusters, ...override }] });
  const stageOf = async (app) => (await read(fleet.hub, app)).status.rollout.stages[0];
  const approve = (namespace: string) => skein(fleet.hub, `-n ${namespace} rollout approve placement/web`);

  test('a stage in which nothing of the change ran holds until it is approved', async () => {
    const weights = [{ clusters: canary.clusters, weight: 0 }];
    const cases: [spec: object, cause: string][] = [
      [{ replicas: { mode: 'Divide', weights } }, 'rests on east, since its share of the replicas is 0'],
      [onEast({ patch: { spec: { replicas: 0 } } }), 'rests on east, since it has no replicas'],
      [onEast({ patch: { spec: { paused: true } } }), 'rests on east, since it is paused'],
      [onEast({ omit: true }), 'its clusters do not get that change'],
      [{ clusters: { names: ['west'] } }, 'it has no clusters'],
    ];
    const [overridden, nowhere, ...held] = await Promise.all(
      [{}, { overrides: [{ patch: { spec: { replicas: 0 } } }] }, ...cases.map(([spec]) => spec)].map((spec) =>
        rolledOut({ clusters, rollout, ...spec }),
      ),
    );
    const westOnly = {
      clusters: { names: ['west'] },
      patch: { spec: { template: { metadata: { labels: { a: 'b' } } } } },
    };
    await patch(fleet.hub, overridden.app, { spec: { overrides: [westOnly] } });
    for (const { setImage } of [nowhere, ...held]) await setImage('app:2');

    await expectReason(fleet, nowhere.app, 'Ready', 'revision 2');
    await expectReason(fleet, overridden.app, 'AwaitingApproval', 'its clusters do not get that change');
    for (const [i, { app, web }] of held.entries()) {
      await expectReason(fleet, app, 'AwaitingApproval', cases[i][1]);
      expect(await stageOf(app)).toMatchObject({ phase: 'AwaitingApproval', reason: 'NoEvidence' });
      expect(image(await read(fleet.member('west'), web))).toBe('app:1');
    }
    await expectMetric(fleet.hubProcess, 'skein_held_rollouts{reason="NoEvidence"}', 6);
    const [{ namespace, app, web }, scaled] = held;
    await eventually(async () => {
      const { stdout } = await skein.try(fleet.hub, `-n ${namespace} why deploy/web`);
      expect(stdout).toMatch(/AwaitingApproval: .*no evidence from stage canary: .* on west untried.*rollout approve/);
    });

    await approve(namespace);
    await expectReason(fleet, app, 'Ready', 'revision 2');
    expect(image(await read(fleet.member('west'), web))).toBe('app:2');
    // Once the change has run in the stage, nobody is asked.
    await patch(fleet.hub, scaled.app, { spec: { overrides: null } });
    await expectReason(fleet, scaled.app, 'Ready', 'revision 3');
  });

  test('a halt outlasts a drain, a new choice of clusters and a new leader, until it is approved or fixed', async () => {
    const taint = (taints: object[] | null) => patch(fleet.hub, memberCluster('east'), { spec: { taints } });
    // Each cluster has a Secret of its own, so choosing another makes a new revision.
    const pullSecret = { spec: { template: { spec: { imagePullSecrets: [{ name: 'pull-${cluster.name}' }] } } } };
    const [drained, early] = await Promise.all([
      rolledOut({ clusters, rollout }),
      rolledOut({ clusters, rollout, overrides: [{ resources: [{ kind: 'Deployment' }], patch: pullSecret }] }),
    ]);
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: early.namespace, name: 'pull-north' } };
    await apply(fleet.hub, secret);
    await patch(fleet.hub, drained.app, { spec: { rollout: { progressDeadline: '1s' } } });
    for (const { namespace, setImage } of [drained, early]) {
      fleet.member('east').node.set('Hold', { namespace, image: 'app:2' });
      await setImage('app:2');
    }
    await expectReason(fleet, drained.app, 'ProgressDeadlineExceeded', 'east did not become available');
    await expectAcross(fleet, early.web, image, { east: 'app:2', west: 'app:1' });

    await patch(fleet.hub, early.app, { spec: { clusters: { names: ['west', 'north'] } } });
    await taint([{ key: TAINTS.drained, effect: 'NoExecute' }]);
    try {
      await expectAcross(fleet, drained.web, image, { west: 'app:1' });
      await expectAcross(fleet, early.web, image, { west: 'app:1', north: 'app:1' });
      await expectReason(
        fleet,
        early.app,
        'ProgressDeadlineExceeded',
        'revision 3 is halted in stage canary: east left',
      );
      await expectCondition(fleet.hub, drained.web, 'Progressing', { reason: 'ProgressDeadlineExceeded' });
      await restartHub(fleet);
      await expectUntilSettled(fleet, async () => {
        expect(await across(fleet, drained.web, image)).toEqual({ west: 'app:1' });
        expect(await across(fleet, early.web, image)).toEqual({ west: 'app:1', north: 'app:1' });
      }, ['west', 'north']);
      // Earlier tests leave halted rollouts too.
      await expectMetric(fleet.hubProcess, 'skein_held_rollouts{reason="Halted"}', { atLeast: 2, atMost: 9 });
    } finally {
      await taint(null);
    }
    await expectAcross(fleet, drained.web, image, { east: 'app:1', west: 'app:1' });

    await patch(fleet.hub, drained.app, { spec: { rollout: { progressDeadline: '10m' } } });
    await drained.setImage('app:3');
    expect(await approve(early.namespace)).toContain('although it failed on east');
    await expectAcross(fleet, early.web, image, { west: 'app:2', north: 'app:2' });
    await expectAcross(fleet, drained.web, image, { east: 'app:3', west: 'app:3' });
    expect((await read(fleet.hub, drained.app)).status.halt).toBeUndefined();
  });

  test('what rests by design holds no stage, and a claim that a pod waits for does', async () => {
    const namespace = await newNamespace(fleet.hub);
    const named = (apiVersion: string, kind: string, name: string, spec: object) => ({
      apiVersion,
      kind,
      metadata: { namespace, name },
      spec,
    });
    const lateClass = {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'late' },
      provisioner: 'sandbox.skein.dev',
      volumeBindingMode: 'WaitForFirstConsumer',
    };
    const claim = (name: string, storageClassName: string) =>
      named('v1', 'PersistentVolumeClaim', name, {
        storageClassName,
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '1Gi' } },
      });
    const { selector, template } = deployment(namespace, 'agent').spec;
    const unmatched = { ...template.spec, nodeSelector: { gpu: 'yes' } };
    const app = placement(namespace, 'web', { clusters, rollout });
    const [east, data] = [fleet.member('east'), claim('data', 'late')];
    for (const member of fleet.members) await apply(member, lateClass);
    // The hub refuses a Pod until its namespace has this account.
    await expectObject(fleet.hub, named('v1', 'ServiceAccount', 'default', {}));
    await apply(
      fleet.hub,
      data,
      job(namespace, 'later', { spec: { suspend: true } }),
      deployment(namespace, 'paused', { spec: { paused: true } }),
      named('apps/v1', 'DaemonSet', 'agent', { selector, template: { ...template, spec: unmatched } }),
      named('policy/v1', 'PodDisruptionBudget', 'none', {
        minAvailable: 1,
        selector: { matchLabels: { app: 'none' } },
      }),
      named('v1', 'Pod', 'gated', { ...template.spec, schedulingGates: [{ name: 'quota' }] }),
      app,
    );
    await expectReason(fleet, app, 'Ready', 'revision 1');
    await expectObject(fleet.hub, data, { status: { phase: 'Pending' } });
    await eventually(async () =>
      expect(await skein(fleet.hub, `-n ${namespace} why pvc/data`)).toContain('it rests, since no pod uses it'),
    );

    await apply(fleet.hub, claim('spare', 'late'));
    await expectReason(fleet, app, 'Ready', 'revision 2');

    const volumes = [{ name: 'wanted', persistentVolumeClaim: { claimName: 'wanted' } }];
    await apply(east, named('v1', 'Pod', 'local', { ...unmatched, volumes }));
    await apply(fleet.hub, claim('wanted', 'late'));
    const waits = async () => {
      const { revision, rollout: progress, conditions } = (await read(fleet.hub, app)).status;
      expect([revision, progress.stages[0].phase]).toEqual([3, 'Progressing']);
      expect(JSON.stringify(conditions)).toContain('wanted on east: it is Pending');
    };
    await eventually(waits);
    await expectUntilSettled(fleet, waits);
    await remove(east, named('v1', 'Pod', 'local', {}));
    await expectReason(fleet, app, 'Ready', 'revision 3');
  });
});
