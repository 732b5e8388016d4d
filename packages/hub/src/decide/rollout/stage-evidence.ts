// Gathers what `evidence.ts` weighs: each cluster's objects under the last good revision and under the latest.
import { SkeinError, type BindingSpec, type Placement } from '@skein/common';
import { parseJson, type KubeObject } from '@skein/kube';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import { restartsForConfig } from '../../model/config-restarts.ts';
import type { Digester } from '../../model/digester.ts';
import type { Plan } from '../../model/plan.ts';
import { observedOf } from '../../model/report.ts';
import type { Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { findRendered, type Rendered, type Works } from '../../model/works.ts';
import { healthOf } from '../health/object-health.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { overridesFor } from '../overrides/overrides.ts';
import { withParts } from '../render/bounds.ts';
import { withConfigDigests, withoutConfigDigests } from '../render/config-digests.ts';
import { CountDivider } from '../render/counts.ts';
import { divideObjects, type Division } from '../render/division.ts';
import { renderWorks } from '../render/render.ts';
import { unneededDependencies } from '../select/cluster-dependencies.ts';
import { keysOfDependency, type DependencyReader } from '../select/dependency-reader.ts';
import type { Revisions } from '../snapshot/revisions.ts';
import type { EvidenceQuestion } from './advance.ts';
import { missingEvidence, type ChangedObject, type ClusterChange } from './evidence.ts';

export interface EvidenceInput {
  placement: Placement;
  selection: Selection;
  /** The chosen clusters' bindings. */
  bindings: readonly BindingSpec[];
  /** The last plan. */
  plan: Plan | undefined;
  revisions: Revisions;
  placementHealth: PlacementHealth;
  identityOf: (cluster: string) => ClusterIdentity;
  hooks: Hooks;
  dependencies: DependencyReader;
  digester: Digester;
}

const NO_WORKS: Works = new Map();

function manifestsOf(works: Works): Map<string, Rendered> {
  return new Map(works.values().flatMap(({ manifests }) => manifests));
}

/** Answers one question, in one pass over a placement. */
export class StageEvidence {
  readonly #input: EvidenceInput;
  readonly #divisions = new Map<Revision, Division & { divider: CountDivider }>();
  /** Objects that rest in the stage. A later cluster that has yet to get one is expected to let it rest too. */
  readonly #restInStage = new Set<string>();
  /** A hook that fails or is slow, so that what a cluster would get is not known. */
  #unanswered: string | undefined;

  constructor(input: EvidenceInput) {
    this.#input = input;
  }

  /** Why the stage is no evidence, or `undefined` if it is. */
  missing({ good, latest, stage, later }: EvidenceQuestion): string | undefined {
    const [from, to] = [this.#input.revisions.get(good), this.#input.revisions.get(latest)];
    // A revision that cannot be read is sent to nobody.
    if (!to) return undefined;
    const missing = missingEvidence(this.#changes(stage, from, to, true), this.#changes(later, from, to, false));
    return missing ?? (this.#unanswered && `the hub cannot yet tell what each cluster would run (${this.#unanswered})`);
  }

  *#changes(
    clusters: readonly string[],
    from: Revision | undefined,
    to: Revision,
    updated: boolean,
  ): Generator<ClusterChange> {
    for (const cluster of clusters) {
      const sent = this.#input.plan?.targets.get(cluster)?.works ?? NO_WORKS;
      const before = manifestsOf((from && this.#render(from, cluster, sent)) ?? NO_WORKS);
      const works = this.#render(to, cluster, sent);
      // A cluster that cannot have the revision keeps what it has.
      const after = works ? manifestsOf(works) : before;
      const copyOf = (key: string, { json }: Rendered): ChangedObject =>
        this.#copy(cluster, key, parseJson<KubeObject>(json), updated ? sent : (works ?? sent), updated);
      const changed = [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
        const [was, is] = [before.get(key), after.get(key)];
        if (was?.digest === is?.digest) return [];
        return { key, before: was && parseJson<KubeObject>(was.json), after: is && copyOf(key, is) };
      });
      yield { cluster, changed, podOwners: () => this.#podOwners(after, copyOf) };
    }
  }

  #copy(cluster: string, key: string, object: KubeObject, works: Works, updated: boolean): ChangedObject {
    const { plan } = this.#input;
    const sent = findRendered(plan?.targets.get(cluster)?.works ?? NO_WORKS, key);
    const report = sent && this.#input.placementHealth.report(cluster, key);
    const present = sent && observedOf(parseJson<KubeObject>(sent.json), report);
    const { isWorkload, wouldRest } = this.#input.hooks.kinds.activity(object, present);
    const restsNow = healthOf(report)?.resting;
    // A hook may know where the replicas are kept, but the share is known without it.
    const noShare = inBucket(works, keyBits(key))?.differences.get(key)?.replicas === 0;
    let resting: string | undefined;
    if (noShare) resting = 'its share of the replicas is 0';
    else if (updated) resting = sent ? restsNow : 'it is not sent there';
    else if (wouldRest ?? (present ? restsNow !== undefined : this.#restInStage.has(key))) resting = 'it would rest';
    if (updated && resting && !isWorkload) this.#restInStage.add(key);
    return { key, object, isWorkload, resting, observed: updated };
  }

  #podOwners(
    manifests: ReadonlyMap<string, Rendered>,
    copyOf: (key: string, rendered: Rendered) => ChangedObject,
  ): ReturnType<ClusterChange['podOwners']> {
    const reader = this.#input.dependencies;
    const sources = new Map(manifests.entries().map(([key, { source }]) => [key, source]));
    const owners = [];
    for (const [key, rendered] of manifests) {
      if (!reader.mayHaveDependencies(key)) continue;
      const copy = copyOf(key, rendered);
      if (!copy.isWorkload && !key.startsWith('batch/CronJob/')) continue;
      const { value } = reader.read({ key, digest: rendered.digest, json: rendered.json });
      owners.push({ ...copy, dependencies: new Set(value?.is.flatMap((each) => keysOfDependency(each, sources))) });
    }
    return owners;
  }

  /** A cluster's Works once replicas have settled. `undefined` if it cannot have the revision. */
  #render(revision: Revision, name: string, previous: Works): Works | undefined {
    const { hooks, dependencies } = this.#input;
    const { placement, bindings } = this.#input;
    const cluster = this.#input.identityOf(name);
    const { shares, divider } = this.#division(revision);
    const unneeded = unneededDependencies(
      { shards: revision.shards, clusterDependencies: revision.snapshot.spec.clusterDependencies },
      overridesFor(revision.overrides, cluster),
      dependencies,
      () => true,
    );
    const finished = bindings.find(({ clusterName }) => clusterName === name)?.finishedElsewhere ?? [];
    try {
      const result = renderWorks({
        revision,
        cluster,
        namespaced: Boolean(placement.metadata.namespace),
        shareOf: (key) => shares.get(key)?.byCluster.get(name),
        counts: divider.countsFor(name, revision, previous),
        leftOut: [...finished, ...unneeded],
        previous: withoutConfigDigests(previous),
        hooks,
        digester: this.#input.digester,
      });
      this.#unanswered ??= result.faults[0]?.message;
      return restartsForConfig(placement)
        ? withConfigDigests(result.works, previous, this.#input.digester)
        : result.works;
    } catch (error) {
      if (error instanceof SkeinError && error.code !== 'InvalidInput') return undefined;
      throw error;
    }
  }

  #division(revision: Revision): Division & { divider: CountDivider } {
    const known = this.#divisions.get(revision);
    if (known) return known;
    const { placement, selection, bindings } = this.#input;
    const { plan, revisions } = this.#input;
    const clusters = bindings.map(({ clusterName }) => ({
      cluster: this.#input.identityOf(clusterName),
      chosen: true,
      revision,
      previous: plan?.targets.get(clusterName)?.works ?? NO_WORKS,
      isDone: () => true,
    }));
    const plain = divideObjects(placement, selection, clusters, (key) => revisions.lastCount(key));
    const divided = withParts(plain, plan?.autoscaling);
    const division = { ...divided, divider: new CountDivider(divided, this.#input.hooks.kinds, plan?.autoscaling) };
    this.#divisions.set(revision, division);
    return division;
  }
}
