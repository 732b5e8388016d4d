import { expect, test } from '@jest/globals';
import { autoscalerLoad, divideTargets, fleetMetrics } from './autoscaler-metrics.ts';

const SOURCES = {
  Resource: { name: 'cpu' },
  Pods: { metric: { name: 'm' } },
  Object: { metric: { name: 'm' }, describedObject: { kind: 'Ingress', name: 'web' } },
  External: { metric: { name: 'm' } },
};
type Type = keyof typeof SOURCES;
const metric = (type: Type, more: object) => ({ type, [type.toLowerCase()]: { ...SOURCES[type], ...more } });

function autoscaler(type: Type, target: object, annotation?: string): any {
  const metadata = { name: 'web', annotations: annotation ? { [`skein.dev/${annotation}`]: 'other, m' } : undefined };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata,
    spec: { metrics: [metric(type, { target })] },
  };
}

function reading(object: any, currentReplicas: number, current: object, limit = 'DesiredWithinRange'): any {
  const conditions = [
    { type: 'ScalingActive', status: 'True' },
    { type: 'ScalingLimited', status: limit === 'DesiredWithinRange' ? 'False' : 'True', reason: limit },
  ];
  return {
    ...object,
    status: { currentReplicas, conditions, currentMetrics: [metric(object.spec.metrics[0].type, { current })] },
  };
}

// East runs 1 pod and west 3. In each row the fleet's load is twice its target, so one autoscaler would want 8.
test.each<[Type, string | undefined, object, object, object, object]>([
  [
    'Resource',
    undefined,
    { averageUtilization: 50 },
    { averageUtilization: 250 },
    { averageUtilization: 50 },
    { averageUtilization: 100 },
  ],
  [
    'Pods',
    undefined,
    { averageValue: '1Gi' },
    { averageValue: '5Gi' },
    { averageValue: '1Gi' },
    { averageValue: '2Gi' },
  ],
  ['Object', undefined, { value: '1k' }, { value: '1500' }, { value: '500' }, { value: '2k' }],
  ['Object', undefined, { averageValue: '10' }, { averageValue: '50' }, { averageValue: '10' }, { averageValue: '20' }],
  ['Object', 'shared-metrics', { value: '100m' }, { value: '200m' }, { value: '200m' }, { value: '200m' }],
  ['External', undefined, { value: '30' }, { value: '60' }, { value: '60' }, { value: '60' }],
  [
    'External',
    undefined,
    { averageValue: '30' },
    { averageValue: '240' },
    { averageValue: '80' },
    { averageValue: '60' },
  ],
  [
    'External',
    'local-metrics',
    { averageValue: '30' },
    { averageValue: '150' },
    { averageValue: '30' },
    { averageValue: '60' },
  ],
])('a %s metric (%s) with the target %j means the whole fleet', (type, annotation, target, east, west, fleet) => {
  const members = [east, west].map((current, index) => {
    const copy = autoscaler(type, { ...target }, annotation);
    divideTargets(copy, 1 + 2 * index, 4);
    return reading(copy, 1 + 2 * index, current);
  });
  expect(autoscalerLoad(members[0], 1).need! + autoscalerLoad(members[1], 3).need!).toBeCloseTo(8);
  expect(fleetMetrics(autoscaler(type, target, annotation), members)).toEqual([metric(type, { current: fleet })]);
});

test('a metric that no cluster can read is unknown, whatever the agent sends', () => {
  const object = autoscaler('Pods', { averageValue: '1' });
  const broken = [
    object,
    { ...object, status: { currentMetrics: [{ type: '__proto__' }, 7] } },
    reading(object, 2, { averageValue: '1e999' }),
  ];
  expect(fleetMetrics(object, broken)).toEqual([{ type: '' }]);
  expect(broken.map((each) => autoscalerLoad(each, 2).need)).toEqual([undefined, undefined, undefined]);
});

test('an autoscaler is capped only while the load lasts, and pods that are not available have none', () => {
  const object = autoscaler('Resource', { averageUtilization: 50 });
  const at = (averageUtilization: number) => reading(object, 4, { averageUtilization }, 'TooManyReplicas');
  expect(autoscalerLoad(at(200), 2)).toEqual({ need: 8, capped: true, measured: 4 });
  expect(autoscalerLoad(at(25), 4)).toEqual({ need: 2, capped: false, measured: 4 });
});
