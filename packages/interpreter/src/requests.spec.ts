import { afterAll, expect, test } from '@jest/globals';
import { Interpreters } from './interpreters.ts';
import { answerRequest } from './requests.ts';

const target = { apiVersion: 'example.com/v1', kind: 'Widget' };
const interpreters = new Interpreters();
afterAll(() => interpreters.close());

interpreters.setDefinition('widgets', {
  target,
  lua: {
    interpretHealth: 'function InterpretHealth(o) return o.metadata == nil end',
    interpretStatus: 'function ReflectStatus(o) return { bare = o.metadata == nil } end',
    aggregateStatus: 'function AggregateStatus(o) o.bare = o.metadata == nil return o end',
    reviseReplica: 'function ReviseReplica(o, n) o.size = n return o end',
    interpretReplica: `function GetReplicas(o)
      return 1, o.claim and { nodeClaim = o.claim } or require("kube").accuratePodRequirements(o)
    end`,
  },
});

const ask = (operation: string, fields: object = {}) =>
  answerRequest(interpreters, { operation, object: { ...target, ...fields }, replicas: 2 });

test('a script sees an object with no metadata as it was given', async () => {
  expect(await ask('InterpretHealth')).toEqual({
    healthy: true,
    health: 'Healthy',
    rule: 'ResourceInterpreter widgets',
  });
  expect(await ask('InterpretStatus')).toEqual({ rawStatus: { bare: true } });
  expect(await ask('AggregateStatus')).toEqual({ object: { ...target, bare: true } });
  expect(await ask('ReviseReplica')).toEqual({ object: { ...target, size: 2 } });
});

test('a kind with no hook copes with an object with no metadata', async () => {
  const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', spec: { replicas: 1 } };
  expect(await ask('InterpretHealth', deployment)).toMatchObject({
    healthy: false,
    health: 'Progressing',
    rule: 'built-in',
  });
  expect(await ask('InterpretDependency', deployment)).toEqual({ dependencies: [] });
});

test('a node claim keeps only the fields that Kubernetes knows, wherever it comes from', async () => {
  const tolerations = [{ key: 'spot', operator: 'Exists', value: '', tolerationSeconds: 0, efect: 'NoExecute' }];
  const required = {
    nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'Exists', note: 'any' }], weight: 1 }],
  };
  const spec = {
    tolerations,
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } },
  };
  const nodeClaim = {
    hardNodeAffinity: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'Exists' }] }] },
    tolerations: [{ key: 'spot', operator: 'Exists', tolerationSeconds: 0 }],
  };
  for (const fields of [
    { spec },
    { claim: { tolerations, hardNodeAffinity: required } },
    { apiVersion: 'apps/v1', kind: 'Deployment', spec: { replicas: 1, template: { spec } } },
  ])
    expect(await ask('InterpretReplica', fields)).toEqual({ replicas: 1, replicaRequirements: { nodeClaim } });
});

test('a script answers with one of four healths', async () => {
  const gadget = { apiVersion: 'example.com/v1', kind: 'Gadget' };
  const interpretHealth = 'function InterpretHealth(o) return { health = o.status.word, message = "no disk" } end';
  interpreters.setDefinition('gadgets', { target: gadget, lua: { interpretHealth } });
  const rule = 'ResourceInterpreter gadgets';
  for (const word of ['Progressing', 'Failed', 'Unknown'])
    expect(await ask('InterpretHealth', { ...gadget, status: { word } })).toEqual({
      healthy: false,
      health: word,
      message: 'no disk',
      rule,
    });
  expect(await ask('InterpretHealth', { ...gadget, status: { word: 'Healthy' } })).toEqual({
    healthy: true,
    health: 'Healthy',
    rule,
  });
  await expect(ask('InterpretHealth', { ...gadget, status: { word: 'Fine' } })).rejects.toThrow(
    'one of Healthy, Progressing, Failed, Unknown',
  );

  const failedAt = (observedGeneration: number) =>
    interpreters.health({
      ...gadget,
      metadata: { name: 'g', generation: 2 },
      status: { word: 'Failed', observedGeneration },
    });
  expect([(await failedAt(1)).health, (await failedAt(2)).health]).toEqual(['Progressing', 'Unhealthy']);
});
