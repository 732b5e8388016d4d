import { afterEach, expect, test } from '@jest/globals';
import { ANNOTATIONS } from '@skein/common';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  expectUntilSettled,
  find,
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
import { bindingOn, expectAcross, expectOn, expectReason, image, replicas, restartHub } from './support.ts';

const fleet = useFleet({ members: ['east', 'west'].map((name) => ({ name })), controllers: 'workloads' });
const east = memberCluster('east');
const expectPrinted = (command: string, text: string | RegExp) =>
  eventually(async () => expect((await skein.try(fleet.hub, command)).stdout).toMatch(text));

afterEach(async () => {
  await patch(fleet.hub, east, { spec: { frozen: null, windows: null } });
});

test('a freeze holds revisions and removals, while scaling and drift repair go on', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = (name: string, count: number) => deployment(namespace, 'web', { image: name, replicas: count });
  const [settings, app] = [
    configMap(namespace, 'settings'),
    placement(namespace, 'web', { replicas: { mode: 'Divide' } }),
  ];
  await apply(fleet.hub, web('app:1', 2), settings, app);
  await expectCondition(fleet.hub, app, 'Ready');
  expect(await skein(fleet.hub, 'freeze east')).toContain('cluster east frozen');

  await apply(fleet.hub, web('app:2', 2));
  // Two edits that the hub sees together would make one revision.
  await expectObject(fleet.hub, app, { status: { revision: 2 } });
  await remove(fleet.hub, settings);
  await expectOn(fleet, settings, ['east']);
  await expectReason(fleet, app, 'Frozen', 'east: revision 3 waits, since the cluster is frozen');
  await restartHub(fleet);
  await apply(fleet.hub, web('app:2', 4));
  await expectAcross(fleet, web('', 0), replicas, { east: 2, west: 2 });
  await kubectl(fleet.member('east'), `-n ${namespace} set image deploy/web app=drifted`);
  await expectAcross(fleet, web('', 0), image, { east: 'app:1', west: 'app:2' });
  await Promise.all([
    expectPrinted(
      `why placement/web -n ${namespace}`,
      /stays as it is on east: revision 3 waits[^]*allow-revision=\S+\/web\/3/,
    ),
    expectPrinted(`status -n ${namespace}`, /east +Ready,Frozen/),
    expectMetric(fleet.hubProcess, 'skein_frozen_clusters{reason="Frozen"}', 1),
    expectMetric(fleet.hubProcess, 'skein_frozen_placements', 1),
  ]);
  expect((await kubectl.try(fleet.hub, `-n ${namespace} rollout status deploy/web --watch=false`)).stdout).toMatch(
    /^Waiting/,
  );

  await kubectl(fleet.hub, `annotate membercluster east ${ANNOTATIONS.allowRevision}=${namespace}/web/3`);
  await expectCondition(fleet.hub, app, 'Ready');
  await expectOn(fleet, settings, []);

  await remove(fleet.hub, app);
  await expectReason(fleet, app, 'Frozen', 'east: the removal waits');
  await expectOn(fleet, web('', 0), ['east']);
  await skein(fleet.hub, 'thaw east');
  await expectGone(fleet.hub, app);
  await expectOn(fleet, web('', 0), []);
  expect((await read(fleet.hub, east)).metadata.annotations?.[ANNOTATIONS.allowRevision]).toBeUndefined();
});

test('an agent that was away gets nothing outside its window, and a bad window stays closed', async () => {
  const namespace = await newNamespace(fleet.hub);
  const settings = (value: string) => configMap(namespace, 'settings', { value });
  const app = placement(namespace, 'settings', { clusters: { names: ['east'] } });
  await apply(fleet.hub, settings('1'), app);
  await expectCondition(fleet.hub, app, 'Ready');
  await fleet.member('east').agent.stop();
  await apply(fleet.hub, settings('2'));
  await eventually(async () => expect((await bindingOn(fleet, namespace, 'east')).status.revision).toBe(2));

  const inTwelveHours = { schedule: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, duration: '1h' };
  await patch(fleet.hub, east, { spec: { windows: [inTwelveHours] } });
  await expectCondition(fleet.hub, east, 'Frozen', { status: 'True', reason: 'OutsideWindow' });
  await fleet.member('east').agent.restart();
  await expectReason(
    fleet,
    app,
    'Frozen',
    'it has not received waits, since the cluster is frozen until its next window',
  );

  const always = { schedule: '* * * * *', duration: '1h' };
  await patch(fleet.hub, east, { spec: { windows: [{ ...always, timeZone: 'Europe/Berlim' }] } });
  await expectReason(fleet, app, 'Frozen', 'until its spec.windows is corrected');
  await expectPrinted('why cluster/east', 'spec.windows[0].timeZone "Europe/Berlim" is not known');
  await eventually(async () => expect(await kubectl(fleet.hub, 'get events -A')).toMatch(/Warning +InvalidWindow/));
  const isOld = async () => (await find(fleet.member('east'), settings('')))?.data.value === '1';
  await expectUntilSettled(fleet, isOld, ['west']);

  await patch(fleet.hub, east, { spec: { windows: [{ ...always, timeZone: 'Europe/Berlin' }] } });
  await expectObject(fleet.member('east'), settings(''), { data: { value: '2' } });
  await expectCondition(fleet.hub, app, 'Ready');
});
