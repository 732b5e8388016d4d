import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { VERSION } from '@skein/common';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  find,
  job,
  kubectl,
  memberCluster,
  newNamespace,
  patch,
  placement,
  PROGRAMS,
  read,
  remove,
  scratchDirectory,
  skein,
  startCommand,
  useFleet,
  type AnyObject,
} from '../support/index.ts';

const fleet = useFleet({ members: ['east', 'north'], hubArgs: ['--status-grace', '2s'] });

const run = (namespace: string, words: string) => skein.try(fleet, [...words.split(' '), '-n', namespace]);

/** Places a ConfigMap in a new namespace. Ready also means that the hub's records of it are written. */
async function place(spec: object): Promise<string> {
  const namespace = await newNamespace(fleet.hub);
  await apply(fleet.hub, configMap(namespace), placement(namespace, 'app', spec));
  await expectCondition(fleet.hub, placement(namespace), 'Ready');
  return namespace;
}

describe('status', () => {
  test('shows the fleet, a Placement, a cluster and an object, and follows them with -w', async () => {
    const namespace = await place({ sync: { whenDrifted: 'Report' } });
    const watcher = skein.start(fleet, `status cm/settings -n ${namespace} -w`);
    await eventually(async () => expect(watcher.stdout).toMatch(/^north +\S+ +Available +1 +Healthy +none +now/m));
    await patch(fleet.member('north'), configMap(namespace), { data: { colour: 'red' } });
    await eventually(async () =>
      expect(watcher.stdout).toMatch(/CONTACT.*\nnorth +\S+ +Drifted +1 +Healthy +\/data\/colour .*\neast /),
    );
    await watcher.stop();

    await expectCondition(fleet.hub, placement(namespace), 'Ready', { reason: 'Drifted' });
    await eventually(async () => {
      expect((await run(namespace, 'status')).stdout).toMatch(
        /^north +Ready +0\/1 +1 .*\neast +Ready +1\/1 +0 .*\n\nPLACEMENT.*\n\S+\/app +Drifted +1 +1 /m,
      );
      expect((await run(namespace, 'status placement app')).stdout).toMatch(
        /^north +Drifted +1 +0\/1 +1\/1 +1 +now .*\neast +Available/m,
      );
      expect((await run(namespace, 'status cluster/east')).stdout).toMatch(
        new RegExp(`^${namespace}/app +Available`, 'm'),
      );
    });
    expect(JSON.parse((await run(namespace, 'status -A -l team=none -o json')).stdout).placements).toEqual([]);
  });

  test.each([
    ['status placement/nope', 'Placement default/nope does not exist'],
    ['status widgets/a', 'the hub has no type "widgets"'],
    ['why cm/nope', 'ConfigMap default/nope does not exist on the hub'],
    ['cordon south', 'no cluster "south" has joined'],
    ['status --context east', 'is not a Skein hub'],
  ])('%s says what is wrong, and exits with 2', async (words, message) => {
    expect(await skein.try(fleet, words)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('rollout', () => {
  test('status follows the stages, and approve lets the revision go on', async () => {
    const namespace = await newNamespace(fleet.hub);
    const rollout = { stages: [{ name: 'canary', clusters: { names: ['east'] }, approval: 'Manual' }] };
    await apply(fleet.hub, configMap(namespace), placement(namespace, 'app', { rollout }));
    const status = skein.start(fleet, `rollout status placement/app -n ${namespace}`);
    await eventually(async () =>
      expect(status.stderr).toMatch(/^canary .* 1\/1 +AwaitingApproval\n\(rest\) .* 0\/1 +Waiting/m),
    );
    expect((await run(namespace, 'rollout status cm/settings --timeout 100ms')).code).toBe(1);
    expect(await run(namespace, 'rollout approve app --revision 9')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is 1, not 9'),
    });
    expect(status.running).toBe(true);
    expect((await run(namespace, 'rollout approve app')).stdout).toContain('revision 1 may leave stage canary');
    expect(await status.result).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('revision 1 is available on 2 clusters'),
    });
  });

  test('pause holds a change back, resume sends it, history lists it, and undo asks before it removes', async () => {
    const namespace = await place({});
    const extra = configMap(namespace, 'extra');
    await skein(fleet, `rollout pause app -n ${namespace}`);
    // The hub watches Placements and ConfigMaps apart, so it could see the change before the pause.
    await expectCondition(fleet.hub, placement(namespace), 'Ready');
    await apply(fleet.hub, extra);
    await expectCondition(fleet.hub, placement(namespace), 'Ready', { reason: 'Paused' });
    expect(await run(namespace, 'diff')).toMatchObject({ code: 1, stdout: expect.stringContaining('+  name: extra') });
    await skein(fleet, `rollout resume app -n ${namespace}`);
    await skein(fleet, `rollout status app -n ${namespace}`);
    expect(await find(fleet.member('north'), extra)).toBeDefined();
    await eventually(async () =>
      expect((await run(namespace, 'rollout history app')).stdout).toMatch(
        /^2 +\S+ +2 +east, north +added ConfigMap \S+\/extra$/m,
      ),
    );

    expect(await run(namespace, 'rollout undo app')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/ConfigMap \S+\/extra.*--yes/s),
    });
    expect((await run(namespace, 'rollout undo app --yes')).stdout).toContain(
      'revision 3 has the content of revision 1',
    );
    expect((await run(namespace, 'rollout status app')).stdout).toContain('revision 3 is available');
    expect(await find(fleet.member('north'), extra)).toBeUndefined();

    expect(await run(namespace, 'rollout undo app --to-revision 9')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no revision 9 (it keeps: 1, 2, 3)'),
    });
    expect((await run(namespace, 'rollout undo app --to-revision 1')).stdout).toContain('already has the content');
    expect((await run(namespace, 'rollout undo app --to-revision 2')).stdout).toContain(
      'revision 4 has the content of revision 2',
    );
    await expectObject(fleet.member('north'), extra);
  });

  test('status exits with 1 when the rollout stalls', async () => {
    const namespace = await place({});
    await patch(fleet.hub, placement(namespace), {
      spec: { overrides: [{ jsonPatch: [{ op: 'remove', path: '/nothing' }] }] },
    });
    expect(await run(namespace, 'rollout status app')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/OverrideFailed.*has stalled/s),
    });
    await remove(fleet.hub, placement(namespace));
  });
});

