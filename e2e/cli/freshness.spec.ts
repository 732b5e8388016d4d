import { beforeAll, expect, test } from '@jest/globals';
import { HUB_NAMESPACE } from '@skein/common';
import {
  apply,
  configMap,
  eventually,
  expectCondition,
  newNamespace,
  patch,
  placement,
  read,
  skein,
  useFleet,
} from '../support/index.ts';
import { tenantOf } from './tenant.ts';

const fleet = useFleet({ members: 1, hubPlane: { controllers: 'none' } });
const leaseReaders = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'RoleBinding',
  metadata: { namespace: HUB_NAMESPACE, name: 'skein-hub-lease' },
};
const OLD = /This may be out of date: it is \d+ seconds? old\. No skein-hub has led since \d{4}-/;
let tenant: string;

/** Runs the plugin on a machine whose clock is wrong. */
function withClockOff(hours: number) {
  const script = `const{now}=Date;Date.now=()=>now()+${hours * 3_600_000}`;
  return { env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` } };
}

beforeAll(async () => {
  const namespace = await newNamespace(fleet.hub);
  tenant = await tenantOf(fleet.hub, namespace);
  await apply(fleet.hub, configMap(namespace), placement(namespace));
  await expectCondition(fleet.hub, placement(namespace), 'Ready');
});

test('a tenant, who may get the Lease but not watch it, sees a live status even with a fast clock', async () => {
  // A hub that is held up for five seconds rightly reads as silent.
  await eventually(async () => {
    const { stdout, stderr } = await skein.try(tenant, 'status placement/app -o json', withClockOff(1));
    expect([JSON.parse(stdout).freshness, stderr]).toEqual([{ state: 'Live' }, '']);
    expect(await skein(tenant, 'rollout status app --no-watch')).toContain('rolled out');
  });
});

test('a user who may not read the Lease is told so, and can still wait for a rollout', async () => {
  const { subjects } = await read(fleet.hub, leaseReaders);
  await patch(fleet.hub, leaseReaders, { subjects: [] });
  await eventually(async () =>
    expect((await skein.try(tenant, 'why placement/app')).stderr).toContain('You may not read the Lease'),
  );
  expect(await skein.try(tenant, 'rollout status app --no-watch')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('You may not read the Lease'),
  });
  await patch(fleet.hub, leaseReaders, { subjects });
});

test('status and why tell a tenant how old the status of a killed hub is, even with a slow clock', async () => {
  const watcher = skein.start(tenant, 'status -w');
  await eventually(async () => expect(watcher.stdout).toMatch(/^east +Ready .* now$/m));
  await fleet.hubProcess.kill();
  await eventually(async () => expect(watcher.stderr).toMatch(OLD));

  const [status, why] = await Promise.all([
    skein.try(tenant, 'status', withClockOff(-1)),
    skein.try(tenant, 'why configmap/settings -o json', withClockOff(-1)),
  ]);
  expect(status.stdout).toMatch(/^east +Ready .* unknown$/m);
  for (const { stderr } of [status, why]) expect(stderr).toMatch(OLD);
  expect(JSON.parse(why.stdout).freshness).toMatchObject({ state: 'Old', ageSeconds: expect.any(Number) });
  expect((await watcher.stop()).stderr.match(/No skein-hub/g)).toHaveLength(1);
});
