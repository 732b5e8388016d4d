// What a region tells its parent of one object: the worst of its leaves, in a size that does not depend on their number.
import {
  describePlacement,
  listSome,
  MANIFEST_STATES,
  Receipt_Outcome,
  truncate,
  type Health,
  type ManifestState,
  type Placement,
  type Reason,
} from '@skein/common';
import type { HealthResult, MemberView } from '@skein/interpreter';
import { nameKey, type KubeObject } from '@skein/kube';
import type { Member, Members } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan, PublishedPlans } from '../../model/plan.ts';
import { isWritten, type Leaves, type Report } from '../../model/report.ts';
import { healthOf } from '../health/object-health.ts';
import { isStalling, worstOf } from '../health/problem.ts';
import { manifestHealth } from '../health/summary.ts';
import { selects } from '../select/scope.ts';
import { schedulingProblem } from '../status/placement-status.ts';
import { whyOnTrial } from '../status/rolled-back.ts';
import { copiesOf, memberViews, type Copy } from '../status/views.ts';

const LEAVES_NAMED = 3;
const WORST_FIRST: readonly Health[] = ['Unhealthy', 'Unknown', 'Progressing', 'Healthy'];

export interface RegionInput {
  /** This hub's name as a member of its parent. */
  region: string;
  key: string;
  /** The placements that could select the object. */
  reaching: readonly Placement[];
  plans: PublishedPlans;
  members: Members;
  objects: ObjectSource;
}

export interface LeafSummary extends Pick<NonNullable<Report['details']>, 'pods' | 'drift'> {
  state: ManifestState;
  message: string;
  leaves: Leaves;
}

interface Leaf {
  cluster: string;
  state: ManifestState;
  reason: Reason | undefined;
  health: Health;
  message: string;
  healthResult?: HealthResult | undefined;
  details?: Report['details'];
}

/** `eu/a, eu/b, eu/c and 7 more: CAUSE`. */
export function onLeaves(region: string, clusters: readonly string[], cause: string): string {
  const names = clusters.map((cluster) => `${region}/${cluster}`);
  return truncate(`${listSome(names, LEAVES_NAMED)}: ${cause}`, 1024);
}

/** Set for a leaf that is ahead of a restored region, and so takes nothing from it. */
export function whyAhead(member: Member, plan: Plan): string | undefined {
  if (member.placements.get(plan.key)?.receipt?.outcome !== Receipt_Outcome.AHEAD) return undefined;
  return `it holds a revision that the region's hub has no record of, and keeps it; see the region's ${describePlacement(plan.key)}, or run "kubectl skein rewind" there`;
}

function whyLacking({ plan, target, member }: Copy): string {
  const ahead = whyAhead(member, plan);
  if (ahead) return ahead;
  if (target.deferred) return target.deferred.message;
  const placement = `the region's ${describePlacement(plan.key)}`;
  if (plan.placement.spec.paused) return `${placement} is paused`;
  const waitsForTurn = plan.rollout && target.spec.snapshotName !== plan.latest?.metadata.name;
  return waitsForTurn ? `waiting for its turn in the rollout of ${placement}` : 'waiting for its agent to apply it';
}

function leafOf(key: string, { clusterName: cluster, current, reachable, failure }: MemberView, copy: Copy): Leaf {
  if (!reachable) {
    const state = current ? 'Applied' : 'Pending';
    return { cluster, state, reason: 'ClusterUnreachable', health: 'Unknown', message: copy.member.silence() };
  }
  const last = copy.report?.digest === copy.rendered?.digest ? copy.report : undefined;
  // Success or failure with earlier content says nothing of the present one.
  const report = current || (last && !isWritten(last) && !isStalling(last.state)) ? last : undefined;
  const { state, reason, health, message } = manifestHealth(key, report);
  const known = { cluster, healthResult: healthOf(report), details: report?.details };
  const refused = MANIFEST_STATES.find((each) => each === failure?.reason && !current);
  if (failure && refused) return { cluster, state: refused, reason: refused, health, message: failure.message };
  if (failure) return { ...known, state, reason: 'Unhealthy', health: 'Unhealthy', message: failure.message };
  const cause = message ?? (current ? 'waiting for it to become healthy' : whyLacking(copy));
  return { ...known, state, reason, health, message: cause };
}