test('version and completion, also through kubectl', async () => {
  expect(JSON.parse(await skein(fleet, 'version -o json'))).toEqual({ plugin: VERSION, hub: VERSION });
  const bin = join(scratchDirectory('plugin'), 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'kubectl-skein'), `#!/bin/sh\nexec "${process.execPath}" "${PROGRAMS.plugin}" "$@"\n`, {
    mode: 0o755,
  });
  writeFileSync(join(bin, 'kubectl_complete-skein'), await skein(undefined, 'completion kubectl'), { mode: 0o755 });
  const env = { PATH: `${bin}${delimiter}${process.env['PATH']}`, KUBECONFIG: fleet.kubeconfig };
  // Completion gives up on a slow hub.
  await eventually(async () =>
    expect(await kubectl(fleet, ['__complete', 'skein', 'drain', 'n'], { env })).toBe('north\n:4\n'),
  );
  const script = `source <(kubectl-skein completion bash); COMP_WORDS=(kubectl-skein rollout pa); COMP_CWORD=2; _kubectl_skein; echo "\${COMPREPLY[@]}"`;
  expect((await startCommand('bash', ['-c', script], { env }).result).stdout).toBe('pause\n');
});

test('check passes on a sound hub, and names what would get in the way', async () => {
  const results = async () => {
    const { checks } = JSON.parse(await skein(fleet, 'check -o json'));
    return Object.fromEntries(
      checks
        .filter(({ result }: AnyObject) => result !== 'pass')
        .map(({ check, message }: AnyObject) => [check, message]),
    );
  };
  await eventually(async () => expect(await results()).toEqual({}));

  const namespace = await newNamespace(fleet.hub);
  const hook = job(namespace, 'migrate');
  hook.metadata.annotations = { 'helm.sh/hook': 'pre-install' };
  await apply(fleet.hub, hook, deployment(namespace));
  const ownerReferences = [
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      name: 'web',
      uid: (await read(fleet.hub, deployment(namespace))).metadata.uid ?? '',
      controller: true,
    },
  ];
  const replicaSet: AnyObject = {
    ...deployment(namespace),
    kind: 'ReplicaSet',
    metadata: { namespace, name: 'web-1', ownerReferences },
  };
  const spec = {
    group: 'metrics.example',
    version: 'v1',
    groupPriorityMinimum: 1,
    versionPriority: 1,
    insecureSkipTLSVerify: true,
    service: { namespace, name: 'absent' },
  };
  const service: AnyObject = {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.metrics.example' },
    spec,
  };
  await apply(fleet.hub, replicaSet, service);
  await expectCondition(fleet.hub, service, 'Available', { status: 'False' });
  await eventually(async () =>
    expect(await results()).toEqual({
      'helm-hooks': expect.stringContaining(`${namespace}/migrate`),
      'workload-controllers': expect.stringContaining('web-1'),
      'api-services': expect.stringContaining('v1.metrics.example'),
    }),
  );
  await remove(fleet.hub, service);
});

