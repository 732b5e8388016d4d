import { describeObject, SkeinError, type AgentPolicy, type BindingSpec, type WorkSpec } from '@skein/common';
import { timestamp } from '@skein/kube';
import type { Autoscaling } from '../../model/autoscaling.ts';
import { restartsForConfig } from '../../model/config-restarts.ts';
import type { Fault } from '../../model/fault.ts';
import { overlaps, sealedInline } from '../../model/inline-works.ts';
import { memoize } from '../../model/memoize.ts';
import { roleOf, type Plan, type Target, type WantedAssignment } from '../../model/plan.ts';
import type { Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { findRendered, renderWork, type WorkContent, type Works } from '../../model/works.ts';
import { autoscale } from '../autoscale/autoscalers.ts';
import { overridesDigest, overridesFor } from '../overrides/overrides.ts';
import { agentPolicy, agentSync, toAssignment } from '../render/assignment.ts';
import { boundsOn, reportingBounds, withParts } from '../render/bounds.ts';
import { oldAgentFault, withConfigDigests, withoutConfigDigests } from '../render/config-digests.ts';
import { CountDivider } from '../render/counts.ts';
import { divideObjects, unknownShare, type Division, type DivisionCluster } from '../render/division.ts';
import { renderAsHeld } from '../render/held-whole.ts';
import { renderWorks } from '../render/render.ts';
import type { Share } from '../schedule/shares.ts';
import { unneededDependencies } from '../select/cluster-dependencies.ts';
import { tenantPolicy } from '../tenancy/rules.ts';
import type { PlanPass } from './inputs.ts';
import { earlierRuns, type Runs } from './reruns.ts';
import { storedShares } from './sent-shares.ts';

/** Ends the message of a fault that keeps a cluster from a revision. */
export const KEEPS_LAST_GOOD = '; the last good revision stays';

export interface TargetsInput {
  selection: Selection;
  /** By cluster: the bindings that the schedule calls for. */
  specs: ReadonlyMap<string, BindingSpec>;
  /** The snapshot that each of some clusters should move to. */
  bind: ReadonlyMap<string, string>;
  /** The clusters in `bind` whose progress deadline does not start again. */
  continuing: ReadonlySet<string> | undefined;
  /** The clusters whose assignment must not rewind them, since their Before hooks come first. */
  heldRewinds?: ReadonlySet<string> | undefined;
  /** By cluster: what it was last sent. */
  previous: ReadonlyMap<string, Works>;
  runs: Runs;
}

/** A cluster that is sent objects. */
interface Recipient extends DivisionCluster {
  spec: BindingSpec;
}

/** What all recipients of one plan share. */
interface Rendering extends TargetsInput {
  pass: PlanPass;
  policyWith: (revision: Revision) => AgentPolicy;
  division: Division;
  divider: CountDivider;
  autoscaling: Autoscaling | undefined;
  /** By all that sets one apart from another. Most clusters are sent the same. */
  assignments: Map<string, WantedAssignment>;
}

const NO_OBJECTS: ReadonlySet<string> = new Set();

/** Those in a binding come first: a new leader has read every binding afresh, and its Works may be behind. */
function recordedWorks({ stored, digester }: PlanPass): Omit<WorkSpec, 'sync'>[] {
  const inlineOn = (cluster: string): ReturnType<typeof sealedInline> =>
    sealedInline(digester, stored.bindings.get(cluster));
  return [
    ...stored.bindings.keys().flatMap((clusterName) => inlineOn(clusterName).map((each) => ({ ...each, clusterName }))),
    ...stored.works
      .map(({ spec }) => spec)
      .filter((spec) => !inlineOn(spec.clusterName).some((each) => overlaps(each, spec))),
  ];
}

/**
 * By cluster: the Works of the last plan or, for a new leader, those that an earlier one sealed. Works are written after
 * they are sent, so those may be partial or behind. They serve to keep shares and to spare hooks, and are never sent.
 */
export function previousWorks(pass: PlanPass): ReadonlyMap<string, Works> {
  const { last, revisions, digester } = pass;
  if (last) return new Map(last.targets.entries().map(([cluster, { works }]) => [cluster, works]));
  const found = recordedWorks(pass).map((spec) => ({
    spec,
    shard: revisions.shard({ bucket: spec.bucket, name: spec.shard }),
  }));
  const byCluster = new Map<string, Map<string, WorkContent>>();
  for (const { spec, shard } of revisions.unloaded.size > 0 ? [] : found) {
    if (!shard) continue;
    const differences = new Map(spec.differences?.map((difference) => [difference.key, difference]));
    const works = byCluster.get(spec.clusterName) ?? new Map<string, WorkContent>();
    byCluster.set(spec.clusterName, works.set(spec.bucket, renderWork(shard, differences, digester)));
  }
  return byCluster;
}

/**
 * Outside a rollout, a chosen cluster is sent the latest revision before its binding says so. When a new leader
 * replaces such a cluster, it binds it to the last leader's latest revision. The binding's older revision would look to
 * the agent as if it came from a restored hub.
 */
function unrecordedMoves(
  { placement, stored, last, freezes }: PlanPass,
  specs: TargetsInput['specs'],
): [string, string][] {
  const { inheritedSnapshot } = stored;
  if (last || placement.spec.rollout || placement.spec.paused || inheritedSnapshot === undefined) return [];
  // A move that has steps is stored before it is sent.
  if (placement.spec.dependsOn || stored.snapshots.some(({ spec }) => spec.steps)) return [];
  return [...specs].flatMap(([name, wanted]): [string, string][] => {
    const spec = stored.bindings.get(name)?.spec;
    const wasFollowing = spec && roleOf(spec) === 'Chosen' && !spec.boundAt;
    return wasFollowing && roleOf(wanted) === 'Replaced' && !freezes.on(name) ? [[name, inheritedSnapshot]] : [];
  });
}

function withdrawalTarget(
  { placement, last, revisions, nonce }: PlanPass,
  policy: AgentPolicy,
  spec: BindingSpec,
): Target {
  const cluster = spec.clusterName;
  const withdrawal = last?.targets.get(cluster)?.withdrawal ?? nonce;
  const works: Works = new Map();
  const assignment = toAssignment({ placement, policy, spec, snapshot: revisions.snapshots[0], works, withdrawal });
  return { cluster, role: 'Removing', withdrawal, spec, works, assignment, faults: [], overShare: NO_OBJECTS };
}

/** When the cluster's progress deadline began. Only a rollout has one. */
function boundAtOf({ pass, continuing }: Rendering, spec: BindingSpec, snapshotName: string): string | undefined {
  if (!pass.placement.spec.rollout) return undefined;
  const runsOn = snapshotName === spec.snapshotName || continuing?.has(spec.clusterName);
  return (runsOn && spec.boundAt) || timestamp(Math.ceil(pass.nowMs / 1000) * 1000);
}

/** The binding as its agent is told of it. */
function toldOf({ heldRewinds, pass }: Rendering, spec: BindingSpec): BindingSpec {
  const isHeld = heldRewinds?.has(spec.clusterName) || pass.freezes.on(spec.clusterName, spec.snapshotName);
  return isHeld ? { ...spec, rewindFrom: undefined } : spec;
}

/** The assignment that gives a cluster these Works of a revision. A frozen one keeps the `sync` that it had. */
function assignmentOf(rendering: Rendering, spec: BindingSpec, revision: Revision, works: Works): WantedAssignment {
  const { placement, identity } = rendering.pass.freezes.settingsOn(spec.clusterName);
  const policy = rendering.policyWith(revision);
  const [told, overrides] = [toldOf(rendering, spec), overridesDigest(overridesFor(revision.overrides, identity))];
  const input = { placement, policy, spec: told, snapshot: revision.snapshot, overrides, works };
  if (placement !== rendering.pass.placement)
    return toAssignment({ ...input, policy: { ...policy, sync: agentSync(placement) } });
  const digests = Array.from(works.values(), ({ digest }) => digest);
  const id = JSON.stringify([revision.snapshot.metadata.name, overrides, told.removal, told.rewindFrom, digests]);
  const assignment = rendering.assignments.get(id) ?? toAssignment(input);
  rendering.assignments.set(id, assignment);
  return assignment;
}

/** One cluster's Works and assignment at one revision. Throws a SkeinError when the cluster cannot have it. */
function renderRevision(
  rendering: Rendering,
  recipient: Recipient,
  revision: Revision,
): Omit<Target, 'cluster' | 'role' | 'overShare'> {
  const { pass, selection, runs, division, divider } = rendering;
  const { placement, placementHealth, hooks, dependencies, digester } = pass;
  const { spec, cluster, previous } = recipient;
  const { name } = cluster;
  const unknown = unknownShare(division, recipient, revision);
  if (unknown) {
    const cause = 'its replica count is not on record: apply it on the hub, under replicas.mode Divide';
    throw new SkeinError('DivisionRefused', `${describeObject(unknown)} cannot be divided, since ${cause}`);
  }
  const heldBack = earlierRuns(spec, revision, selection, runs, placementHealth);
  const finishedElsewhere =
    spec.finishedElsewhere?.filter((job) => selection.manifests.has(job) && !runs.renewed.includes(job)) ?? [];
  const unneeded = unneededDependencies(
    { shards: revision.shards, clusterDependencies: revision.snapshot.spec.clusterDependencies },
    overridesFor(revision.overrides, cluster),
    dependencies,
    (key) => findRendered(previous, key) !== undefined,
  );
  const counts = divider.countsFor(name, revision, previous);
  const { bounds, unsent } = boundsOn(rendering.autoscaling, name, revision.shards);
  const input = {
    revision,
    cluster,
    namespaced: Boolean(placement.metadata.namespace),
    shareOf: (key: string): Share | undefined => division.shares.get(key)?.byCluster.get(name),
    counts,
    bounds,
    leftOut: [...finishedElsewhere, ...unsent, ...unneeded],
    heldBack,
    previous: withoutConfigDigests(previous),
    hooks,
    digester,
  };
  const { works: plain, faults } = placementHealth.isAhead(name)
    ? renderAsHeld(input, (key) => placementHealth.report(name, key)?.digest)
    : renderWorks(input);
  const restarts = restartsForConfig(pass.freezes.settingsOn(name).placement);
  const works = restarts ? withConfigDigests(plain, previous, digester) : plain;
  const snapshotName = revision.snapshot.metadata.name;
  const next = {
    ...spec,
    snapshotName,
    boundAt: boundAtOf(rendering, spec, snapshotName),
    earlierRuns: heldBack.length > 0 ? heldBack : undefined,
    finishedElsewhere: finishedElsewhere.length > 0 ? finishedElsewhere : undefined,
  };
  const assignment = assignmentOf(rendering, next, revision, works);
  const countsUnaccepted = counts.size > 0 && !placementHealth.hasAccepted(name, assignment.digest);
  return { spec: next, revision, works, assignment, faults, countsUnaccepted };
}

/** Tries the revision that the cluster should move to, then the one that it is bound to. Failing both, it keeps what it has. */
function recipientTarget(rendering: Rendering, recipient: Recipient): Target {
  const { pass, bind, division } = rendering;
  const { spec, previous } = recipient;
  const cluster = spec.clusterName;
  const faults: Fault[] = [...division.faults];
  const overShare = [...division.shares].flatMap(([key, shares]) => (shares.overShare.has(cluster) ? [key] : []));
  const base = { cluster, role: roleOf(spec), overShare: overShare.length > 0 ? new Set(overShare) : NO_OBJECTS };
  const oldAgent =
    restartsForConfig(pass.placement) && oldAgentFault(pass.members.get(cluster), pass.clusters.get(cluster));
  if (oldAgent) faults.push(oldAgent);
  const next = oldAgent && spec.snapshotName !== undefined ? undefined : bind.get(cluster);
  for (const snapshotName of new Set([next, spec.snapshotName].filter((name) => name !== undefined))) {
    const revision = pass.revisions.get(snapshotName);
    if (!revision) {
      const message = `the hub cannot read the revision ${snapshotName}, so the cluster keeps what it has; publish a new revision`;
      faults.push({ reason: 'ApplyFailed', message });
      continue;
    }
    try {
      const rendered = renderRevision(rendering, recipient, revision);
      return { ...base, ...rendered, faults: [...faults, ...rendered.faults] };
    } catch (error) {
      if (!(error instanceof SkeinError) || error.code === 'InvalidInput') throw error;
      faults.push({ reason: error.code, message: error.message + KEEPS_LAST_GOOD });
    }
  }
  const revision = pass.last?.targets.get(cluster)?.revision;
  const assignment = revision && assignmentOf(rendering, spec, revision, previous);
  return { ...base, spec, revision, works: previous, assignment, faults };
}

/** What each cluster is sent. */
export function buildTargets(pass: PlanPass, input: TargetsInput): Pick<Plan, 'targets' | 'autoscaling'> {
  const { placement, kinds, revisions, placementHealth } = pass;
  const { selection, specs, runs } = input;
  const policy = agentPolicy(placement, selection.types.keys(), kinds);
  const bind = new Map([...unrecordedMoves(pass, specs), ...input.bind]);
  const { withdrawn = [], kept = [] } = Object.groupBy(specs.values(), ({ removal }) =>
    removal ? 'withdrawn' : 'kept',
  );
  const recipients = kept.map((spec): Recipient => {
    const name = spec.clusterName;
    return {
      spec,
      cluster: pass.identityOf(name),
      chosen: roleOf(spec) === 'Chosen',
      keepsShares: roleOf(spec) === 'Replaced' && pass.freezes.on(name) !== undefined,
      revision: revisions.get(bind.get(name) ?? spec.snapshotName),
      previous: input.previous.get(name) ?? new Map(),
      sentShare: storedShares(pass, name),
      isDone: (key) => placementHealth.isDone(name, key),
      awaitsRerun: (key) => runs.renewed.includes(key) || spec.earlierRuns?.includes(key) === true,
    };
  });
  const plain = divideObjects(placement, selection, recipients, (key) => revisions.lastCount(key), pass.capacity);
  const autoscaling = autoscale({ ...pass, selection, recipients, division: plain });
  const division = withParts(plain, autoscaling);
  const policyWith = memoize(({ shards }: Revision): AgentPolicy => ({
    ...reportingBounds(policy, autoscaling),
    ...tenantPolicy(pass, shards),
  }));
  const rendering = {
    ...input,
    pass,
    policyWith,
    bind,
    division,
    autoscaling,
    divider: new CountDivider(division, kinds, autoscaling),
    assignments: new Map(),
  };
  const targets = [
    ...withdrawn.map((spec) => withdrawalTarget(pass, policy, spec)),
    ...recipients.map((recipient) => recipientTarget(rendering, recipient)),
  ];
  return { targets: new Map(targets.map((target) => [target.cluster, target])), autoscaling };
}
