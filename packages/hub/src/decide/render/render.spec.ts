import { expect, test } from '@jest/globals';
import type { Override } from '@skein/common';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { toShard } from '../../model/shard.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { renderWorks } from './render.ts';

const digester = new Digester(Buffer.alloc(32));

/** One Work of 20 objects, each of which a patch doubles this many times. */
function render(doublings: number) {
  const manifests = Array.from({ length: 20 }, (_, i) =>
    toManifest(
      { apiVersion: 'v1', kind: 'Thing', metadata: { name: `thing-${i}` }, spec: { text: 'x'.repeat(1000) } },
      digester,
    ),
  );
  const jsonPatch: Override['jsonPatch'] = Array.from({ length: doublings }, (_, i) => ({
    op: 'copy',
    from: '/spec',
    path: `/spec/copy${i}`,
  }));
  return renderWorks({
    revision: { shards: [toShard('shop/app', '', manifests, digester)], overrides: [{ jsonPatch }] },
    cluster: { name: 'east' },
    namespaced: true,
    shareOf: () => undefined,
    leftOut: [],
    previous: new Map(),
    hooks: {} as Hooks,
    digester,
  });
}

test('overrides may add up to 1 MiB to a Work, and fail past that', () => {
  expect(render(5).works.get('')?.differences.size).toBe(20);
  expect(() => render(6)).toThrow(
    expect.objectContaining({ code: 'OverrideFailed', message: expect.stringContaining('1 MiB') }),
  );
  expect(() => render(100)).toThrow('too large');
});
