import { nameKey } from '@skein/kube';
import type { Caches } from '../../model/caches.ts';
import { roleOf, sentSnapshot, type Plan } from '../../model/plan.ts';
import type { Draft } from '../../model/selection.ts';
import { MAX_RETRY_MS } from '../../model/timing.ts';
import { Capacity } from '../capacity/capacity.ts';
import { concludeCapacity } from '../capacity/conclude.ts';
import { Freezes } from '../freeze/freezes.ts';
import { hasShare, PlacementHealth } from '../health/placement-health.ts';
import { Hooks } from '../hooks/hooks.ts';
import { updateReferences } from '../prune/update-references.ts';
import { advance } from '../rollout/advance.ts';
import { isIdle } from '../rollout/idle.ts';
import { StageEvidence } from '../rollout/stage-evidence.ts';
import { formerSourcesFault } from '../select/data-sources.ts';
import { DependencyReader } from '../select/dependency-reader.ts';
import { revise, type Revised } from '../snapshot/revise.ts';
import { Revisions } from '../snapshot/revisions.ts';
import { Dependents } from '../steps/depends-on.ts';
import { draftSteps } from '../steps/draft-steps.ts';
import { startSequence } from '../steps/sequence.ts';
import { limitFault } from '../tenancy/limits.ts';
import { sparedLimitFaults, sparesLimits } from '../tenancy/rules.ts';
import { latestPins } from '../undo/pins.ts';
import { judge } from '../undo/rollback.ts';
import { applyUndo } from '../undo/undo.ts';
import { chooseClusters } from './choose-clusters.ts';
import { cachesForDraft, cachesForPlan, updateDraft } from './draft.ts';
import type { Needs, PlanInputs, PlanPass, PlanResult } from './inputs.ts';
import { trackRuns } from './reruns.ts';
import { buildTargets, previousWorks } from './targets.ts';

function startPass(inputs: PlanInputs): PlanPass {
  const { placement, stored, last, members, objects, hasRollout } = inputs;
  const key = nameKey(placement.metadata);
  const hooks = new Hooks(inputs.kinds, inputs.answers);
  const revisions = new Revisions({
    snapshots: stored.snapshots,
    held: last?.held,
    loaded: inputs.shards,
    sparesLimits: sparesLimits(inputs),
  });
  const freezes = new Freezes({ ...inputs, key, revisions });
  const pass: Omit<PlanPass, 'capacity'> = {
    ...inputs,
    key,
    hooks,
    dependencies: new DependencyReader(hooks, Boolean(placement.metadata.namespace), inputs.memo),
    dependents: new Dependents(inputs),
    revisions,
    freezes,
    placementHealth: new PlacementHealth({ key, plan: last, members, bindings: stored.bindings, objects, hasRollout }),
    identityOf: (name) => freezes.settingsOn(name).identity,
  };
  return { ...pass, capacity: new Capacity(pass) };
}

function needsOf({ revisions, hooks }: PlanPass, caches?: Caches): Needs | undefined {
  if (revisions.unloaded.size + hooks.missing.size === 0 && !caches) return undefined;
  return { shards: [...revisions.unloaded.values()], hooks: [...hooks.missing.values()], caches };
}

