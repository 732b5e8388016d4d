import { expect, test } from '@jest/globals';
import { ANNOTATIONS, PLACEMENT_BINDINGS, PLACEMENTS, RESOURCE_SNAPSHOTS, WORKS } from '@skein/common';
import {
  apply,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectObject,
  job,
  kubectl,
  newNamespace,
  patch,
  placement,
  remove,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';

const fleet = useFleet({
  members: [{ name: 'east', controllers: 'workloads' }, 'west'],
  hubArgs: ['--status-grace', '2s'],
});

const ON_WEST = { clusters: { names: ['west'] } };
const ON_EAST = { clusters: { names: ['east'] } };

const namespaceObject = (name: string): AnyObject => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** Waits until the output of `why` matches. */
function expectWhy(namespace: string, words: string, pattern: RegExp): Promise<void> {
  return eventually(async () => expect(await skein(fleet, `why ${words} -n ${namespace}`)).toMatch(pattern));
}

/** Waits for the reason on the Placement first, which is far cheaper than running the command again and again. */
async function expectReason(
  namespace: string,
  reason: string,
  words: string,
  pattern: RegExp,
  type = 'Ready',
): Promise<void> {
  await expectCondition(fleet.hub, placement(namespace), type, { reason });
  await expectWhy(namespace, words, new RegExp(`^${reason}: ${pattern.source}`, 'm'));
}

/** A ConfigMap that has arrived. */
async function placeSettings(spec: object = ON_WEST): Promise<string> {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, configMap(namespace), placement(namespace, 'app', spec));
  await expectCondition(fleet.hub, placement(namespace), 'Ready');
  return namespace;
}

function custom(namespace: string, kind: string): AnyObject {
  return { apiVersion: 'why.example/v1', kind, metadata: { namespace, name: 'one' }, spec: { size: 1 } };
}

test('an object that is well, one that is not selected, and a cluster that was not chosen', async () => {
  const namespace = await placeSettings({ ...ON_WEST, resources: [{ kind: 'ConfigMap', name: 'settings' }] });
  await apply(fleet.hub, configMap(namespace, 'other'));
  await expectWhy(namespace, 'cm/settings', /^Available: ConfigMap \S+\/settings is available on west\.$/m);
  await expectWhy(
    namespace,
    'cm/settings --cluster-name east',
    /^NotMatched: .* did not choose east: it is not in clusters.names\.\n$/,
  );
  await expectWhy(
    namespace,
    'cm/other',
    /^NotSelected: No Placement selects ConfigMap .*\n {2}Add it to spec.resources of Placement \S+\/app/,
  );
  await expectWhy(namespace, 'cm/kube-root-ca.crt', /^NeverPlaced: .*every control plane makes its own/);
});

test('NothingSelected', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, placement(namespace));
  await expectReason(namespace, 'NothingSelected', 'placement/app', /.*no object on the hub matches/);
});

test('NoClusterMatches', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(
    fleet.hub,
    configMap(namespace),
    placement(namespace, 'app', { clusters: { selector: { matchLabels: { env: 'none' } } } }),
  );
  await expectReason(
    namespace,
    'NoClusterMatches',
    'cm/settings',
    /.*\nNotMatched: .*east, west: its labels do not match/,
  );
});

test('TypeMissing', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(
    fleet.hub,
    crd('why.example', 'Gadget'),
    custom(namespace, 'Gadget'),
    placement(namespace, 'app', ON_WEST),
  );
  await expectReason(namespace, 'TypeMissing', 'gadget/one', /Gadget \S+ lacks its type on west: .*CRD/);
});

test('AlreadyExists', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.member('west'), namespaceObject(namespace), configMap(namespace));
  await apply(fleet.hub, configMap(namespace), placement(namespace));
  await expectReason(
    namespace,
    'AlreadyExists',
    'cm/settings',
    /ConfigMap \S+ already exists on west: .*whenAlreadyExists.*\nAvailable: .* on east/,
  );
});

test('Conflict', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, configMap(namespace), placement(namespace, 'first', ON_WEST));
  await expectCondition(fleet.hub, placement(namespace, 'first'), 'Ready');
  await apply(
    fleet.hub,
    placement(namespace, 'app', { ...ON_WEST, overrides: [{ patch: { data: { colour: 'red' } } }] }),
  );
  await expectReason(namespace, 'Conflict', 'placement/app', /ConfigMap \S+ has another owner on west: .*first/);
});

test('Drifted, with the field, both values and who changed it', async () => {
  const namespace = await placeSettings({ ...ON_WEST, sync: { whenDrifted: 'Report' } });
  await kubectl(fleet.member('west'), ['patch', 'cm', 'settings', '-n', namespace, '-p', '{"data":{"colour":"red"}}']);
  await expectReason(
    namespace,
    'Drifted',
    'cm/settings',
    /.* on west.*\n {2}\/data\/colour: "red" on the member, "blue" on the hub \(set by kubectl-patch/,
  );
});

test('Held', async () => {
  const namespace = await placeSettings();
  await patch(fleet.member('west'), configMap(namespace), {
    metadata: { annotations: { [ANNOTATIONS.hold]: 'true' } },
  });
  await expectReason(namespace, 'Held', 'cm/settings', /ConfigMap \S+ is held on west: .*skein.dev\/hold/);
});

test('ImmutableField', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, job(namespace), placement(namespace, 'app', ON_WEST));
  await expectCondition(fleet.hub, placement(namespace), 'Synchronized');
  const overrides = [
    { jsonPatch: [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'example.com/app:2' }] },
  ];
  await patch(fleet.hub, placement(namespace), { spec: { overrides } });
  await expectReason(namespace, 'ImmutableField', 'job/task', /Job \S+ cannot be updated on west: .*spec.template/);
});

