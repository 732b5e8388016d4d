import { describe, expect, test } from '@jest/globals';
import { getAt } from '@skein/kube';
import * as fc from 'fast-check';
import { Interpreters } from '../interpreters.ts';
import { readCrd } from '../kinds/crd.ts';
import { conditionOf } from '../model/fields.ts';
import { answerRequest } from '../requests.ts';
import { CATALOGUE } from './catalogue.ts';
import { conditions, sample } from './samples.fixture.ts';

const OVEN = 'example.com/Oven';
const interpreters = new Interpreters();
const ask = (object: object, by = interpreters) => answerRequest(by, { operation: 'InterpretHealth', object });

test.each<[string, string | undefined, object, object?]>([
  ['Healthy', 'conditions[Available]', conditions('Available=True', 'Degraded=False', 'Progressing=False')],
  ['Healthy', 'conditions[Ready]', conditions('Ready=True', 'CacheReady=False', 'BackupFailed=True', 'Pending=True')],
  [
    'Healthy',
    'conditions[Synced]',
    conditions('Synced=True', 'UpdateAvailable=False', 'Paused=False', 'NoErrors=True'),
  ],
  ['Healthy', 'conditions[Synced]', conditions('Synced=True', 'Progressing=True:NewSetAvailable')],
  ['Healthy', 'conditions[Synced]', conditions('Synced=True@2', 'BakeSucceeded=False:Failed@1')],
  ['Healthy', 'conditions[example.com/door-ready]', conditions('example.com/door-ready=True')],
  ['Progressing', 'conditions[Synced]', conditions('Ready=True', 'Synced=False')],
  ['Progressing', 'conditions[Healthy]', conditions('Healthy=Unknown:ProbeFailed')],
  ['Progressing', 'conditions[Programmed]', conditions('Accepted=True', 'Programmed=False:NoErrorsYet')],
  ['Progressing', 'conditions[DoorReady]', conditions('Lit=True', 'DoorReady=False')],
  ['Progressing', 'conditions[Upgrading]', conditions('Ready=True', 'Upgrading=True')],
  ['Progressing', 'conditions[NotReady]', conditions('NotReady=True')],
  ['Progressing', 'conditions[ready]', { conditions: [{ type: 'ready', status: false }] }],
  ['Progressing', 'conditions[Available].observedGeneration', conditions('Available=True@1', 'Lit=True@2')],
  ['Progressing', 'conditions[Failed].observedGeneration', conditions('Failed=True@1', 'Lit=True@2')],
  ['Progressing', 'observedGeneration', { observedGeneration: 1, phase: 'Failed' }],
  ['Failed', 'conditions[Degraded]', conditions('Available=True', 'Degraded=True')],
  ['Failed', 'conditions[Error]', conditions('Error=true')],
  ['Failed', 'conditions[HasErrors]', conditions('Ready=False', 'HasErrors=True')],
  ['Failed', 'conditions[Ready]', conditions('Ready=False:IgnitionFailed', 'Reconciling=True')],
  ['Failed', 'conditions[Ready]', { conditions: [{ type: 'Ready', status: 'False', severity: 'Error' }] }],
  ['Failed', 'conditions[Progressing]', conditions('Progressing=False:ProgressDeadlineExceeded')],

  ['Healthy', 'racks[0].conditions[Accepted]', { racks: [conditions('Accepted=True@2')] }],
  [
    'Progressing',
    'racks[1].conditions[Accepted]',
    { racks: [conditions('Accepted=True'), conditions('Accepted=False')] },
  ],
  ['Progressing', 'racks[0].conditions[Accepted].observedGeneration', { racks: [conditions('Accepted=True@1')] }],
  ['Failed', 'parts.fan.conditions[Failed]', { phase: 'Running', parts: { fan: conditions('Failed=True') } }],
  ['Healthy', 'phase', { phase: 'Running', history: [conditions('Failed=True')], lastBake: { state: 'Failed' } }],
  ['Healthy', 'phase', { phase: 'Running', bakes: [{ state: 'Failed' }], fanState: 'Disabled' }],

  ['Healthy', 'state', { state: 'READY' }],
  ['Healthy', 'health', { health: 'green', phase: 'Toasty' }],
  ['Progressing', 'phase', { phase: 'preheating' }],
  ['Progressing', 'state', { state: 'NOT_READY' }],
  ['Progressing', 'status', { status: 'In progress' }],
  ['Progressing', 'phase', { phase: 'Stopped' }],
  ['Progressing', 'phase', { phase: 'Provisioning', ...conditions('Ready=True') }],
  ['Healthy', 'state', { state: 'IN_SYNC' }],
  ['Progressing', 'state', { state: 'NotInSync' }],
  ['Progressing', 'syncStatus', { phase: 'Active', syncStatus: 'OutOfSync' }],
  ['Progressing', 'ready', { ready: false }],
  ['Failed', 'phase', { phase: 'ConfigError' }],
  ['Failed', 'health.status', { health: { status: 'degraded' } }],
  ['Failed', 'error', { error: { message: 'no gas' } }],
  ['Unknown', 'phase', { phase: 'Toasty' }],
  ['Unknown', 'state', { state: 'Unknown' }],

  ['Healthy', 'readyReplicas', { readyReplicas: 3, replicas: 3 }, { replicas: 3 }],
  ['Progressing', 'readyReplicas', { readyReplicas: 2, replicas: 2 }, { replicas: 3 }],
  ['Progressing', 'availableNodes', { availableNodes: 1, expectedNodes: 2 }],
  ['Progressing', 'updatedReplicas', { readyReplicas: 3, updatedReplicas: 1 }, { replicas: 3 }],
  [
    'Healthy',
    'readyReplicas',
    { readyReplicas: 3, updatedReplicas: 1 },
    { replicas: 3, updateStrategy: { partition: 2 } },
  ],
  ['Progressing', 'zones.a.readyMembers', { zones: { a: { members: 2, readyMembers: 1 } } }],
  ['Healthy', undefined, { observedGeneration: 2, address: 'kitchen' }],
])('is %s by %s, given %j', async (health, field, status, spec = {}) => {
  const answer = await ask(sample(OVEN, status, spec));
  expect([answer['health'], answer['rule'], answer['field']]).toEqual([health, 'general', field && `status.${field}`]);
  expect(answer['healthy']).toBe(health === 'Healthy');
});