/** The stages after selection. The result is `undefined`, or must be discarded, if they note a need. */
function decide(pass: PlanPass, draft: Draft): Plan | undefined {
  const { key, placement, stored, last, revisions, placementHealth, nowMs } = pass;
  const { selection } = draft;
  const deleting = placement.metadata.deletionTimestamp !== undefined;

  // Snapshot.
  revisions.useDraft([...draft.shards, ...draft.dataShards]);
  const sent = [...(last?.targets.values() ?? [])].map(({ works }) => works);
  const drafted = pass.others && draftSteps(pass, draft);
  const ofHub = drafted ? drafted.draft : draft;
  const next = ofHub && applyUndo(pass, ofHub, drafted?.hold !== undefined);
  const due =
    deleting || !next
      ? {}
      : revise({ ...stored, placement, draft: next, revisions, sent, newTimeline: pass.nonce, nowMs });
  // No limit stands in the way of a rollback, whose content is stored and in use already.
  const limits = next?.content.undoneTo && next.content.rollback ? undefined : pass.tenancy?.limits;
  const overLimit = due.snapshot && limits && limitFault(limits, due.snapshot, revisions.snapshots[0]);
  const isOfHub = due.snapshot && due.snapshot.spec.undoneTo === undefined;
  const refusal = overLimit ?? (isOfHub ? formerSourcesFault(selection) : undefined);
  // A refused revision stays due, so nothing that it would take over is removed meanwhile.
  const { snapshot, settlesAtMs }: Revised = refusal ? { settlesAtMs: nowMs + MAX_RETRY_MS } : due;
  if (snapshot) revisions.snapshots.unshift(snapshot);
  const [latest] = revisions.snapshots;
  const pins = latestPins(revisions);

  // Schedule.
  const { schedule, bound, wanted, keptFor, wakeAtMs: failoverAtMs } = chooseClusters(pass, selection);
  // Rendering costs the most, so the revisions that it is sure to read are asked for before it.
  for (const name of [
    latest?.metadata.name,
    ...wanted.values().flatMap((spec) => (spec.removal ? [] : [spec.snapshotName, sentSnapshot(spec)])),
  ])
    revisions.get(name);
  const previous = previousWorks(pass);
  if (needsOf(pass) || pass.capacity.waits) return undefined;

  // Roll out.
  const chosen = [...wanted.values()].filter((spec) => roleOf(spec) === 'Chosen');
  const { bind, continuing, conclude } = advance({
    placement,
    snapshots: deleting ? [] : revisions.snapshots,
    settling: !due.snapshot && due.settlesAtMs !== undefined,
    bindings: chosen,
    bound,
    cluster: (name) => pass.clusters.get(name),
    placementHealth,
    freezeOn: (name) => pass.freezes.on(name, latest?.metadata.name),
    members: pass.members,
    isIdle: (name) => isIdle(last?.targets.get(name), pass.kinds),
    missingEvidence: (question) =>
      new StageEvidence({ ...pass, selection, bindings: chosen, plan: last }).missing(question),
    last,
    nowMs,
  });

  // Render what each cluster may have by now, and add its hooks.
  const sequence = startSequence({ ...pass, selection, drafted, pins }, wanted);
  const moves = { specs: wanted, bind: pass.freezes.allowed(wanted, bind), continuing };
  const runs = trackRuns({ placement, selection, before: last, stored: stored.runs, placementHealth });
  const { targets: rendered, autoscaling } = buildTargets(pass, {
    ...(sequence?.holdBack(moves) ?? moves),
    selection,
    previous,
    runs,
  });
  const stepped = sequence?.conclude(rendered);
  const { targets, entries: frozen, wakeAtMs: windowAtMs } = pass.freezes.conclude(stepped?.targets ?? rendered);
  const rollout = conclude?.((name, object) => hasShare(targets.get(name), object));
  const trial = judge(pass, rollout, targets);

  // Note what pruning will need to know.
  const revised = snapshot !== undefined;
  const { discovery } = pass.objects;
  const references = updateReferences({ ...pass, targets, plan: last, stored: stored.references, revised, discovery });
  const inUse = [...targets.values()].flatMap(({ spec }) => [spec.snapshotName, sentSnapshot(spec)]);
  inUse.push(revisions.get(revisions.undoneSnapshot()?.metadata.name)?.snapshot.metadata.name);
  return {
    key,
    placement,
    selection,
    latest,
    revised,
    held: revisions.retain(new Set([latest?.metadata.name, rollout?.status.stableSnapshotName, ...inUse])),
    pins,
    trial,
    settling: settlesAtMs !== undefined || drafted?.hold !== undefined,
    refusals: [...(refusal ? [refusal] : []), ...sparedLimitFaults(pass, selection)],
    schedule,
    capacity: concludeCapacity(pass.capacity, selection, targets),
    rollout,
    targets,
    steps: stepped?.steps,
    autoscaling,
    keptFor,
    leavingSinceMs: pass.dependents.leavingSinceMs,
    runs: runs.known,
    references,
    frozen,
    changedAtMs: revised ? (draft.unrevised?.firstAtMs ?? nowMs) : last?.changedAtMs,
    wakeAtMs: Math.min(
      settlesAtMs ?? Infinity,
      failoverAtMs,
      pass.capacity.wakeAtMs,
      autoscaling?.wakeAtMs ?? Infinity,
      windowAtMs,
      pass.dependents.wakeAtMs,
      rollout?.wakeAtMs ?? Infinity,
      stepped?.wakeAtMs ?? Infinity,
      trial?.wakeAtMs ?? Infinity,
    ),
  };
}

/**
 * Decides one placement: its objects, its revision, its clusters, the rollout's step and what each cluster is sent. It
 * reads no clock, calls nothing and stores nothing. When it lacks something that takes I/O, it returns `needs`.
 */
export function plan(inputs: PlanInputs): PlanResult {
  const pass = startPass(inputs);
  const { draft, typesRead } = updateDraft(pass);
  const result = { draft, typesRead, answersUsed: pass.hooks.asked };
  if (!draft) return { ...result, needs: needsOf(pass) };
  const caches = inputs.caughtUp ? undefined : cachesForDraft(pass, draft);
  const decided = caches ? undefined : decide(pass, draft);
  const { capacity } = pass;
  if (capacity.waits && !needsOf(pass))
    return { ...result, awaited: { questions: capacity.questions, untilMs: capacity.wakeAtMs } };
  const needs = needsOf(pass, decided && !inputs.caughtUp ? cachesForPlan(pass, decided) : caches);
  if (needs || !decided) return { ...result, needs };
  return { ...result, plan: decided, draft: decided.settling ? draft : { ...draft, unrevised: undefined } };
}
