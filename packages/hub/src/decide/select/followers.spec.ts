import { expect, test } from '@jest/globals';
import { ScaledWorld, scaler, SCALER } from '../autoscale/members.fixture.ts';
import { sent } from '../plan/world.fixture.ts';

const budget = (name: string, selector?: object) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { namespace: 'shop', name },
  spec: { selector, minAvailable: 1 },
});
const BOTH = ['HorizontalPodAutoscaler', 'PodDisruptionBudget'];

function placed(spec: object) {
  const world = new ScaledWorld(scaler(2, 5), { resources: [{ kind: 'Deployment' }], replicas: undefined, ...spec });
  const other = scaler(1, 2, { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'other' } });
  (world.objects[0] as any).spec.template.metadata = { labels: { app: 'web' } };
  world.objects.push(
    { ...other, metadata: { namespace: 'shop', name: 'other' } },
    budget('web', { matchLabels: { app: 'web' } }),
    budget('other', { matchLabels: { app: 'other' } }),
    budget('nothing'),
  );
  const namesOf = (objects: object) => Object.values(objects).map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  const { east, west } = sent(world.step());
  return { east: namesOf(east).sort(), west: namesOf(west).sort(), objects: Object.values(east) };
}

test('only the kinds that are asked for follow a workload, and only its own objects', () => {
  expect(placed({}).east).toEqual(['Deployment/web']);
  expect(placed({ includeRelated: ['PodDisruptionBudget'] }).east).toEqual([
    'Deployment/web',
    'PodDisruptionBudget/web',
  ]);
  const { east, objects } = placed({ includeRelated: BOTH, includeDependencies: false });
  expect(east).toEqual(['Deployment/web', 'HorizontalPodAutoscaler/web', 'PodDisruptionBudget/web']);
  expect(objects).toContainEqual(scaler(2, 5));
});

test('they stay away from a cluster where an override omits the workload', () => {
  const overrides = [{ clusters: { names: ['west'] }, resources: [{ kind: 'Deployment' }], omit: true }];
  const { east, west } = placed({ includeRelated: BOTH, overrides });
  expect([east.length, west]).toEqual([3, []]);
});

test('one that has a controller does not follow, but one that gains a controller stays', () => {
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Tuner', name: 'web', uid: '1', controller: true }];
  const owned = { ...scaler(2, 5), metadata: { ...scaler(2, 5).metadata, ownerReferences } };
  const world = new ScaledWorld(owned, { resources: [{ kind: 'Deployment' }], includeRelated: BOTH });
  const isPlaced = [owned, scaler(2, 5), owned].map((autoscaler) => {
    world.setScaler(autoscaler);
    world.run(2);
    return world.last!.selection.manifests.has(SCALER);
  });
  expect(isPlaced).toEqual([false, true, true]);
});