function summarize(region: string, leaves: readonly Leaf[], duplicated: boolean): LeafSummary {
  const { written = [], lacking = [] } = Object.groupBy(leaves, (leaf) => (isWritten(leaf) ? 'written' : 'lacking'));
  const resting = leaves.every(({ healthResult }) => healthResult?.resting)
    ? (leaves[0]?.healthResult?.resting ?? 'no cluster of the region gets it')
    : undefined;
  const healths = new Set(leaves.map((leaf) => (resting ? leaf.healthResult?.health : leaf.health)));
  const health = WORST_FIRST.find((each) => healths.has(each)) ?? 'Healthy';
  const failed = leaves.filter((leaf) => leaf.health === 'Unhealthy');
  const retried = failed.length > 0 && failed.every(({ healthResult }) => healthResult?.retried);
  // A leaf that has failed with the object is the cause, and not those that its failure holds back.
  const worst = worstOf([...written, ...lacking]);
  const summary = { reason: worst?.reason, health, resting, retried, duplicated };
  if (!worst?.reason) return { state: 'Applied', message: '', leaves: summary };
  const { cluster, reason, message, details } = worst;
  const alike = leaves.flatMap((leaf) => (leaf.reason === reason && leaf.message === message ? leaf.cluster : []));
  return {
    state: isWritten(worst) && lacking.length > 0 ? 'Pending' : worst.state,
    message: onLeaves(region, [cluster, ...alike.filter((other) => other !== cluster)], message),
    leaves: summary,
    pods: details?.pods?.map((pod) => ({ ...pod, name: `${pod.name}.${cluster}` })),
    drift: details?.drift,
  };
}

function heldUp(message: string): LeafSummary {
  const leaves = { reason: 'Pending', health: 'Unknown', retried: false, duplicated: false } as const;
  return { state: 'Pending', message: truncate(message, 1024), leaves };
}

/** Whether a placement's next plan may send the object to other clusters than its last. */
function mayChange({ key, plans }: RegionInput, placement: Placement, object: KubeObject | undefined): boolean {
  const placementKey = nameKey(placement.metadata);
  const plan = plans.get(placementKey);
  if (!plan) return !object || !plans.failure(placementKey) || selects(placement, object, new Set());
  const { selection, runs } = plan;
  // The leaves' reports may be of an earlier run of this Job or Pod.
  if (selection.objects.has(key))
    return plans.isOutdated(placementKey) || (runs.has(key) && runs.get(key) !== object?.metadata.uid);
  return plans.isStale(placementKey) && object !== undefined && selects(placement, object, selection.wholeNamespaces);
}

/** `undefined` while a plan, or a leaf's first report to this leader, is still to come. */
export function summarizeLeaves(input: RegionInput): LeafSummary | undefined {
  const { region, key, plans, members, objects } = input;
  const object = objects.find(key);
  const placements = input.reaching.filter(({ metadata, spec }) => !metadata.deletionTimestamp && !spec.sync?.dryRun);
  const awaited = placements.flatMap((each) => (mayChange(input, each, object) ? nameKey(each.metadata) : []));
  const failing = awaited.find((each) => plans.failure(each));
  if (failing) return heldUp(`the region's ${describePlacement(failing)} has no plan: ${plans.failure(failing)}`);
  if (awaited.length > 0) return undefined;

  const selecting = placements
    .flatMap(({ metadata }) => plans.get(nameKey(metadata)) ?? [])
    .filter(({ selection }) => selection.objects.has(key));
  if (!object || selecting.length === 0)
    return heldUp('no Placement of the region selects it, so it is on no cluster; add one there');
  const copies = copiesOf(key, selecting, members).filter(({ target }) => target.role === 'Chosen');
  const isUnheard = ({ member, report }: Copy): boolean =>
    member.liveness === 'Unheard' || (member.justHeard && isWritten(report) && !healthOf(report));
  if (copies.some(isUnheard)) return undefined;

  const liveDigest = ({ selection }: Plan): string | undefined => {
    const live = objects.find(key, selection.objects.get(key)?.source.apiVersion);
    return live?.metadata.resourceVersion === object.metadata.resourceVersion
      ? live && objects.manifest(live)?.digest
      : undefined;
  };
  const byCluster = Map.groupBy(copies, ({ member }) => member.name);
  const leaves = memberViews(key, copies, liveDigest, ({ report }) => healthOf(report)).flatMap((view) => {
    const own = byCluster.get(view.clusterName) ?? [];
    const copy = own.find(({ report }) => isWritten(report)) ?? own[0];
    return copy ? leafOf(key, view, copy) : [];
  });
  const { divided, autoscalers } = (selecting.length === 1 && selecting[0]?.selection) || {};
  // An autoscaler that another Placement sends has the region's whole bounds on each leaf.
  const isDivided = divided?.has(key) && (autoscalers?.has(key) || !copies.some(({ report }) => report?.autoscaled));
  const duplicated = (leaves.length > 1 && !isDivided) || copies.some(({ report }) => report?.leaves?.duplicated);
  const summary = summarize(region, leaves, duplicated);
  if (summary.leaves.reason) return summary;

  for (const plan of selecting) {
    const cause = schedulingProblem(plan.schedule)?.message ?? whyOnTrial(plan, key);
    if (cause) return heldUp(`the region's ${describePlacement(plan.key)}: ${cause}`);
  }
  return summary;
}
