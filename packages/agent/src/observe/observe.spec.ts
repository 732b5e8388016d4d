import { expect, test } from '@jest/globals';
import type { KubeObject } from '@skein/kube';
import { summarize } from './live.ts';

const pod = (name: string, status: object): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  status,
});

test('reports an ignored field inside a list with its whole list', () => {
  const spec = { containers: [{ name: 'a' }, { name: 'b', image: 'b:2' }] };
  const fieldPolicy = { ignoredFields: ['/spec/containers/1/image'], statusPaths: [], autoscaled: false };
  expect(JSON.parse(summarize({ ...pod('x', {}), spec }, fieldPolicy, undefined).observed).spec).toEqual(spec);
});

test("reports ignored fields, but never a Secret's", () => {
  const fieldPolicy = { ignoredFields: ['/data/token'], statusPaths: ['/data'], autoscaled: false };
  const observed = (kind: string) =>
    summarize({ apiVersion: 'v1', kind, metadata: { name: 'x' }, data: { token: 'hunter2' } }, fieldPolicy, undefined)
      .observed;
  expect(observed('ConfigMap')).toContain('hunter2');
  expect(observed('Secret')).not.toContain('hunter2');
});
