import type { KubeObject } from '@skein/kube';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { Manifest } from '../../model/manifest.ts';
import { MemoTable } from '../../model/memoize.ts';
import { baseObject } from '../../model/works.ts';
import { filledAfterOverrides, withoutRefusedDefaults } from '../defaults/overridden.ts';
import { applyOverrides, overridesDigest, overridesOf } from '../overrides/overrides.ts';

/** By manifest, then by the digest of its overrides. */
const answers = new MemoTable<Manifest, { filled: string | undefined }>();

function workOut(
  object: KubeObject,
  filled: string,
  overrides: ClusterOverride[],
  namespaced: boolean,
): string | undefined {
  const patched = applyOverrides(object, overrides, namespaced);
  if (!patched) return undefined;
  const untested = overrides.map((each) => ({ ...each, jsonPatch: each.jsonPatch?.filter(({ op }) => op !== 'test') }));
  const after = filledAfterOverrides({
    object,
    filled,
    override: (marked) => applyOverrides(marked, untested, namespaced),
    rendered: withoutRefusedDefaults(object, patched),
  });
  return after === filled ? undefined : after;
}

/** The manifest's `Filled` under one cluster's overrides, if they change it. */
export function filledUnder(
  manifest: Manifest,
  all: readonly ClusterOverride[],
  namespaced: boolean,
  dataSource?: Manifest,
): string | undefined {
  if (manifest.filled === undefined || all.length === 0) return undefined;
  const object = baseObject(manifest, dataSource);
  const overrides = overridesOf(all, object);
  if (overrides.length === 0) return undefined;
  const id = overridesDigest(overrides);
  const answer = answers.get(manifest, id) ?? { filled: workOut(object, manifest.filled, overrides, namespaced) };
  answers.set(manifest, id, answer);
  return answer.filled;
}