test('check fails on a webhook with no backend only where webhooks are called', async () => {
  const rules = [{ apiGroups: ['none.example'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE'] }];
  const webhook = {
    name: 'guard.none.example',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    rules,
    clientConfig: { service: { namespace: 'default', name: 'absent' } },
  };
  const configuration: AnyObject = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'guard' },
    webhooks: [webhook],
  };
  for (const plane of [fleet.hub, fleet.member('east')]) await apply(plane, configuration);
  await eventually(async () =>
    expect(await skein(fleet, 'check')).toMatch(/^webhooks +pass +The hub's API server calls no admission webhooks/m),
  );
  expect(await skein.try(fleet, 'check --context east')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^crds +fail .*^leader +fail .*^webhooks +fail .*guard.none.example/ms),
  });
});

describe('clusters', () => {
  test('cordon keeps new Placements away, drain takes present ones off, and uncordon undoes both', async () => {
    const before = await place({});
    const tolerant = await place({ clusters: { tolerations: [{ operator: 'Exists' }] } });
    expect(await skein(fleet, 'cordon north')).toBe('cluster north cordoned\n');
    const after = await place({});
    await eventually(async () =>
      expect((await run(after, 'why placement/app --cluster-name north')).stdout).toContain('it is cordoned'),
    );

    expect(await skein.try(fleet, 'drain north')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(new RegExp(`${before}/app +1 +are deleted.*--yes`, 's')),
    });
    expect(await find(fleet.member('north'), configMap(before))).toBeDefined();
    expect(await skein(fleet, 'drain north --yes')).toBe('cluster north drained\n');
    expect(await find(fleet.member('north'), configMap(before))).toBeUndefined();
    expect(await find(fleet.member('north'), configMap(tolerant))).toBeDefined();

    await skein(fleet, 'uncordon north');
    for (const namespace of [before, after]) await expectObject(fleet.member('north'), configMap(namespace));
  });

  test('leave keeps workloads; a dead cluster fails check, and needs --force', async () => {
    const namespace = await place({});
    await fleet.member('north').agent.kill();
    await expectCondition(fleet.hub, memberCluster('north'), 'Ready', { status: 'False' });
    expect(await skein.try(fleet, 'check')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^agents +fail +Unreachable: north/m),
    });
    expect(await skein.try(fleet, 'leave north --yes --timeout 100ms')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Timed out.*--force/),
    });
    await eventually(async () =>
      expect(await kubectl(fleet, `get works -n ${namespace} -o name`)).not.toContain('north'),
    );
    expect(await skein.try(fleet, 'leave north --force --yes')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(new RegExp(`stay behind.*ConfigMap ${namespace}/settings`, 's')),
    });
    await expectGone(fleet.hub, memberCluster('north'));

    expect(await skein(fleet, 'leave east --yes')).toBe('cluster east left the fleet\n');
    expect(await find(fleet.hub, memberCluster('east'))).toBeUndefined();
    expect(await find(fleet.member('east'), configMap(namespace))).toBeDefined();
  });

  test('leave --delete-workloads removes them first', async () => {
    const south = await fleet.addMember('south');
    const namespace = await place({});
    await skein(fleet, 'leave south --delete-workloads --yes');
    expect(await find(south, configMap(namespace))).toBeUndefined();
  });
});
