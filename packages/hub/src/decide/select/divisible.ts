import { describeObject, matchesResource, type Placement } from '@skein/common';
import { getAt, groupKindOf, groupOf, parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import { diffJson } from '../../model/json-diff.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import type { Divisible } from '../../model/selection.ts';
import { withoutFields } from '../defaults/find-filled.ts';
import type { Answer, HookMemo } from './hook-memo.ts';

/** The answer is `undefined` for a kind that has no replicas. */
export async function askDivisible(
  source: Manifest,
  hooks: HookMemo,
  digester: Digester,
): Promise<Answer<Divisible | undefined>> {
  const object = parseJson<KubeObject>(source.json);
  const groupKind = groupKindOf(object);
  const answer = await hooks.ask(groupKind, `divisible ${source.digest}`, async (interpreter) => {
    const found = await interpreter.replicas(object);
    if (!found) return undefined;
    const [one, two] = [await interpreter.reviseReplicas(object, 1), await interpreter.reviseReplicas(object, 2)];
    const paths = diffJson(one, two).map(({ path }) => path);
    const completions = getAt(object, '/spec/completions') as number | undefined;
    const job =
      groupKind === 'batch/Job'
        ? { completions, indexed: getAt(object, '/spec/completionMode') === 'Indexed' }
        : undefined;
    return paths.length === 0
      ? undefined
      : { manifest: toManifest(one, digester, true), replicas: found.replicas, paths, job };
  });
  const divisible = answer.value?.is;
  if (!divisible) return answer;
  // The answer is kept by digest, which does not cover this.
  const filled = withoutFields(source.filled, [...divisible.paths, ...(divisible.job ? ['/spec/completions'] : [])]);
  return { value: { is: { ...divisible, manifest: { ...divisible.manifest, filled } } } };
}

export const AUTOSCALERS: readonly string[] = ['autoscaling/HorizontalPodAutoscaler', 'keda.sh/ScaledObject'];

/** The key of the object that an autoscaler targets, if this is an autoscaler. */
export function autoscalerTarget(object: KubeObject): string | undefined {
  if (!AUTOSCALERS.includes(groupKindOf(object))) return undefined;
  const target = getAt(object, '/spec/scaleTargetRef') as
    | { apiVersion?: string; kind?: string; name?: string }
    | undefined;
  return `${groupOf(target?.apiVersion ?? 'apps/v1')}/${target?.kind ?? 'Deployment'}/${object.metadata.namespace}/${target?.name}`;
}

export function divisionRefused(key: string, cause: string): Fault {
  return {
    reason: 'DivisionRefused',
    key,
    message: `${describeObject(key)} cannot be divided: ${cause}, or use replicas.mode Duplicate`,
  };
}

/** Why the hub cannot own this object's replica count. */
export function refuseDivision(
  placement: Placement,
  object: KubeObject,
  divisible: Divisible,
  autoscaled: ReadonlySet<string>,
): Fault | undefined {
  const { key } = divisible.manifest;
  if (autoscaled.has(key))
    return divisionRefused(key, 'an autoscaler in this placement targets it; remove the autoscaler');
  if (divisible.job?.indexed)
    return divisionRefused(key, 'each cluster would run the same indexes; use completionMode NonIndexed');
  const ignored = (placement.spec.sync?.ignoreFields ?? [])
    .filter((entry) => matchesResource(entry, object))
    .flatMap(({ paths = [] }) => paths)
    .find((path) => divisible.paths.some((kept) => `${kept}/`.startsWith(`${path}/`)));
  return ignored === undefined
    ? undefined
    : divisionRefused(key, `sync.ignoreFields leaves ${ignored} to the member; remove that path`);
}
