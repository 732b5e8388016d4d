import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CRDS, discover, type KubeObject, type ResourceRef } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '../../../sandbox/src/index.ts';
import { withSyncDefaults } from '../link/policy.ts';
import { API_VERSION } from './names.ts';
import { customResourceDefinitions } from './crds.ts';
import { CLUSTER_PLACEMENTS, MEMBER_CLUSTERS, PLACEMENTS, RESOURCE_SNAPSHOTS } from './kinds.ts';

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane();
  const crds = customResourceDefinitions();
  await Promise.all(crds.map((crd) => plane.client.apply(CRDS, crd)));
  await eventually(async () => {
    const served = (await discover(plane.client)).resources.filter(({ apiVersion }) => apiVersion === API_VERSION);
    return served.length === crds.length;
  });
});
afterAll(() => plane.stop());

function apply(
  resource: ResourceRef,
  spec: object | undefined,
  { name = 'x', dryRun = true } = {},
): Promise<KubeObject> {
  const metadata = { name, namespace: resource.namespaced ? 'default' : undefined };
  return plane.client.apply(resource, { apiVersion: API_VERSION, kind: resource.kind, metadata, spec }, { dryRun });
}

test('every field has a description for kubectl explain', () => {
  const undescribed = (schema: any, path: string): string[] =>
    Object.entries<any>((schema.items ?? schema).properties ?? {}).flatMap(([name, field]) => [
      ...(field && !field.description ? [`${path}.${name}`] : []),
      ...undescribed(field ?? {}, `${path}.${name}`),
    ]);
  const roots = customResourceDefinitions().map((crd: any) => [
    crd.spec.versions[0].schema.openAPIV3Schema,
    crd.metadata.name,
  ]);
  expect(roots.flatMap(([schema, name]) => undescribed(schema, name))).toEqual([]);
});

describe('a Placement', () => {
  test('needs no spec, and gets the same sync defaults as the code assumes', async () => {
    expect((await apply(PLACEMENTS, undefined))['spec']).toMatchObject({ includeDependencies: true, paused: false });
    const { ignoreFields: _, ...sync } = withSyncDefaults(undefined);
    expect((await apply(PLACEMENTS, { sync: {} }))['spec']).toMatchObject({ sync });
  });

  const mirror = { toOriginal: 'Mirror' };

  test.each<object>([
    { statusReporting: mirror, clusters: { names: ['east'] } },
    { statusReporting: mirror, clusters: { count: 1 } },
    { clusters: { count: 2, spreadBy: 'region', tolerations: [{ operator: 'Exists' }] } },
    { replicas: { mode: 'Divide', weights: [{ clusters: { names: ['east'] }, weight: 0 }] } },
    { overrides: [{ patch: { spec: { any: [{ $patch: 'delete' }], large: 2n ** 62n + 1n } } }, { omit: true }] },
    {
      overrides: [
        {
          jsonPatch: [
            { op: 'add', path: '/a', value: null },
            { op: 'move', from: '/a', path: '/b' },
          ],
        },
      ],
    },
    { rollout: { maxUnavailable: '100%', stages: [{ name: 'canary', soak: '1h30m' }, { name: 'rest' }] } },
  ])('keeps the valid spec %#', async (spec) => {
    expect((await apply(PLACEMENTS, spec))['spec']).toMatchObject(spec as Record<string, unknown>);
  });

  test('keeps the nulls by which a patch removes fields', async () => {
    const overrides = [{ patch: { spec: { replicas: null }, data: null } }];
    expect((await apply(PLACEMENTS, { overrides }))['spec']).toMatchObject({ overrides });
  });

  const expression = (requirement: object) => ({ clusters: { selector: { matchExpressions: [requirement] } } });

  test.each<[string, object]>([
    ['spec.resources', { resources: [] }],
    ['spec.clusters.names', { clusters: { names: [] } }],
    ['spec.clusters.count', { clusters: { count: 0 } }],
    ['namespaceOnly is for a ClusterPlacement', { resources: [{ namespaceOnly: true }] }],
    ['helmRelease.namespace is for', { resources: [{ helmRelease: { name: 'a', namespace: 'other' } }] }],
    ['an entry of its own', { resources: [{ kind: 'Job', helmRelease: { name: 'a' } }] }],
    ['at most one helmRelease', { resources: [{ helmRelease: { name: 'a' } }, { helmRelease: { name: 'b' } }] }],
    ['Mirror', { statusReporting: mirror }],
    ['Mirror', { statusReporting: mirror, clusters: { names: ['east', 'west'] } }],
    ['Mirror', { statusReporting: mirror, clusters: { count: 2 } }],
    ['spreadBy needs count', { clusters: { spreadBy: 'region' } }],
    ['needs operator Exists', { clusters: { tolerations: [{ value: 'x' }] } }],
    ['In and NotIn need values', expression({ key: 'env', operator: 'NotIn' })],
    ['take none', expression({ key: 'env', operator: 'Exists', values: ['prod'] })],
    ['weights need mode Divide', { replicas: { weights: [{ clusters: {}, weight: 1 }] } }],
    ['exactly one of', { overrides: [{ omit: false }] }],
    ['exactly one of', { overrides: [{ omit: true, patch: {} }] }],
    ['move and copy need from', { overrides: [{ jsonPatch: [{ op: 'copy', path: '/a' }] }] }],
    ['must be at least 1', { rollout: { maxUnavailable: 0 } }],
    ['must be at least 1', { rollout: { maxUnavailable: '101%' } }],
    ['stage names must differ', { rollout: { stages: [{ name: 'a' }, { name: 'a' }] } }],
    ['spec.failover.after', { failover: { after: 'soon' } }],
    ['spec.sync.whenRemoved', { sync: { whenRemoved: 'keep' } }],
    ['paths', { sync: { ignoreFields: [{ paths: ['spec.replicas'] }] } }],
  ])('is refused with "%s" for %j', async (message, spec) => {
    await expect(apply(PLACEMENTS, spec)).rejects.toMatchObject({
      code: 422,
      message: expect.stringContaining(message),
    });
  });
});

test('a ClusterPlacement must list its resources', async () => {
  await expect(apply(CLUSTER_PLACEMENTS, undefined)).rejects.toThrow('spec: Required');
  await expect(apply(CLUSTER_PLACEMENTS, {})).rejects.toThrow('spec.resources: Required');
  await expect(apply(CLUSTER_PLACEMENTS, { resources: [{ helmRelease: { name: 'a' } }] })).rejects.toThrow(
    'needs a namespace',
  );
  await apply(CLUSTER_PLACEMENTS, { resources: [{ kind: 'Namespace', name: 'shop', namespaceOnly: true }] });
});

test("a MemberCluster's name is a DNS label", async () => {
  await expect(apply(MEMBER_CLUSTERS, {}, { name: 'east.example' })).rejects.toThrow('must be a DNS label');
});

test('a ResourceSnapshot cannot be changed', async () => {
  const spec = { format: 1, placementUid: 'u', revision: 1, ancestry: [], digest: 'd', objects: 0, shards: '' };
  await apply(RESOURCE_SNAPSHOTS, spec, { dryRun: false });
  await expect(apply(RESOURCE_SNAPSHOTS, { ...spec, revision: 2 })).rejects.toThrow('cannot be changed');
});
