// What one cluster is sent for one step of a run.
import {
  ANNOTATIONS,
  HELM,
  Hooks_Step,
  matchesResource,
  objectKey,
  owningRelease,
  withSyncDefaults,
  type BindingSpec,
  type Override,
  type Placement,
  type ResourceSnapshot,
} from '@skein/common';
import { canonicalJson, groupKindOf, nameKey, parseJson, type KubeObject } from '@skein/kube';
import type { ClusterIdentity, ClusterOverride } from '../../model/cluster-override.ts';
import type { Digester } from '../../model/digester.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Hook, HooksMessage, Steps } from '../../model/steps.ts';
import { baseObject } from '../../model/works.ts';
import { applyOverrides, overridesFor, overridesOf } from '../overrides/overrides.ts';
import { dataSourceOf } from '../overrides/data-from.ts';
import { unreferenced } from '../select/cluster-dependencies.ts';
import { withheldBy } from '../select/data-sources.ts';
import type { DependencyReader } from '../select/dependency-reader.ts';
import { reaches } from '../select/scope.ts';
import { tenantPolicy, type TenantInputs } from '../tenancy/rules.ts';

const EVENTS: Partial<Record<Hooks_Step, RegExp>> = {
  [Hooks_Step.BEFORE]: /^(pre-|Before$|test$)/,
  [Hooks_Step.AFTER]: /^(post-|After$)/,
};

export interface MessageSources {
  placement: Placement;
  objects: ObjectSource;
  dependencies: DependencyReader;
  digester: Digester;
  tenancy?: TenantInputs | undefined;
  identityOf: (cluster: string) => ClusterIdentity;
}

/** A run, with the revision that its hooks take their overrides and dependencies from. */
export interface Run {
  steps: Steps;
  test?: boolean;
  /** The revision, if it is an undo. */
  undo?: number | undefined;
  snapshot: ResourceSnapshot | undefined;
  overrides: readonly Override[];
  manifests: ReadonlyMap<string, Manifest>;
  dataSources: ReadonlyMap<string, Manifest>;
}

/** How often a hook runs. The first rule that matches holds. */
export function runPolicy({ spec }: Placement, object: KubeObject): 'EachCluster' | 'Once' | 'Never' {
  const rule = spec.hooks?.find(({ resources }) => resources?.some((each) => matchesResource(each, object)) ?? true);
  return rule?.run ?? 'EachCluster';
}

/** The hooks that some cluster may have to run: in one step, or in any. */
export function hooksToRun(placement: Placement, { hooks }: Steps, step?: Hooks_Step): Hook[] {
  const isInStep = ({ events }: Hook): boolean =>
    step === undefined || events.some((event) => EVENTS[step]?.test(event));
  return hooks.filter((hook) => isInStep(hook) && runPolicy(placement, hook.object) !== 'Never');
}

/** Changes when a user asks for failed hooks to be run again. */
export function attemptOf({ metadata }: Placement): string {
  return metadata.annotations?.[ANNOTATIONS.retry] ?? '';
}

/** The manifest under a cluster's overrides, or `undefined` if they omit it. Throws when one cannot be applied. */
function render(
  { placement, digester }: MessageSources,
  { dataSources }: Run,
  manifest: Manifest,
  all: ClusterOverride[],
): Manifest | undefined {
  const object = all.length > 0 ? parseJson<KubeObject>(manifest.json) : undefined;
  const overrides = object ? overridesOf(all, object) : [];
  if (!object || overrides.length === 0) return manifest;
  const base = baseObject(manifest, dataSourceOf(dataSources, manifest.key, overrides));
  const result = applyOverrides(base, overrides, Boolean(placement.metadata.namespace));
  return result && toManifest(result, digester);
}

/** A chart makes the Secrets that its first hooks use as hooks too. Like any data source, one is sent only if it is referred to. */
function sourcesAmongHooks({ placement, dependencies, digester }: MessageSources, run: Run): string[] {
  if (!run.overrides.some(({ dataFrom }) => dataFrom)) return [];
  const ofRun = { ...placement, spec: { ...placement.spec, overrides: [...run.overrides] } };
  const hooks = new Map(run.steps.hooks.map(({ object }) => [objectKey(object), toManifest(object, digester)]));
  const fitting = [...hooks.keys()].filter((key) => withheldBy(ofRun, key) !== undefined);
  return [
    ...unreferenced(new Map([...run.manifests, ...hooks]), fitting, (each) => dependencies.read(each).value?.is ?? []),
  ];
}

