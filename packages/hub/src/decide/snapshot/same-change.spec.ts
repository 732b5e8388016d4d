import { expect, test } from '@jest/globals';
import { isSameChange } from './same-change.ts';

const manifests = (digests: Record<string, string>): any[] =>
  Object.entries(digests).map(([key, digest]) => ({ key, digest }));

test.each([
  ['is the same change when an earlier release left it out', 1, { web: '1', owned: '1' }, true],
  ['is a change where this release would have placed it', 2, { web: '1', owned: '1' }, false],
  ['hides no edit that comes with it', 1, { web: '2', owned: '1' }, false],
  ['hides no other new object', 1, { web: '1', owned: '1', other: '1' }, false],
  ['hides no removal', 1, { owned: '1' }, false],
])('a new dependency that has a controller %s', (_, format, drafted, same) => {
  const revision: any = { snapshot: { spec: { format } }, shards: [{ manifests: manifests({ web: '1' }) }] };
  const selection = {
    manifests: new Map(manifests(drafted).map((each) => [each.key, each])),
    ownedDependencies: new Set(['owned']),
  };
  expect(isSameChange(revision, { digest: 'new', objects: 2, shards: '' }, selection)).toBe(same);
});
