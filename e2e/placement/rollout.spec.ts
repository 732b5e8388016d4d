import { expect, test } from '@jest/globals';
import { ANNOTATIONS } from '@skein/common';
import {
  apply,
  consistently,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  kubectl,
  memberCluster,
  newNamespace,
  patch,
  placement,
  read,
  useFleet,
} from '../support/index.ts';
import { across, applyExamples, expectAcross, expectReason, image, MEMBERS, snapshots } from './support.ts';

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
  await applyExamples(fleet, namespace, 'canary', 'web');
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
  await consistently(async () =>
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
  await consistently(updated);
  for (const release of releases) release();
  await kubectl(fleet.hub, `-n ${namespace} rollout status deploy/web`);
  expect(await across(fleet, web, image)).toEqual(everywhere('nginx:1.28'));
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
  expect(await across(fleet, web, image)).toEqual({ ...everywhere('app:1'), east: 'broken:2' });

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