/** What hooks refer to, which is neither a hook nor the release's own. As with Helm, those come in their own turn. */
function prerequisitesOf(
  sources: MessageSources,
  run: Run,
  hooks: Manifest[],
  overrides: ClusterOverride[],
): Manifest[] {
  const { placement, objects, dependencies } = sources;
  const found = new Map<string, Manifest>();
  const users = placement.spec.includeDependencies === false ? [] : [...hooks];
  for (const user of users) {
    for (const dependency of dependencies.read(user).value?.is ?? []) {
      const key = `${groupKindOf(dependency)}/${dependency.namespace ?? ''}/${dependency.name}`;
      const live = objects.find(key);
      const source = run.manifests.get(key) ?? (live && reaches(placement, live) ? objects.manifest(live) : undefined);
      if (!source || found.has(key)) continue;
      const object = parseJson<KubeObject>(source.json);
      const isHelms = run.steps.release && (owningRelease(object) ?? object.metadata.annotations?.[HELM.hook]);
      const manifest = isHelms ? undefined : render(sources, run, source, overrides);
      if (!manifest) continue;
      found.set(key, manifest);
      users.push(manifest);
    }
  }
  return [...found.values()];
}

function seal(
  sources: MessageSources,
  { snapshot, test = false }: Pick<Run, 'snapshot' | 'test'>,
  spec: BindingSpec,
  content: Omit<HooksMessage, 'digest'>,
  manifests: readonly Manifest[] = [],
): HooksMessage {
  const { placement, digester } = sources;
  const placementUid = placement.metadata.uid ?? '';
  const sync = withSyncDefaults(placement.spec.sync);
  const policy = canonicalJson({
    sync: { ...sync, whenRemoved: spec.removal ?? sync.whenRemoved },
    ...tenantPolicy(sources, [{ bucket: '', name: '', manifests }]),
  });
  const digests = manifests.map(({ digest }) => digest);
  const fields = {
    placement: nameKey(placement.metadata),
    test,
    attempt: attemptOf(placement),
  };
  // A later revision of the same run changes nothing about its hooks, so the digest leaves the ancestry out.
  const digest = digester.digest(
    canonicalJson([fields, policy, content.run, content.step, spec.rewindFrom ?? '', digests]),
  );
  const ancestry = snapshot?.spec.ancestry.map(({ timeline, revision }) => ({
    placementUid,
    timeline,
    number: revision,
  }));
  const origin = { ancestry: ancestry ?? [], rewindFrom: spec.rewindFrom ?? '' };
  return { ...content, ...fields, ...origin, policyJson: Buffer.from(policy), digest } as HooksMessage;
}

/** Tells an agent that the placement has no hooks on its cluster any more. */
export function noHooksMessage(
  sources: MessageSources,
  snapshot: ResourceSnapshot | undefined,
  spec: BindingSpec,
): HooksMessage {
  return seal(sources, { snapshot }, spec, { run: '', step: Hooks_Step.UNSPECIFIED });
}

export interface StepRequest {
  run: Run;
  step: Hooks_Step;
  spec: BindingSpec;
  hooks: readonly Hook[];
  /** The cluster has no revision yet, so it lacks the release's CRDs. */
  isFirst?: boolean;
}

/** Throws a SkeinError when an override cannot be applied. */
export function hooksMessage(sources: MessageSources, { run, step, spec, hooks, isFirst }: StepRequest): HooksMessage {
  const { placement, objects, digester, identityOf } = sources;
  const { release } = run.steps;
  const overrides = hooks.length > 0 ? overridesFor(run.overrides, identityOf(spec.clusterName)) : [];
  const withheld = hooks.length > 0 ? sourcesAmongHooks(sources, run) : [];
  const rendered = hooks.flatMap(({ object, events, deletePolicies }) => {
    if (withheld.includes(objectKey(object))) return [];
    const own = toManifest(object, digester);
    // A Job that is on the hub has the defaults of the hub's API server, and the live one says which they are.
    const live = objects.find(objectKey(object));
    const source = live && objects.manifest(live);
    const manifest = render(sources, run, source?.digest === own.digest ? source : own, overrides);
    return manifest ? [{ manifest, events, deletePolicies, once: runPolicy(placement, object) === 'Once' }] : [];
  });
  // After the objects, a cluster has its dependencies already, unless they were removed with the release.
  const needsAny = rendered.length > 0 && (step === Hooks_Step.BEFORE || release?.uninstalled);
  const crds = isFirst ? (release?.crds.flatMap((key) => run.manifests.get(key) ?? []) ?? []) : [];
  const prerequisites = needsAny
    ? [
        ...crds.flatMap((crd) => render(sources, run, crd, overrides) ?? []),
        ...prerequisitesOf(
          sources,
          run,
          rendered.map(({ manifest }) => manifest),
          overrides,
        ),
      ]
    : [];
  const toObject = ({ key, json, filled = '' }: Manifest): { key: string; json: string; filledJson: string } => ({
    key,
    json,
    filledJson: filled,
  });
  const content = {
    run: run.steps.run,
    step,
    release: release && {
      name: release.name,
      namespace: release.namespace,
      installation: release.installation,
      origin: release.rollbackTo ?? release.version,
      rollback: release.rollbackTo !== undefined,
      content: release.content,
      uninstalled: release.uninstalled ?? false,
    },
    prerequisites: prerequisites.map(toObject),
    hooks: rendered.map(({ manifest, ...rest }) => ({ ...toObject(manifest), ...rest })),
  };
  return seal(sources, run, spec, content, [...prerequisites, ...rendered.map(({ manifest }) => manifest)]);
}
