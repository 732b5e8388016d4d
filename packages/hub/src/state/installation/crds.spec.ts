import { expect, it } from '@jest/globals';
import { needsUpgrade } from './crds.ts';

function crd(release: string | undefined, digest: string) {
  const annotations = release ? { 'skein.dev/release': release, 'skein.dev/schema-digest': digest } : undefined;
  return { apiVersion: '', kind: '', metadata: { name: '', annotations } };
}

it.each([
  [undefined, '', '1.10.0', true],
  ['1.9.0', 'other', '1.10.0', true],
  ['1.10.0-rc.2', 'other', '1.10.0', true],
  ['1.10.0-rc.2', 'other', '1.10.0-rc.10', true],
  ['1.10.0', 'other', '1.10.0', true],
  ['1.10.0', 'same', '1.10.0', false],
  ['1.10.0', 'other', '1.9.0', false],
  ['1.10.0', 'other', '1.10.0-rc.2', false],
  ['2.0.0-rc.1', 'other', '1.10.0', false],
])('a CRD from %s with the %s schema, under a hub of %s: upgraded is %s', (installed, digest, hub, expected) => {
  expect(needsUpgrade(crd(installed, digest), crd(hub, 'same'))).toBe(expected);
});
