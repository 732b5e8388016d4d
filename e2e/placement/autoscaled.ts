import { expect } from '@jest/globals';
import { sleep } from '@skein/kube';
import { QUICK_AUTOSCALERS } from '@skein/sandbox';
import { deployment, find, type AnyObject, type Fleet } from '../support/index.ts';

export const SCALING_MEMBERS = ['east', 'west'].map((name) => ({ name, controllerManagerArgs: QUICK_AUTOSCALERS }));
export const divided = { replicas: { mode: 'Divide' } };
export const maximum = (live: AnyObject): number => live.spec.maxReplicas;

/** Each pod is meant to use 100 millicores. */
export function workload(namespace: string, count: number): AnyObject {
  const web = deployment(namespace, 'web', { replicas: count });
  web.spec.template.spec.containers[0].resources = { requests: { cpu: '200m' } };
  return web;
}

export function autoscaler(namespace: string, minReplicas: number, maxReplicas: number, metric?: object): AnyObject {
  const cpu = { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 50 } } };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace, name: 'web' },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      minReplicas,
      maxReplicas,
      metrics: [metric ?? cpu],
      behavior: {
        scaleUp: { policies: [{ type: 'Percent', value: 900, periodSeconds: 1 }] },
        scaleDown: { stabilizationWindowSeconds: 0 },
      },
    },
  };
}

/** Samples a sum over both members until the result is called. Only a pair that is known to have held at one instant counts. */
export function sample(fleet: Fleet, object: AnyObject, pick: (live: AnyObject) => number): () => Promise<number[]> {
  const sums: number[] = [];
  const state = { stopped: false };
  const sampling = (async () => {
    do {
      const [east, west] = fleet.members;
      const [before, other, after] = [await find(east, object), await find(west, object), await find(east, object)];
      if (before?.metadata.resourceVersion === after?.metadata.resourceVersion)
        sums.push((before ? pick(before) : 0) + (other ? pick(other) : 0));
      await sleep(25);
    } while (!state.stopped);
  })();
  sampling.catch(() => {});
  return async () => {
    state.stopped = true;
    await sampling;
    expect(sums).not.toEqual([]);
    return sums;
  };
}
