import { ANNOTATIONS } from '@skein/common';
import { parseJson, type KubeObject } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import type { Shard } from '../../model/shard.ts';

/** In a region, by key: the one leaf that gets each of the parent's hooks that run once. */
export const onceLeavesIn = memoize(({ manifests }: Shard): ReadonlyMap<string, string> => {
  const marked = manifests.filter(({ json }) => json.includes(ANNOTATIONS.onceOn));
  return new Map(
    marked.flatMap(({ key, json }): [string, string][] => {
      const { annotations = {} } = parseJson<KubeObject>(json).metadata;
      const leaf = annotations[ANNOTATIONS.parentHook] && annotations[ANNOTATIONS.onceOn];
      return leaf ? [[key, leaf]] : [];
    }),
  );
});
