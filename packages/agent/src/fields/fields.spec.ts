import { describe, expect, test } from '@jest/globals';
import { withSyncDefaults } from '@skein/common';
import { cloneJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { driftBetween, MAX_DRIFTED_FIELDS } from './differences.ts';
import { fieldPolicyFor, withLiveIgnoredFields } from './field-policy.ts';
import { MARKS, withMarks } from './marks.ts';
import { ownedDigest } from './owned.ts';
import { withMemberPullSecrets } from './pull-secrets.ts';

const seed = 7;
const named = (...names: string[]) => names.map((name) => ({ name, image: `${name}:1` }));
const item = { '.': {}, 'f:name': {}, 'f:image': {} };

function workload(): any {
  const containers = { 'k:{"name":"a"}': item, 'k:{"name":"b"}': item };
  const fieldsV1 = { 'f:spec': { 'f:replicas': {}, 'f:containers': containers } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', managedFields: [{ manager: 'skein-agent', operation: 'Apply', fieldsV1 }] },
    spec: { replicas: 2, containers: named('a', 'b') },
  };
}

function edited(change: (object: any) => unknown): any {
  const object = workload();
  change(object);
  return object;
}

describe('the digest of owned fields', () => {
  const original = ownedDigest(workload(), []);

  test.each<[string, (object: any) => unknown]>([
    ['a value', (o) => (o.spec.replicas = 3)],
    ['a removed field', (o) => delete o.spec.containers[1].image],
    ['a removed item', (o) => o.spec.containers.pop()],
    ['the order of a list', (o) => o.spec.containers.reverse()],
    ['lost ownership', (o) => delete o.metadata.managedFields[0].fieldsV1['f:spec']['f:replicas']],
  ])('changes with %s', (_, change) => expect(ownedDigest(edited(change), [])).not.toBe(original));

  test('ignores whatever others add, anywhere', async () => {
    const extra = fc.dictionary(fc.stringMatching(/^x[a-z]{0,5}$/), fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(extra, fc.nat(2), (fields, at) => {
      const object = workload();
      for (const target of [object, object.spec, object.spec.containers[0]]) Object.assign(target, cloneJson(fields));
      object.spec.containers.splice(at, 0, ...named('sidecar'));
      object.status = fields;
      return ownedDigest(object, []) === original;
    });
    await fc.assert(property, { seed });
  });

  test('leaves out an ignored field that is the only one of its map', () => {
    const withBanner = (owned: boolean) =>
      edited((o) => {
        o.data = { banner: String(owned) };
        if (owned) o.metadata.managedFields[0].fieldsV1['f:data'] = { 'f:banner': {} };
      });
    expect(ownedDigest(withBanner(false), ['/data/banner'])).toBe(ownedDigest(withBanner(true), ['/data/banner']));
  });

  test('leaves out an ignored field, whoever owns it', () => {
    const scaled = edited((o) => {
      o.spec.replicas = 5;
      delete o.metadata.managedFields[0].fieldsV1['f:spec']['f:replicas'];
    });
    expect(ownedDigest(scaled, ['/spec/replicas'])).toBe(ownedDigest(workload(), ['/spec/replicas']));
  });

  test('tells integers apart that a double cannot', () => {
    const withReplicas = (n: bigint) =>
      ownedDigest(
        edited((o) => (o.spec.replicas = n)),
        [],
      );
    expect(withReplicas(2n ** 60n)).not.toBe(withReplicas(2n ** 60n + 1n));
  });
});

describe('drift', () => {
  test('has the path, both values, the manager and the earlier first-seen time', () => {
    const live = edited((o) => {
      o.spec.containers[1].image = 'hotfix';
      const fieldsV1 = { 'f:spec': { 'f:containers': { 'k:{"name":"b"}': { 'f:image': {} } } } };
      o.metadata.managedFields.push(
        { manager: 'kubectl-edit', fieldsV1 },
        { manager: 'other', fieldsV1: { 'f:x': {} } },
      );
    });
    const field = { path: '/spec/containers/1/image', wanted: '"b:1"', found: '"hotfix"', manager: 'kubectl-edit' };
    const earlier = [{ ...field, firstSeen: '2020-01-01T00:00:00Z' }];
    expect(driftBetween(workload(), live, { owned: true, earlier })).toEqual({ drift: earlier, driftTruncated: false });
  });

  test('is bounded, empty only for equal content, and never shows a value of a Secret', async () => {
    const data = fc.dictionary(
      fc.stringMatching(/^[a-z]{1,2}$/),
      fc.nat(3).map((n) => `hunter${n}`),
      { maxKeys: 40, size: 'max' },
    );
    const secret = (values: object): KubeObject => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's', annotations: { ...values } },
      data: values,
    });
    const property = fc.property(data, data, (a, b) => {
      const { drift } = driftBetween(secret(a), secret(b), { owned: true });
      expect(JSON.stringify(drift)).not.toContain('hunter');
      expect(drift.length).toBeLessThanOrEqual(MAX_DRIFTED_FIELDS);
      expect(drift.length === 0).toBe([...Object.keys(a), ...Object.keys(b)].every((key) => a[key] === b[key]));
    });
    await fc.assert(property, { seed });
  });
});

describe('ignored fields', () => {
  const ignoring = (...paths: string[]) =>
    fieldPolicyFor(workload(), [
      { sync: withSyncDefaults({ ignoreFields: [{ kind: 'Deployment', paths }] }), statusPaths: {} },
    ]);

  test("take the member's value from the item of the same name", () => {
    const live = edited((o) => (o.spec.containers = [...named('sidecar'), { name: 'a', image: 'theirs' }]));
    const fieldPolicy = ignoring('/spec/containers/0/image', '/spec/containers/1/image');
    expect(withLiveIgnoredFields(workload(), live, fieldPolicy)['spec']).toMatchObject({
      containers: [{ image: 'theirs' }, { image: 'b:1' }],
    });
  });

  test('stay absent once the member has removed them', () => {
    const live = edited((o) => delete o.spec.replicas);
    expect(withLiveIgnoredFields(workload(), live, ignoring('/spec/replicas'))['spec']).not.toHaveProperty('replicas');
  });

  test("never include the object's identity", () => {
    expect(ignoring('/metadata', '/metadata/name', '/kind').ignoredFields).toEqual([]);
  });
});

test("merges the hub's pull secrets with the member's", () => {
  const account = (...names: string[]): KubeObject => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name: 'a' },
    imagePullSecrets: names.map((name) => ({ name })),
  });
  expect(withMemberPullSecrets(account('new'), account('old', 'theirs'), ['old'])).toEqual(account('theirs', 'new'));
});

test('leaves its annotations off an object that has no room for them', () => {
  const full = edited((o) => (o.metadata.annotations = { a: 'x'.repeat(256 * 1024 - 1) }));
  const { metadata } = withMarks(full, { hub: 'h', digest: 'd', adopted: true });
  expect(Object.keys(metadata.annotations ?? {})).toEqual(['a']);
  expect(metadata.labels).toEqual({ [MARKS.hub]: 'h' });
});
