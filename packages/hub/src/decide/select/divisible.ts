import { ANNOTATIONS, describeObject, matchesResource, type Placement } from '@skein/common';
import { getAt, groupKindOf, groupOf, parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import type { Answer } from '../../model/hooks.ts';
import { diffJson } from '../../model/json-diff.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import type { Divisible } from '../../model/selection.ts';
import { withoutFields } from '../defaults/find-filled.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { BOUND_PATHS, HORIZONTAL_POD_AUTOSCALER } from './autoscaler-spec.ts';

/** The answer is `undefined` for a kind that has no replicas. */
export function askDivisible(source: Manifest, hooks: Hooks, digester: Digester): Answer<Divisible | undefined> {
  const object = parseJson<KubeObject>(source.json);
  if (object.metadata.annotations?.[ANNOTATIONS.parentHook]) return { value: { is: undefined } };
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

export const AUTOSCALERS: readonly string[] = [HORIZONTAL_POD_AUTOSCALER, 'keda.sh/ScaledObject'];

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

/** The first of an object's `paths` that the placement leaves to the member. */
function ignoredPath({ spec }: Placement, object: KubeObject, paths: readonly string[]): string | undefined {
  return (spec.sync?.ignoreFields ?? [])
    .filter((entry) => matchesResource(entry, object))
    .flatMap((entry) => entry.paths ?? [])
    .find((path) => paths.some((kept) => `${kept}/`.startsWith(`${path}/`)));
}

/** Why the hub cannot share out the bounds of a workload's autoscalers. */
function refuseAutoscalers(placement: Placement, { job }: Divisible, all: readonly KubeObject[]): string | undefined {
  const [autoscaler, second] = all;
  if (!autoscaler) return undefined;
  if (all.some((each) => groupKindOf(each) !== HORIZONTAL_POD_AUTOSCALER))
    return 'a KEDA ScaledObject targets it, and only the bounds of a HorizontalPodAutoscaler can be shared out; use one of those';
  const { name } = autoscaler.metadata;
  if (second) return `both the autoscalers ${name} and ${second.metadata.name} target it; remove one`;
  if (job) return `the autoscaler ${name} targets it, and cannot scale a Job; remove the autoscaler`;
  if (autoscaler.apiVersion !== 'autoscaling/v2')
    return `its autoscaler ${name} is selected as ${autoscaler.apiVersion}, which hides its load; select it as autoscaling/v2`;
  const ignored = ignoredPath(placement, autoscaler, BOUND_PATHS);
  return ignored && `sync.ignoreFields leaves ${ignored} of its autoscaler to the member; remove that path`;
}

/** Why the hub cannot own this object's replica count. `autoscalers` are those in the placement that target it. */
export function refuseDivision(
  placement: Placement,
  object: KubeObject,
  divisible: Divisible,
  autoscalers: readonly KubeObject[],
): Fault | undefined {
  const { key } = divisible.manifest;
  const ofAutoscalers = refuseAutoscalers(placement, divisible, autoscalers);
  if (ofAutoscalers) return divisionRefused(key, ofAutoscalers);
  if (divisible.job?.indexed)
    return divisionRefused(key, 'each cluster would run the same indexes; use completionMode NonIndexed');
  const ignored = ignoredPath(placement, object, divisible.paths);
  return ignored === undefined
    ? undefined
    : divisionRefused(key, `sync.ignoreFields leaves ${ignored} to the member; remove that path`);
}