test('a kind that runs once is not done while it runs', async () => {
  const healthOf = async (kind: string) => (await ask(sample(`example.com/${kind}`, { phase: 'Running' })))['health'];
  expect(await Promise.all(['BakeJob', 'CronBakeJob', 'Oven'].map(healthOf))).toEqual([
    'Progressing',
    'Healthy',
    'Healthy',
  ]);
});

test('an object rests only if its spec asks for that', async () => {
  const restOf = async (status: object, spec: object) =>
    (await interpreters.health(sample(OVEN, status, spec))).resting;
  expect(await restOf({ phase: 'Paused' }, { paused: true })).toBe('spec.paused is set');
  expect(await restOf({ phase: 'Paused' }, {})).toBeUndefined();
  expect(await restOf(conditions('Available=False'), { replicas: 0 })).toBe('it has no replicas');
  expect(await restOf({ ...conditions('Available=False'), replicas: 1 }, { replicas: 0 })).toBeUndefined();
});

test("a script's plain no is never turned into rest", async () => {
  const own = new Interpreters();
  const lua = { interpretHealth: 'function InterpretHealth() return false end' };
  const paused = sample(OVEN, { phase: 'Paused' }, { paused: true });
  own.setDefinition('ovens', { target: paused, lua });
  const answer = await own.health(paused).finally(() => own.close());
  expect(answer).toEqual({ health: 'Progressing', rule: 'ResourceInterpreter ovens', message: expect.any(String) });
});

test.each([
  ['Degraded=True', undefined],
  ['Stalled=True', 'True'],
])('an object that has failed with %s is Stalled on the hub only if kstatus would say so', async (text, stalled) => {
  const known = new Interpreters();
  known.setStatusShape(OVEN, { subresource: true, openConditions: true });
  const aggregatedStatus = [{ clusterName: 'east', applied: true, status: conditions(text) }];
  const answer = await answerRequest(known, { operation: 'AggregateStatus', object: sample(OVEN), aggregatedStatus });
  expect(await ask(sample(OVEN, conditions(text)))).toMatchObject({ health: 'Failed' });
  expect(conditionOf(getAt(answer, '/object/status'), 'Stalled')?.status).toBe(stalled);
});

