import { expect, test } from '@jest/globals';
import { HELM, objectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { recordSecret, type RecordOptions } from '../helm/record.fixture.ts';
import { sent, web, WEB, World } from './world.fixture.ts';

const annotations = { [HELM.releaseName]: 'shop', [HELM.releaseNamespace]: 'shop' };
const owned = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, annotations } });
const app = (image: string) => owned(web(image, 1, 'none'));
const settings = (tag: string) =>
  owned({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: 'settings' }, data: { tag } });

function record(version: number, objects: KubeObject[], more: RecordOptions = {}) {
  return recordSecret({ version, manifest: objects.map((each) => JSON.stringify(each)).join('\n---\n'), ...more });
}

function installed(spec: object = {}, more: RecordOptions = {}) {
  const world = new World({ resources: [{ helmRelease: { name: 'shop' } }], ...spec });
  const objects = [app('v1'), settings('1')];
  world.objects = [...objects, record(1, objects, more)];
  world.settle();
  return world;
}

function write(world: World, object: KubeObject) {
  world.objects = [...world.objects.filter((each) => objectKey(each) !== objectKey(object)), object];
  world.edited.add(objectKey(object));
  return world.step();
}

test('a Helm revision becomes a revision with its last object, under any leader', () => {
  const world = installed();
  write(world, record(2, [app('v2'), settings('2')], { status: 'pending-upgrade' }));
  write(world, settings('2'));
  world.newLeader();
  expect([world.step(), world.step()].map(({ latest }) => latest?.spec.revision)).toEqual([1, 1]);
  expect(write(world, app('v2')).latest?.spec).toMatchObject({ revision: 2, release: { version: 2 } });
});

test('a lost record, or a misspelt name, takes nothing off clusters', () => {
  const [lost, misspelt] = [installed(), installed()];
  lost.objects.pop();
  lost.newLeader();
  misspelt.placement.spec.resources = [{ helmRelease: { name: 'shpo' } }];
  misspelt.newLeader();
  const plans = [lost.settle(), misspelt.settle()];
  expect(plans.map((made) => WEB in sent(made).east)).toEqual([true, true]);
  expect(plans.map(({ steps }) => steps?.faults[0]?.reason)).toEqual(['ReleaseIncomplete', 'NothingSelected']);
});

test("a Placement runs a hook that grants rights only under a service account, since anyone may write Helm's record", () => {
  const hookType = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'RoleBinding' };
  const withGrant: RecordOptions = { hookType, hooks: { grant: ['pre-install', 'Succeeded'] } };
  const [refused, allowed] = [{}, { sync: { serviceAccountName: 'deployer' } }].map((spec) =>
    installed(spec, withGrant).step(),
  );
  expect(refused.selection.faults).toMatchObject([
    { reason: 'ReleaseIncomplete', message: expect.stringContaining('RoleBinding shop/grant') },
  ]);
  expect([refused, allowed].map(({ targets }) => targets.get('east')?.steps?.message?.hooks?.length)).toEqual([0, 1]);
});
