import { expect, it } from '@jest/globals';
import { parseLabels } from './create.ts';

it('takes every label that Kubernetes takes', () => {
  expect(parseLabels(['topology.kubernetes.io/region=eu_1', 'empty=', 'constructor=a', 'constructor=a'])).toEqual({
    'topology.kubernetes.io/region': 'eu_1',
    empty: '',
    constructor: 'a',
  });
});

it.each([
  [['env'], /KEY=VALUE/],
  [['=prod'], /up to 63/],
  [['env=prod,tier=1'], /up to 63/],
  [[`env=${'x'.repeat(64)}`], /up to 63/],
  [['Example.com/env=prod'], /DNS name/],
  [['env=prod', 'env=test'], /given twice/],
])('refuses %j', (pairs, cause) => {
  expect(() => parseLabels(pairs)).toThrow(cause);
});
