import { expect, test } from '@jest/globals';
import { objectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { missingEvidence, type ChangedObject, type ClusterChange } from './evidence.ts';

const object = (apiVersion: string, kind: string, name: string, spec: object = {}): KubeObject => ({
  apiVersion,
  kind,
  metadata: { namespace: 'shop', name },
  spec,
});
const workload = (name: string, image: string, more = {}) =>
  object('apps/v1', 'Deployment', name, { template: { metadata: { labels: { app: name } }, image }, ...more });
const OBJECTS = {
  web: workload('web', 'new'),
  api: workload('api', 'new'),
  /** Changed in nothing but its strategy. */
  tuned: workload('tuned', 'old', { strategy: {} }),
  /** `web` refers to these two. */
  config: object('v1', 'ConfigMap', 'config'),
  claim: object('v1', 'PersistentVolumeClaim', 'claim'),
  notes: object('v1', 'ConfigMap', 'notes'),
  service: object('v1', 'Service', 'web', { selector: { app: 'web' } }),
  budget: object('policy/v1', 'PodDisruptionBudget', 'web', { selector: { matchLabels: { app: 'web' } } }),
  scaler: object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { scaleTargetRef: { name: 'web' } }),
};

/** Words name the cluster's objects: `+` marks a changed one, `-` a removed one, and `z` one that rests. */
function cluster(name: string, observed: boolean, words: string): ClusterChange {
  const entries = words.split(' ').flatMap((word) => {
    const [, sign, id, asleep] = /^([+-]?)(\w+?)(:z)?$/.exec(word) ?? [];
    const each: KubeObject | undefined = OBJECTS[id];
    if (!each) return [];
    const isWorkload = each.kind === 'Deployment';
    const copy: ChangedObject = {
      key: objectKey(each),
      object: each,
      isWorkload,
      resting: asleep && 'it is idle',
      observed,
    };
    return { sign, copy, before: isWorkload ? workload(id, 'old') : undefined };
  });
  const dependenciesOf = ({ object: each }: ChangedObject) =>
    new Set(each === OBJECTS.web ? [OBJECTS.config, OBJECTS.claim].map(objectKey) : []);
  return {
    cluster: name,
    changed: entries
      .filter(({ sign }) => sign)
      .map(({ sign, copy, before }) => ({ key: copy.key, before, after: sign === '+' ? copy : undefined })),
    podOwners: () =>
      entries
        .filter(({ copy }) => copy.isWorkload)
        .map(({ copy }) => ({ ...copy, dependencies: dependenciesOf(copy) })),
  };
}

const ask = (stage: string[], later: string[]) =>
  missingEvidence(
    stage.map((words, i) => cluster(`a${i}`, true, words)),
    later.map((words, i) => cluster(`b${i}`, false, words)),
  );

test.each<[string, string[], string[]]>([
  ['the new image ran', ['+web'], ['+web']],
  ['it ran on one cluster of the stage', ['+web:z', '+web'], ['+web']],
  ['one of two changed workloads ran', ['+web:z +api'], ['+web +api']],
  ['it could run nowhere', ['+web:z'], ['+web:z']],
  ['it changes no later cluster', ['web'], ['web']],
  ['an object that nothing uses was applied', ['web:z +notes'], ['web +notes']],
  ['a ConfigMap reached pods', ['web +config'], ['web +config']],
  ['the readers of a ConfigMap rest everywhere', ['web:z +config'], ['web:z +config']],
  ['a claim rests everywhere', ['api +claim:z'], ['api +claim:z']],
  ['an object was removed', ['-notes'], ['-notes']],
])('a stage is evidence when %s', (_, stage, later) => {
  expect(ask(stage, later)).toBeUndefined();
});

test.each<[string, string[], string[], string]>([
  ['the workload rests there', ['+web:z'], ['+web'], 'Deployment shop/web rests on a0, since it is idle'],
  ['it has no clusters', [], ['+web'], 'it has no clusters'],
  ['the object is omitted there', ['api'], ['+web'], 'its clusters do not get that change'],
  ['only a later cluster changes', ['web'], ['web', '+web'], 'would change on b1 untried'],
  ['only what goes with the image was applied', ['+web:z +notes +config'], ['+web +notes +config'], 'shop/web rests'],
  ['another workload changed in nothing that runs', ['+web:z +tuned'], ['+web +tuned'], 'shop/web rests'],
  ["a ConfigMap's readers rest", ['web:z api +config'], ['web api +config'], 'nothing that uses it runs'],
  ["a ConfigMap's readers are omitted", ['+config'], ['web +config'], 'ConfigMap shop/config would change'],
  ['a claim rests that a later pod will use', ['web:z +claim:z'], ['web +claim:z'], 'shop/claim rests on a0'],
  ['a Service has no pods behind it', ['web:z +service'], ['web +service'], 'Service shop/web'],
  ['a budget selects no pod', ['web:z +budget:z'], ['web +budget:z'], 'PodDisruptionBudget shop/web'],
  ["an autoscaler's target has no replicas", ['web:z +scaler:z'], ['web +scaler:z'], 'HorizontalPodAutoscaler'],
  ['only a later cluster loses an object', ['web'], ['-web'], 'would change on b0'],
])('a stage is no evidence when %s', (_, stage, later, message) => {
  expect(ask(stage, later)).toContain(message);
});
