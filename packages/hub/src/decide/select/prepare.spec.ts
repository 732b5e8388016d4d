import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { discover, NAMESPACES } from '@skein/kube';
import { startControlPlane, type ControlPlane } from '@skein/sandbox';
import { isPlaceableType, whyNeverPlaced } from './placeable.ts';
import { prepareManifest } from './prepare.ts';

let plane: ControlPlane;
beforeAll(async () => void (plane = await startControlPlane({ controllers: 'housekeeping' })));
afterAll(() => plane.stop());

async function prepared(object: any): Promise<any> {
  const resource = (await discover(plane.client)).find(object)!;
  return prepareManifest(
    await plane.client.create(resource, { ...object, metadata: { namespace: 'default', ...object.metadata } }),
    ['/status'],
  );
}

test('a fresh control plane holds nothing placeable but its namespaces', async () => {
  const placeable: string[] = [];
  for (const type of (await discover(plane.client)).preferred().filter(isPlaceableType)) {
    for (const object of await plane.client.list(type))
      if (!whyNeverPlaced(object)) placeable.push(`${object.kind} ${object.metadata.name}`);
  }
  expect(placeable).toEqual((await plane.client.list(NAMESPACES)).map(({ metadata }) => `Namespace ${metadata.name}`));
});

test('a Service keeps the node port that its user chose, and loses what the hub allocated', async () => {
  const ports = [
    { name: 'a', port: 80, nodePort: 30080 },
    { name: 'b', port: 81 },
  ];
  const { spec, metadata, status } = await prepared({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { type: 'LoadBalancer', externalTrafficPolicy: 'Local', ports },
  });
  expect(spec.ports.map(({ nodePort }) => nodePort)).toEqual([30080, undefined]);
  expect([spec.clusterIP, spec.clusterIPs, spec.ipFamilies, spec.healthCheckNodePort, status]).toEqual(
    Array.from({ length: 5 }),
  );
  expect(metadata).toEqual({ namespace: 'default', name: 'web' });
});

test('an object that was copied from a member loses its hold', async () => {
  const annotations = { 'skein.dev/hold': 'true', 'skein.dev/adopted': 'true', 'skein.dev/when-removed': 'Keep' };
  const { metadata } = await prepared({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'hotfix', annotations },
  });
  expect(metadata.annotations).toEqual({ 'skein.dev/when-removed': 'Keep' });
});

test('a headless Service stays headless', async () => {
  expect(
    (await prepared({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'db' }, spec: { clusterIP: 'None' } })).spec
      .clusterIP,
  ).toBe('None');
});

test("a Job loses its generated selector and keeps its user's labels", async () => {
  const template = {
    metadata: { labels: { app: 'task' } },
    spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] },
  };
  const { spec, metadata } = await prepared({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'task' },
    spec: { template },
  });
  expect([spec.selector, spec.template.metadata.labels, metadata.labels]).toEqual([
    undefined,
    { app: 'task' },
    { app: 'task' },
  ]);
});

test('status outside .status is left out, with a parent that held nothing else', () => {
  const object = { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'a' }, spec: { size: 1 } };
  expect(prepareManifest({ ...object, report: { state: 'up' } }, ['/report/state'])).toEqual(object);
});
