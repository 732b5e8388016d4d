import type { Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { hasShare, MemberFacts } from '../../decide/health/member-facts.ts';
import { runEntries, trackRuns } from '../../decide/plan/reruns.ts';
import { buildTargets } from '../../decide/plan/targets.ts';
import { updateReferences } from '../../decide/prune/update-references.ts';
import { advance } from '../../decide/rollout/advance.ts';
import { StageEvidence } from '../../decide/rollout/stage-evidence.ts';
import { wantedBindings } from '../../decide/schedule/bind.ts';
import { candidatesFor } from '../../decide/schedule/candidates.ts';
import { schedule } from '../../decide/schedule/schedule.ts';
import { roleOf, type Plan } from '../../model/plan.ts';
import type { Schedule } from '../../model/schedule.ts';
import type { Selection } from '../../model/selection.ts';
import type { Context } from '../../state/context.ts';
import { readBindings, storeBindings } from './bindings.ts';
import { storeHalt } from './halt-record.ts';
import { revise } from './revise.ts';
import type { PlacementState } from './state.ts';

const NOWHERE: Schedule = { chosen: [], rejected: new Map(), shortBy: 0 };

/** Takes a selection through snapshot, schedule, rollout and generation, and stores what must be stored. */
export async function makePlan(
  context: Context,
  state: PlacementState,
  placement: Placement,
  selection: Selection,
): Promise<{ plan: Plan; wakeAtMs: number }> {
  const { stores, fleet } = context;
  const { history, plan: before } = state;
  const key = nameKey(placement.metadata);
  const deleting = placement.metadata.deletionTimestamp !== undefined;
  const { changedAtMs = before?.changedAtMs, settlesAtMs } = deleting ? {} : await revise(state, placement);

  const read = stores.bindingsOf(key);
  const bound = await readBindings(context, placement, before);
  const nowMs = Date.now();
  const facts = new MemberFacts(context, key, before);
  const cluster = (name: string): ReturnType<typeof stores.clusters.get> => stores.clusters.get({ name });
  const { candidates, wakeAtMs: failoverAtMs } = candidatesFor({
    placement,
    selection,
    clusters: stores.clusters.all(),
    bound,
    fleet,
    nowMs,
  });
  const scheduled = deleting ? NOWHERE : schedule(placement, candidates);
  const specs = wantedBindings({
    placement,
    schedule: scheduled,
    bound,
    cluster,
    isLive: (name) => facts.isLive(name),
    health: (name) => facts.healthAsSuccessor(name),
    isReleased: (name) => facts.isReleased(name),
    finishedJobs: (name) => facts.finishedJobs(name, selection.manifests.keys()),
    mayHoldShares: (name) => {
      const target = before?.targets.get(name);
      if (selection.divided.size === 0) return false;
      if (target?.role !== 'Replaced') return true;
      // Without an assignment its share is not on record.
      return target.assignment
        ? target.overShare.size > 0
        : scheduled.chosen.some((other) => facts.health(other) !== 'Available');
    },
  });

  const snapshots = history.snapshots();
  const bindings = [...specs.values()].filter((spec) => roleOf(spec) === 'Chosen');
  const { bind, continuing, conclude } = await advance({
    placement,
    snapshots: deleting ? [] : snapshots,
    bindings,
    bound,
    cluster,
    facts,
    missingEvidence: (question) =>
      new StageEvidence(context, state, { placement, selection, bindings }).missing(question),
    last: before,
    nowMs,
  });
  const runs = trackRuns({ placement, selection, before, stored: stores.intents.read('runs', key), facts });
  const targets = await buildTargets(context, state, { placement, selection, specs, bind, runs, facts });
  for (const name of continuing ?? []) {
    const target = targets.get(name);
    if (target) target.spec = { ...target.spec, boundAt: specs.get(name)?.boundAt ?? target.spec.boundAt };
  }
  const rollout = conclude?.((name, object) => hasShare(targets.get(name), object));

  const [latest] = snapshots;
  await history.revision(latest?.metadata.name);
  history.retain(
    new Set([
      latest?.metadata.name,
      rollout?.status.stableSnapshotName,
      ...targets.values().map(({ spec }) => spec.snapshotName),
    ]),
  );
  if (!deleting) await history.repair();
  if (!deleting) await storeHalt(stores, placement, rollout?.halt);
  const references = await updateReferences(context, state, { key, targets, facts });
  await storeBindings(context, key, targets, read);
  // After the bindings, which say that a cluster is to drop an earlier run. From here on that run is forgotten.
  await stores.intents.write('runs', key, runEntries(placement, runs.known));
  await stores.intents.write('references', key, references.entries);

  const plan = {
    key,
    placement,
    selection,
    latest,
    settling: settlesAtMs !== undefined,
    schedule: scheduled,
    rollout,
    targets,
    runs: runs.known,
    references,
    changedAtMs,
  };
  return { plan, wakeAtMs: Math.min(settlesAtMs ?? Infinity, failoverAtMs, rollout?.wakeAtMs ?? Infinity) };
}
