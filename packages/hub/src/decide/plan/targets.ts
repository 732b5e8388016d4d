import { randomUUID } from 'node:crypto';
import { describeObject, SkeinError, type BindingSpec, type Placement } from '@skein/common';
import { nameKey, timestamp } from '@skein/kube';
import type { PlacementState } from '../../controllers/placement/state.ts';
import type { Fault } from '../../model/fault.ts';
import { roleOf, type Target } from '../../model/plan.ts';
import type { Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { renderWork, type WorkContent, type Works } from '../../model/works.ts';
import type { Context } from '../../state/context.ts';
import type { MemberFacts } from '../health/member-facts.ts';
import { overridesFor } from '../overrides/overrides.ts';
import { agentPolicy, toAssignment } from '../render/assignment.ts';
import { CountDivider } from '../render/counts.ts';
import { divideObjects, unknownShare } from '../render/division.ts';
import { generateAsHeld } from '../render/held-whole.ts';
import { generateWorks } from '../render/render.ts';
import type { Share } from '../schedule/shares.ts';
import { unneededDependencies } from '../select/cluster-dependencies.ts';
import { earlierRuns, type Runs } from './reruns.ts';

export interface TargetsInput {
  placement: Placement;
  selection: Selection;
  specs: ReadonlyMap<string, BindingSpec>;
  /** The snapshot that each of some clusters should move to. */
  bind: ReadonlyMap<string, string>;
  runs: Runs;
  facts: MemberFacts;
}

/**
 * What an earlier leader generated, from the Works that it sealed. Works are written after they are sent, so this may be
 * partial or behind: it serves to keep shares and to spare hooks, and is never sent as it is.
 */
async function recordedWorks(
  { stores, digester }: Context,
  state: PlacementState,
  key: string,
): Promise<Map<string, Works>> {
  const byCluster = new Map<string, Map<string, WorkContent>>();
  for (const { spec } of stores.works.indexed(key).filter((work) => digester.isSealed(work))) {
    const shard = await state.history.shard({ bucket: spec.bucket, name: spec.shard });
    if (!shard) continue;
    const differences = new Map(spec.differences?.map((difference) => [difference.key, difference]));
    const works = byCluster.get(spec.clusterName) ?? new Map<string, WorkContent>();
    byCluster.set(spec.clusterName, works.set(spec.bucket, renderWork(shard, differences, digester)));
  }
  return byCluster;
}

/**
 * Outside a rollout, a chosen cluster is sent the latest revision before its binding says so. If a new leader finds it
 * replaced and went by the binding, it would offer an older revision, which an agent takes for a restored hub's.
 */
function unrecordedMoves({ stores }: Context, { history }: PlacementState, input: TargetsInput): [string, string][] {
  const { metadata, spec } = input.placement;
  const { inherited } = history;
  if (spec.rollout || spec.paused || inherited === undefined) return [];
  return [...input.specs].flatMap(([name, wanted]): [string, string][] => {
    const stored = stores.binding(nameKey(metadata), name)?.spec;
    const wasFollowing = stored && roleOf(stored) === 'Chosen' && !stored.boundAt;
    return wasFollowing && roleOf(wanted) === 'Replaced' ? [[name, inherited]] : [];
  });
}

/** Generates each cluster's Works. A cluster that cannot have its next revision stays on the last good one. */
export async function buildTargets(
  context: Context,
  state: PlacementState,
  input: TargetsInput,
): Promise<Map<string, Target>> {
  const { placement, selection, specs, runs, facts } = input;
  const { stores, digester, interpreter } = context;
  const { history, hooks, dependencies, plan } = state;
  const key = nameKey(placement.metadata);
  const policy = agentPolicy(placement, selection.types.keys(), interpreter);
  const recorded = plan ? undefined : await recordedWorks(context, state, key);
  const bind = plan ? input.bind : new Map([...unrecordedMoves(context, state, input), ...input.bind]);
  const targets = new Map<string, Target>();

  const clusters = [];
  for (const [name, spec] of specs) {
    if (spec.removal) {
      const withdrawal = plan?.targets.get(name)?.withdrawal ?? randomUUID();
      const assignment = toAssignment({
        placement,
        policy,
        spec,
        snapshot: history.snapshots()[0],
        works: new Map(),
        withdrawal,
      });
      targets.set(name, {
        cluster: name,
        role: 'Removing',
        withdrawal,
        spec,
        works: new Map(),
        assignment,
        faults: [],
        overShare: new Set(),
      });
      continue;
    }
    clusters.push({
      spec,
      cluster: stores.clusters.get({ name })?.metadata ?? { name },
      chosen: roleOf(spec) === 'Chosen',
      revision: await history.revision(bind.get(name) ?? spec.snapshotName),
      previous: plan?.targets.get(name)?.works ?? recorded?.get(name) ?? new Map<string, WorkContent>(),
      isDone: (object: string): boolean => facts.isDone(name, object),
      awaitsRerun: (object: string): boolean =>
        runs.renewed.includes(object) || spec.earlierRuns?.includes(object) === true,
    });
  }

  const division = divideObjects(placement, selection, clusters, (object) => history.lastCount(object));
  const divider = new CountDivider(division, interpreter);
  for (const each of clusters) {
    const { spec, cluster, previous } = each;
    const { name } = cluster;
    const faults: Fault[] = [...division.faults];
    const finishedElsewhere =
      spec.finishedElsewhere?.filter((job) => selection.manifests.has(job) && !runs.renewed.includes(job)) ?? [];
    const overShare = new Set(
      division.shares.entries().flatMap(([object, shares]) => (shares.overShare.has(name) ? [object] : [])),
    );
    const base = { cluster: name, role: roleOf(spec), faults, overShare };
    const attempt = async (revision: Revision): Promise<Target> => {
      const unknown = unknownShare(division, each, revision);
      if (unknown) {
        const cause = 'its replica count is not on record: apply it on the hub, under replicas.mode Divide';
        throw new SkeinError('DivisionRefused', `${describeObject(unknown)} cannot be divided, since ${cause}`);
      }
      const shareOf = (object: string): Share | undefined => division.shares.get(object)?.byCluster.get(name);
      const heldBack = earlierRuns(spec, revision, selection, runs, facts);
      const unneeded = await unneededDependencies(
        { shards: revision.shards, clusterDependencies: revision.snapshot.spec.clusterDependencies },
        overridesFor(revision.overrides, cluster),
        dependencies,
        (object) => inBucket(previous, keyBits(object))?.manifests.has(object) ?? false,
      );
      const counts = divider.countsFor(name, revision, previous);
      const toGenerate = {
        heldBack,
        revision,
        cluster,
        namespaced: Boolean(placement.metadata.namespace),
        shareOf,
        counts,
        leftOut: [...finishedElsewhere, ...unneeded],
        previous,
        hooks,
        digester,
      };
      const generated = facts.isAhead(name)
        ? await generateAsHeld(toGenerate, (object) => facts.heldDigest(name, object))
        : await generateWorks(toGenerate);
      faults.push(...generated.faults);
      const snapshotName = revision.snapshot.metadata.name;
      const boundAt =
        placement.spec.rollout &&
        (snapshotName === spec.snapshotName && spec.boundAt
          ? spec.boundAt
          : timestamp(Math.ceil(Date.now() / 1000) * 1000));
      const next = {
        ...spec,
        snapshotName,
        boundAt,
        earlierRuns: heldBack.length > 0 ? heldBack : undefined,
        finishedElsewhere: finishedElsewhere.length > 0 ? finishedElsewhere : undefined,
      };
      const { works } = generated;
      const assignment = toAssignment({ placement, policy, spec: next, snapshot: revision.snapshot, works });
      const countsUnaccepted = counts.size > 0 && !facts.hasAccepted(name, assignment.digest);
      return { ...base, spec: next, revision, works, assignment, countsUnaccepted };
    };

    let target: Target | undefined;
    for (const snapshotName of new Set([bind.get(name), spec.snapshotName])) {
      if (target || snapshotName === undefined) continue;
      const revision = await history.revision(snapshotName);
      if (!revision)
        faults.push({
          reason: 'ApplyFailed',
          message: `the hub cannot read the revision ${snapshotName}, so the cluster keeps what it has; publish a new revision`,
        });
      target = revision && (await attempt(revision).catch((error: unknown) => void faults.push(toFault(error))));
    }
    const before = plan?.targets.get(name);
    const kept = before?.revision && {
      revision: before.revision,
      assignment: toAssignment({ placement, policy, spec, snapshot: before.revision.snapshot, works: previous }),
    };
    targets.set(name, target ?? { ...base, spec, works: previous, ...kept });
  }
  return targets;
}

function toFault(error: unknown): Fault {
  if (!(error instanceof SkeinError) || error.code === 'InvalidInput') throw error;
  return { reason: error.code, message: `${error.message}; the last good revision stays` };
}
