import { expect, test } from '@jest/globals';
import { API_VERSION } from '@skein/common';
import {
  apply,
  clusterPlacement,
  configMap,
  crd,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  find,
  kubectl,
  metric,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  useFleet,
  type ControlPlane,
} from '../support/index.ts';
import { expectManifest, place, removePlacementsAfterEach } from './member-state.ts';

const fleet = useFleet({ members: 2 });
removePlacementsAfterEach(fleet);

const [east, west] = [() => fleet.member('east'), () => fleet.member('west')];
const bar = (group: string, namespace: string, name = 'one') => ({
  apiVersion: `${group}/v1`,
  kind: 'Bar',
  metadata: { namespace, name },
  spec: { size: 1 },
});

function expectType(group: string, status: object) {
  return expectObject(
    fleet.hub,
    { apiVersion: API_VERSION, kind: 'ResourceType', metadata: { name: `bars.${group}` } },
    { status },
  );
}

async function install(group: string, ...planes: ControlPlane[]) {
  for (const plane of planes) await apply(plane, crd(group, 'Bar'));
}

test('a member that serves only another version says so, and the others proceed', async () => {
  const [group, namespace] = ['versions.example.com', await newNamespace(fleet.hub)];
  await install(group, fleet.hub, east());
  await apply(west(), crd(group, 'Bar', { versions: ['v1beta1'] }));
  const [one, placed] = [bar(group, namespace), placement(namespace)];
  await apply(fleet.hub, one, placed);

  await expectManifest(fleet, one, { state: 'Applied' });
  await expectManifest(
    fleet,
    one,
    { state: 'TypeMissing', message: expect.stringContaining('only at v1beta1') },
    'west',
  );
  await expectType(group, {
    overall: 'NotPresentInAllClusters',
    hub: 'Present',
    clusters: [
      { name: 'east', state: 'Present', versions: ['v1'] },
      { name: 'west', state: 'VersionNotServed', versions: ['v1beta1'] },
    ],
  });
  await expectCondition(fleet.hub, placed, 'Synchronized', {
    status: 'False',
    reason: 'TypeMissing',
    message: expect.stringMatching(/Bar.*west|west.*Bar/),
  });
  await expectCondition(fleet.hub, placed, 'Ready', { status: 'False' });
  expect(await kubectl(fleet.hub, 'get resourcetypes')).toMatch(
    /bars\.versions\.example\.com +Bar +Present +NotPresentInAllClusters .*west/,
  );
});

test('a missing type is logged once and blocks nothing; once installed it is applied and watched, until it is unused', async () => {
  const [group, namespace] = ['later.example.com', await newNamespace(fleet.hub)];
  await install(group, fleet.hub, east());
  const [one, two, settings, placed] = [
    bar(group, namespace),
    bar(group, namespace, 'two'),
    configMap(namespace),
    placement(namespace),
  ];
  await apply(fleet.hub, one, two, settings, placed);
  for (const object of [one, two]) await expectManifest(fleet, object, { state: 'TypeMissing' }, 'west');
  await expectManifest(fleet, settings, { state: 'Applied' }, 'west');
  await expectType(group, { clusters: [{ state: 'Present' }, { state: 'NotPresent' }] });

  await install(group, west());
  await expectCondition(fleet.hub, placed, 'Synchronized');
  await expectType(group, { overall: 'PresentInAllClusters' });
  await patch(west(), one, { spec: { size: 2 } });
  await expectObject(west(), one, { spec: { size: 1 } });
  expect(
    west()
      .agent.log()
      .split('\n')
      .filter((line) => line.includes(group)),
  ).toHaveLength(1);

  const watches = async () => {
    const metrics = await west().client.text('GET', '/metrics', { accept: 'text/plain' });
    return /^apiserver_longrunning_requests\{.*group="later\.example\.com".*verb="WATCH".*\} (\d+)$/m.exec(
      metrics,
    )?.[1];
  };
  await eventually(async () => expect(await watches()).toBe('1'));
  await remove(fleet.hub, one, two);
  await eventually(async () => expect(await watches()).toBe('0'));
});

test('a CRD and its instance are placed in one go, and the CRD outlives the placement', async () => {
  const [group, namespace] = ['together.example.com', await newNamespace(fleet.hub)];
  const [definition, one] = [crd(group, 'Bar'), bar(group, namespace)];
  const resources = [
    { kind: 'CustomResourceDefinition', name: definition.metadata.name },
    { kind: 'Namespace', name: namespace },
  ];
  const placed = clusterPlacement('together', { resources });
  await apply(fleet.hub, definition, one, placed);
  for (const member of fleet.members) await expectObject(member, one);
  await expectCondition(fleet.hub, placed, 'Synchronized');

  await remove(fleet.hub, placed);
  await expectGone(fleet.hub, placed);
  expect(await find(east(), one)).toBeUndefined();
  expect((await read(east(), definition)).metadata.deletionTimestamp).toBeUndefined();
});

test('SkipCluster passes over a cluster that lacks the type', async () => {
  const [group, namespace] = ['skipped.example.com', await newNamespace(fleet.hub)];
  await install(group, fleet.hub, east());
  const settings = configMap(namespace);
  await apply(fleet.hub, bar(group, namespace));
  await place(fleet, [settings], {
    resources: [{ kind: 'ConfigMap' }, { apiVersion: `${group}/v1`, kind: 'Bar' }],
    sync: { whenTypeMissing: 'SkipCluster' },
  });
  await expectObject(east(), settings);
  expect(await find(west(), settings)).toBeUndefined();
});

test.each(['east', 'hub'])(
  'an API service with no backend on %s is Unknown, and nothing is deleted or moved',
  async (where) => {
    const [group, namespace] = [`${where}.example.com`, await newNamespace(fleet.hub)];
    await install(group, fleet.hub, east(), west());
    const [one, settings] = [bar(group, namespace), configMap(namespace)];
    await apply(fleet.hub, one);
    await place(fleet, [settings], { sync: { whenTypeMissing: 'SkipCluster' } });
    const { uid } = (await expectObject(east(), one)).metadata;
    const deletes = await metric(east().agent, /^skein_agent_deletes_total/);

    const plane = where === 'hub' ? fleet.hub : east();
    const service = { apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata: { name: `v1.${group}` } };
    await patch(plane, service, {
      metadata: { labels: { 'kube-aggregator.kubernetes.io/automanaged': null } },
      spec: { service: { namespace: 'default', name: 'absent' }, insecureSkipTLSVerify: true },
    });
    await expectType(
      group,
      where === 'hub'
        ? { hub: 'Unknown' }
        : { overall: 'Unknown', clusters: [{ state: 'Unknown' }, { state: 'Present' }] },
    );
    await patch(fleet.hub, settings, { data: { colour: 'green' } });
    await expectObject(east(), settings, { data: { colour: 'green' } });

    // The API server registers the CRD's own service again.
    await remove(plane, service);
    await expectType(group, { hub: 'Present', overall: 'PresentInAllClusters' });
    await expectManifest(fleet, one, { state: 'Applied' });
    await expectObject(east(), one, { metadata: { uid } });
    expect(await metric(east().agent, /^skein_agent_deletes_total/)).toBe(deletes);
  },
);
