import { describeObject, matchesResource, type Placement } from '@skein/common';
import { getAt, groupKindOf, groupOf, parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import type { Answer } from '../../model/hooks.ts';
import { diffJson } from '../../model/json-diff.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import type { Divisible } from '../../model/selection.ts';
import { withoutFields } from '../defaults/find-filled.ts';
import type { Hooks } from '../hooks/hooks.ts';

/** The answer is `undefined` for a kind that has no replicas. */
export function askDivisible(source: Manifest, hooks: Hooks, digester: Digester): Answer<Divisible | undefined> {
  const object = parseJson<KubeObject>(source.json);
  const digest = (): string => source.digest;
  const found = hooks.replicas(object, digest);
  if (!found.value?.is) return { ...found, value: found.value && { is: undefined } };
  const [one, two] = [hooks.reviseReplicas(object, 1, digest), hooks.reviseReplicas(object, 2, digest)];
  if (!one.value || !two.value) return { error: one.error ?? two.error };
  const paths = diffJson(one.value.is, two.value.is).map(({ path }) => path);
  if (paths.length === 0) return { value: { is: undefined } };
  const completions = getAt(object, '/spec/completions') as number | undefined;
  const isJob = groupKindOf(object) === 'batch/Job';
  const job = isJob ? { completions, indexed: getAt(object, '/spec/completionMode') === 'Indexed' } : undefined;
  const filled = withoutFields(source.filled, [...paths, ...(isJob ? ['/spec/completions'] : [])]);
  const manifest = { ...toManifest(one.value.is, digester, true), filled };
  return { value: { is: { manifest, replicas: found.value.is.replicas, paths, job } } };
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