test("ApplyFailed, when the member's admission refuses", async () => {
  const namespace = await newNamespace(fleet.hub);
  const restricted = {
    ...namespaceObject(namespace),
    metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  };
  const pod: AnyObject = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name: 'root' },
    spec: deployment(namespace)['spec'].template.spec,
  };
  await apply(fleet.member('west'), restricted);
  await eventually(() => apply(fleet.hub, pod));
  await apply(fleet.hub, placement(namespace, 'app', ON_WEST));
  await expectReason(namespace, 'ApplyFailed', 'pod/root', /Pod \S+ was refused on west: .*violates PodSecurity/);
});

test('OverrideFailed', async () => {
  const namespace = await placeSettings();
  await patch(fleet.hub, placement(namespace), {
    spec: { overrides: [{ patch: { data: { zone: '${cluster.labels.zone}' } } }] },
  });
  await expectReason(namespace, 'OverrideFailed', 'cm/settings', /.* on west: overrides\[0\] .*no label zone/);
});

test('Unhealthy, with its pods and the line that reads their logs', async () => {
  const namespace = await newNamespace(fleet.hub);
  const web = deployment(namespace, 'web', { image: 'example.com/broken:1', spec: { progressDeadlineSeconds: 1 } });
  await apply(fleet.hub, web, placement(namespace, 'app', ON_EAST));
  const pod =
    /.*\n {2}Pod (web-\S+), container app: CrashLoopBackOff, exit code 1, \d+ restarts?\n {4}kubectl --context east -n \S+ logs pod\/\1 --container=app/;
  await expectReason(namespace, 'Unhealthy', 'deploy/web', pod);
});

test('WaitingForStage, AwaitingApproval and Paused', async () => {
  const namespace = await newNamespace(fleet.hub);
  const rollout = { stages: [{ name: 'canary', ...ON_EAST, approval: 'Manual' }] };
  await apply(fleet.hub, configMap(namespace), placement(namespace, 'app', { rollout }));
  await expectCondition(fleet.hub, placement(namespace), 'Ready', { reason: 'AwaitingApproval' });
  await expectWhy(
    namespace,
    'cm/settings --cluster-name west',
    /^WaitingForStage: .* on west: .*stage canary awaits approval.*^AwaitingApproval: .*rollout approve/ms,
  );
  await patch(fleet.hub, placement(namespace), { spec: { paused: true } });
  await expectReason(namespace, 'Paused', 'cm/settings', /.* on west: .*\n.*rollout resume placement\/app/);
});

test('StatusRejected', async () => {
  const namespace = await newNamespace(fleet.hub);
  const status = { type: 'object', properties: { phase: { type: 'string', enum: ['Up'] } } };
  const schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true, properties: { status } };
  const dial = custom(namespace, 'Dial');
  await apply(fleet.member('west'), crd('why.example', 'Dial'));
  await apply(
    fleet.hub,
    crd('why.example', 'Dial', { schema }),
    dial,
    placement(namespace, 'app', { ...ON_WEST, statusReporting: { toOriginal: 'Mirror' } }),
  );
  await expectObject(fleet.member('west'), dial);
  await patch(fleet.member('west'), dial, { status: { phase: 'Sideways' } }, 'status');
  await expectReason(namespace, 'StatusRejected', 'dial/one', /.*Dial \S+.*phase/, 'StatusReported');
});

test('StatusOwnedElsewhere', async () => {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, deployment(namespace));
  await patch(fleet.hub, deployment(namespace), { status: { observedGeneration: 1, replicas: 1 } }, 'status');
  await apply(fleet.hub, placement(namespace, 'app', ON_EAST));
  await expectReason(namespace, 'StatusOwnedElsewhere', 'deploy/web', /.*Deployment \S+\/web/, 'StatusReported');
});

test('ClusterUnreachable, also when asked of the cluster', async () => {
  const namespace = await placeSettings();
  await fleet.member('west').agent.stop();
  try {
    await expectReason(
      namespace,
      'ClusterUnreachable',
      'cm/settings',
      /ConfigMap \S+ is in an unknown state on west: .*\n.*agent's log/,
    );
    await expectWhy(namespace, 'cluster/west', /^ClusterUnreachable: Cluster west is not Ready: /);
  } finally {
    await fleet.member('west').agent.start();
  }
});

test('HubBehind', async () => {
  const namespace = await placeSettings(ON_EAST);
  // As a restore leaves it: the same Placement under a new UID, with other content and no history.
  await fleet.hubProcess.stop();
  for (const type of [PLACEMENTS, PLACEMENT_BINDINGS, WORKS, RESOURCE_SNAPSHOTS]) {
    for (const object of await fleet.hub.client.list(type, { namespace })) {
      await patch(fleet.hub, object, { metadata: { finalizers: null } });
      await remove(fleet.hub, object);
    }
  }
  await apply(fleet.hub, configMap(namespace, 'settings', { colour: 'older' }), placement(namespace, 'app', ON_EAST));
  await fleet.hubProcess.start();
  await expectReason(namespace, 'HubBehind', 'cm/settings', /ConfigMap \S+ is ahead of the hub on east: .*rewind/);
});
