import { expect, test } from '@jest/globals';
import { isTooOld } from './version.ts';

test.each([
  ['v1.28.15-eks-1a2b', true],
  ['v1.9.0', true],
  ['v1.29.0-gke.1', false],
  ['v1.100.0', false],
  ['v0.0.0-master', false],
  ['', false],
])('%j is too old: %s', (version, expected) => {
  expect(isTooOld(version)).toBe(expected);
});
