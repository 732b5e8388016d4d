import { describe, expect, test } from '@jest/globals';
import { formatSourceDigest, withSyncDefaults, type SyncPolicy } from '@skein/common';
import { ApiError, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import type { Owner } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { decide, type DecisionInput } from './decide.ts';
import { explainFailure, immutableFields } from './failure.ts';
import { removalActionFor } from './removal-action.ts';
import { afterRepair, backoffLeftMs } from './repair-backoff.ts';
import { Order } from './order.ts';
import { chooseOwner, conflictResult } from './sharing.ts';

type Change = Partial<Omit<DecisionInput, 'live' | 'sync'>> & { live?: Partial<Live> | null; sync?: SyncPolicy };

const record = { uid: 'u', digest: 'd', owned: 'o' };
const owner = (fields: Partial<Owner>): Owner => ({
  placement: 'shop/a',
  phase: 'Wanted',
  digest: 'd',
  sourceDigest: 's',
  json: '',
  ...fields,
});

/** The action or state for an object that is in step, but for `change`. */
function outcome({ live, sync, ...change }: Change): string {
  const step = decide({
    live: live === null ? undefined : ({ ...record, hub: 'h', ...live } as Live),
    record,
    digest: 'd',
    sync: withSyncDefaults(sync),
    hub: 'h',
    current: true,
    backingOff: false,
    runs: undefined,
    mayHaveFinished: false,
    ...change,
  });
  return typeof step === 'string' ? step : step.state;
}

describe('decide', () => {
  const foreign = { uid: 'other', hub: undefined };
  const finished = { ...record, runs: 'r', finished: '{}' };

  test.each<[string, Change, string]>([
    ['in step', {}, 'Applied'],
    ['a new manifest', { digest: 'e' }, 'update'],
    ['drift', { live: { owned: 'x' } }, 'repair'],
    ['drift under Report', { live: { owned: 'x' }, sync: { whenDrifted: 'Report' } }, 'compare'],
    ['drift during a back-off', { live: { owned: 'x' }, backingOff: true }, 'compare'],
    ['a stripped label', { live: { owned: 'x', hub: undefined } }, 'repair'],
    ['a deletion', { live: null }, 'restore'],
    ['a deletion under Report', { live: null, sync: { whenDrifted: 'Report' } }, 'Drifted'],
    ['a terminating object', { live: { terminating: true } }, 'Pending'],
    ["someone else's object", { live: foreign }, 'AlreadyExists'],
    ['an object that this hub released', { live: { ...foreign, releasedBy: 'h' } }, 'resume'],
    ['an object that another hub released', { live: { ...foreign, releasedBy: 'g' } }, 'AlreadyExists'],
    ['a write that was not recorded', { record: undefined }, 'compare'],
    ['unknown content while the hub is away', { live: { digest: 'z', owned: 'x' }, current: false }, 'Pending'],
    ['a recreated copy while the hub is away', { live: { uid: 'v' }, current: false }, 'Pending'],
    ['a finished Job that is gone', { live: null, record: finished, runs: 'r', digest: 'e' }, 'Applied'],
    ['a finished Job with a new template', { live: null, record: finished, runs: 'q' }, 'ImmutableField'],
    ['a Job that vanished unseen', { live: null, mayHaveFinished: true }, 'ApplyFailed'],
  ])('%s', (_, change, expected) => expect(outcome(change)).toBe(expected));

  test("never writes to a held object or another hub's, whatever the policy", async () => {
    const sync = fc.record({
      whenDrifted: fc.constantFrom('Repair', 'Report'),
      whenAlreadyExists: fc.constantFrom('Refuse', 'AdoptIfSame', 'Adopt'),
      whenImmutable: fc.constantFrom('Report', 'Recreate'),
    });
    const live = fc.record({
      uid: fc.constantFrom('u', 'v'),
      owned: fc.constantFrom('o', 'x'),
      terminating: fc.boolean(),
    });
    const rest = fc.record({
      sync,
      digest: fc.constantFrom('d', 'e'),
      current: fc.boolean(),
      backingOff: fc.boolean(),
    });
    const property = fc.property(live, rest, (seen, change) => {
      expect(outcome({ ...change, live: { ...seen, held: true } })).toBe('Held');
      expect(outcome({ ...change, live: { ...seen, hub: 'g' } })).toBe('Conflict');
    });
    await fc.assert(property, { seed: 3 });
  });
});

test.each<[string, string, object, Partial<Owner>, string]>([
  ['an ordinary object', '/ConfigMap', {}, {}, 'delete'],
  ['under Keep', '/ConfigMap', {}, { keep: true }, 'release'],
  ['under Keep, though annotated Delete', '/ConfigMap', {}, { keep: true, annotated: 'Delete' }, 'release'],
  ['annotated Keep', '/ConfigMap', {}, { annotated: 'Keep' }, 'release'],
  ['a claim', '/PersistentVolumeClaim', {}, {}, 'release'],
  ['a claim annotated Delete', '/PersistentVolumeClaim', {}, { annotated: 'Delete' }, 'delete'],
  ['an adopted object', '/ConfigMap', { annotations: { 'skein.dev/adopted': 'true' } }, {}, 'release'],
  ['a held object', '/ConfigMap', { annotations: { 'skein.dev/hold': 'true' } }, {}, 'held'],
  ['one that someone recreated', '/ConfigMap', { uid: 'v' }, {}, 'forget'],
  ["another hub's", '/ConfigMap', { labels: { 'skein.dev/hub': 'g' } }, {}, 'forget'],
])('what removal does to %s', (_, type, metadata, fields, expected) => {
  const live = { metadata: { uid: 'u', labels: { 'skein.dev/hub': 'h' }, ...metadata } } as unknown as KubeObject;
  expect(removalActionFor(`${type}/shop/x`, live, [owner(fields)], record, 'h')).toBe(expected);
});

test.each([
  ['an earlier version of the same source', { key: 'db-eu', digest: '1' }, 'Pending'],
  ['the same version of it', { key: 'db-eu', digest: '2' }, 'Conflict'],
  ['another source', { key: 'db-us', digest: '1' }, 'Conflict'],
  ['no source', undefined, 'Conflict'],
])('a shared object whose other owner takes its data from %s', (_, source, state) => {
  const ahead = owner({ digest: 'e', sourceDigest: formatSourceDigest('s', { key: 'db-eu', digest: '2' }) });
  expect(conflictResult(ahead, owner({ sourceDigest: formatSourceDigest('s', source) })).state).toBe(state);
});

test('a shared object keeps its content while any placement wants it', () => {
  const [ahead, behind] = [owner({ digest: 'e', sourceDigest: 't' }), owner({ placement: 'shop/b' })];
  expect(chooseOwner([ahead, behind], { ...record, placement: 'shop/a' })).toBe(behind);
  expect(conflictResult(ahead, behind).state).toBe('Pending');
  expect(conflictResult(owner({ digest: 'e' }), behind).state).toBe('Conflict');
  expect(chooseOwner([ahead, behind], { digest: 'older', placement: 'shop/b' })).toBe(behind);
});

test('repairs are free at first, back off while drift returns, and are free again once it stops', () => {
  let [repairBackoff, now] = [afterRepair(undefined, 0), 0];
  const waits = Array.from({ length: 16 }, () => {
    const waitMs = backoffLeftMs(repairBackoff, now);
    repairBackoff = afterRepair(repairBackoff, (now += waitMs));
    return waitMs / 1000;
  });
  expect(waits).toEqual([0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300, 300]);
  expect(afterRepair(repairBackoff, now + 3_600_000)?.repairs).toBe(1);
});

test.each(['apply', 'remove'] as const)('%s goes stage by stage within a placement', (direction) => {
  const keys = ['/Namespace//shop', '/ConfigMap/shop/c', 'apps/Deployment/shop/d'];
  const [first = '', second = '', third = ''] = direction === 'apply' ? keys : keys.toReversed();
  const woken: string[] = [];
  const order = new Order((key) => woken.push(key));
  for (const key of keys) order.expect(key, 'shop/a', direction);
  order.expect('batch/Job/shop/j', 'shop/b', direction);
  expect([first, second, third, 'batch/Job/shop/j'].map((key) => order.mustWait(key))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  order.tried(first);
  expect(woken).toContain(second);
  expect([second, third].map((key) => order.mustWait(key))).toEqual([false, true]);
});

describe('failures', () => {
  const invalid = (message: string) =>
    new ApiError({
      code: 422,
      reason: 'Invalid',
      message,
      details: { causes: [{ field: 'data', reason: 'FieldValueInvalid', message }] },
    });

  test('a value that says "immutable" does not make its field so', () => {
    expect(immutableFields(invalid('Invalid value: "immutable": must be a number'))).toBeUndefined();
    expect(immutableFields(invalid('Invalid value: {"a":"b"}: field is immutable'))).toEqual(['data']);
  });

  test.each([
    invalid('Invalid value: "hunter2"'),
    new ApiError({ code: 400, message: 'admission webhook "x.io" denied the request: hunter2' }),
    new ApiError({ code: 403, message: 'admission webhook "x.io" denied the request: cannot get resource "hunter2"' }),
  ])('never quote a Secret: $message', (error) => {
    expect(explainFailure('/Secret/shop/s', error).message).not.toContain('hunter2');
    expect(explainFailure('/ConfigMap/shop/s', error).message).toContain('hunter2');
  });

  test.each([
    [503, 'the server is currently unable to handle the request', 'Pending'],
    [429, 'too many requests', 'Pending'],
    [500, 'etcdserver: leader changed', 'Pending'],
    [500, 'etcdserver: request is too large', 'ApplyFailed'],
    [503, 'admission webhook "x.io" denied the request', 'ApplyFailed'],
  ])('an outage is no refusal: %d %s', (code, message, state) => {
    expect(explainFailure('/Pod/shop/p', new ApiError({ code, message })).state).toBe(state);
  });

  test("only RBAC's refusal is Forbidden", () => {
    const stateOf = (message: string) => explainFailure('/Pod/shop/p', new ApiError({ code: 403, message })).state;
    expect(stateOf('pods "p" is forbidden: User "a" cannot patch resource "pods"')).toBe('Forbidden');
    expect(stateOf('pods "p" is forbidden: exceeded quota: small')).toBe('ApplyFailed');
  });
});