describe('an object with no status', () => {
  const OPEN = { 'x-kubernetes-preserve-unknown-fields': true };
  const withStatus = (status: object) => ({ properties: { status } });
  function knowing(subresources: object, openAPIV3Schema: object) {
    const known = new Interpreters();
    const versions = [{ subresources, schema: { openAPIV3Schema } }];
    known.setStatusShape(OVEN, readCrd(sample('a/CRD', undefined, { versions })).shape);
    return known;
  }

  test.each<[string, object, object]>([
    ['Progressing', { status: {} }, OPEN],
    ['Progressing', { status: {} }, withStatus(OPEN)],
    ['Progressing', { status: {} }, withStatus({ properties: { phase: {} } })],
    ['Healthy', { status: {} }, withStatus({ type: 'object' })],
    ['Healthy', { status: {} }, { properties: { spec: OPEN } }],
    ['Healthy', {}, OPEN],
  ])('is %s under subresources %j and schema %j', async (health, subresources, schema) => {
    for (const status of [undefined, null, {}])
      expect(await ask(sample(OVEN, status), knowing(subresources, schema))).toMatchObject({ health });
  });

  test('is healthy if Kubernetes itself serves its kind', async () => {
    for (const groupKind of ['rbac.authorization.k8s.io/Role', 'networking.k8s.io/NetworkPolicy', 'batch/CronJob'])
      expect(await ask(sample(groupKind))).toEqual({ healthy: true, health: 'Healthy', rule: 'built-in' });
  });

  test('says how to declare that none is awaited, and a status that does come still counts', async () => {
    const known = knowing({ status: {} }, OPEN);
    expect((await ask(sample(OVEN), known))['message']).toContain('rules.health.statusOptional');
    const target = { apiVersion: 'example.com/v1', kind: 'Oven' };
    known.setDefinition('ovens', { target, rules: { health: { statusOptional: true } } });
    expect(await ask(sample(OVEN), known)).toMatchObject({ health: 'Healthy', rule: 'ResourceInterpreter ovens' });
    expect(await ask(sample(OVEN, { phase: 'Failed' }), known)).toMatchObject({ health: 'Failed', rule: 'general' });
  });

  test('has no ready replicas if its schema has that count and its status leaves it out', async () => {
    const known = knowing({ status: {} }, withStatus({ properties: { replicas: {}, readyReplicas: {} } }));
    expect(await ask(sample(OVEN, { replicas: 2 }), known)).toMatchObject({
      field: 'status.readyReplicas',
      healthy: false,
    });
  });
});

const KINDS = [OVEN, ...Object.values(CATALOGUE).flatMap((entries) => entries.flatMap(({ kinds }) => kinds))].map(
  (kind) => kind.replaceAll('*', 'a'),
);

test('no rule passes what the kstatus conventions hold back, nor excuses what they call failed', async () => {
  const types = [
    'Ready',
    'Stalled',
    'Reconciling',
    'Available',
    'Succeeded',
    'Paused',
    'Synced',
    'ReconciliationPaused',
  ];
  const condition = fc.record({
    type: fc.constantFrom(...types),
    status: fc.constantFrom('True', 'False', 'Unknown'),
    reason: fc.constantFrom('Fine', 'ReconcilePaused', 'Pending'),
  });
  const status = fc.record({
    conditions: fc.uniqueArray(condition, { selector: ({ type }) => type, maxLength: 3 }),
    observedGeneration: fc.constantFrom(undefined, 1, 2, 2),
    phase: fc.constantFrom(undefined, 'Healthy', 'Paused', 'Successful'),
  });
  const spec = fc.constantFrom({}, { suspend: true, paused: true }, { replicas: 0 }, { type: 'oci' });
  const property = fc.asyncProperty(fc.constantFrom(...KINDS), status, spec, async (kind, status, spec) => {
    const { health, resting } = await interpreters.health(sample(kind, status, spec));
    const is = (type: string) => status.conditions.find((each) => each.type === type)?.status;
    const seen = status.observedGeneration !== 1;
    const stalled = seen && is('Stalled') === 'True';
    const heldBack = !seen || is('Reconciling') === 'True' || (is('Ready') ?? 'True') !== 'True';
    expect({
      excused: stalled && health !== 'Unhealthy',
      passed: heldBack && (health === 'Healthy' || resting !== undefined),
    }).toEqual({ excused: false, passed: false });
  });
  await fc.assert(property, { seed: 14, numRuns: 2000 });
});

test('any status gets an answer', async () => {
  const key = fc.constantFrom('conditions', 'type', 'status', 'reason', 'phase', 'parents', 'error', 'readyReplicas');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, 1, true, '', 'Ready', 'True'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value')),
    ),
  }));
  const property = fc.asyncProperty(fc.constantFrom(...KINDS), value, async (kind, status) => {
    expect(['Healthy', 'Progressing', 'Failed', 'Unknown']).toContain((await ask(sample(kind, status)))['health']);
  });
  await fc.assert(property, { seed: 14, numRuns: 500 });
});
