// What a placement and its objects say of pins, of a rollback, and of a revision that may yet be rolled back.
import { describeObject, groupKindOfKey, listSome, runsOnce, type PlacementStatus, type Rollback } from '@skein/common';
import type { MemberView } from '@skein/interpreter';
import { restartsForConfig } from '../../model/config-restarts.ts';
import type { Pins } from '../../model/pins.ts';
import type { Plan } from '../../model/plan.ts';
import { dataSourcesOf } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { keyBits } from '../../model/shard.ts';
import { findRendered, originsOf } from '../../model/works.ts';
import { describeWorst, needsAttention, type Problem } from '../health/problem.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';

const PINS_LISTED = 100;
/** These pass by themselves. Any other delay of a rollback, such as a freeze, is named. */
const UNDER_WAY = ['Pending', 'Progressing', 'Leftover'];

export function pinnedStatus({ pins }: Plan): PlacementStatus['pinned'] {
  if (!pins) return undefined;
  const keys = [...new Set([...pins.objects.keys(), ...pins.dataSources.keys(), ...pins.hooks])];
  return {
    count: keys.length,
    objects: keys.slice(0, PINS_LISTED),
    overrides: pins.overrides || undefined,
    helmRelease: pins.release?.name,
  };
}

function describePins({ pins }: Plan): string {
  const keys = [...(pins?.objects.keys() ?? []), ...(pins?.dataSources.keys() ?? []), ...(pins?.hooks ?? [])].filter(
    (key) => !pins?.release?.keys.has(key),
  );
  const release = pins?.release ? [`the Helm release ${pins.release.name}`] : [];
  return listSome([...release, ...keys.map(describeObject), ...(pins?.overrides ? ['spec.overrides'] : [])], 3);
}

function whatFailed({ revision, stage, message }: Rollback): string {
  return `revision ${revision} failed in stage ${stage} and was rolled back: ${message.replace(/\.$/, '')}`;
}

/**
 * A placement is not Ready while a rollback holds back anything of the hub's. `others` are its other problems. Those of
 * a later revision go first, so that a fix can be followed to its end.
 */
export function rolledBackProblem(plan: Plan, others: readonly (Problem | undefined)[]): Problem | undefined {
  const { rollback, pinnedOver, undoneTo, revision } = plan.latest?.spec ?? {};
  // A frozen cluster still reports the failure that the rollback is about, which would hide why it has not gone back.
  const frozen = others.filter((each) => each?.reason === 'Frozen');
  const worst = describeWorst(frozen.length > 0 ? frozen : others);
  if (!rollback || pinnedOver === undefined || plan.settling || (worst && undoneTo === undefined)) return undefined;
  const content = `the content of revision ${rollback.to}`;
  let now = `Clusters run revision ${revision}${undoneTo === undefined ? '' : `, with ${content}`}`;
  if (worst && needsAttention(worst.reason)) now = `Not every cluster is available with ${content}: ${worst.message}`;
  else if (worst)
    now = `Clusters are returning to ${content}${UNDER_WAY.includes(worst.reason) ? '' : `: ${worst.message}`}`;
  const next = 'Publish a fix, or try the same again with "kubectl skein rollout unpin"';
  return { reason: 'RolledBack', message: `${whatFailed(rollback)}. ${now}. Pinned: ${describePins(plan)}. ${next}` };
}

/** The object's key and, for a workload that restarts for its config, the keys of that and its sources: a change to any is its own. */
function withConfigKeys({ placement, targets }: Plan, key: string): string[] {
  if (!restartsForConfig(placement)) return [key];
  const bits = keyBits(key);
  const config = targets.values().flatMap(({ works }) => findRendered(works, key, bits)?.config ?? []);
  return [key, ...new Set(config.flatMap(originsOf).map((each) => each.key))];
}

/** Tools give up on a Deployment only for the reason `ProgressDeadlineExceeded`, so a rolled back object has that one. */
export function rolledBackFailure(plan: Plan, key: string): MemberView['failure'] {
  const { latest, pins, selection, steps } = plan;
  const rollback = latest?.spec.rollback;
  // Helm's next revision may leave this object as it is, and must not fail for the last one's sake.
  if (!rollback || !pins || steps?.hold) return undefined;
  const holdsBack = (each: string, pinned: Pins['objects'], held: Selection['manifests']): boolean =>
    pinned.has(each) && (pins.release?.keys.has(each) === true || pinned.get(each) === held.get(each)?.digest);
  const isPinned = (each: string): boolean =>
    holdsBack(each, pins.objects, selection.manifests) || holdsBack(each, pins.dataSources, selection.dataSources);
  return withConfigKeys(plan, key).some(isPinned)
    ? { reason: 'ProgressDeadlineExceeded', message: whatFailed(rollback) }
    : undefined;
}

/** Why an object that is healthy everywhere is not rolled out yet: a rollback may still take its change back. */
export function whyOnTrial(plan: Plan, key: string): string | undefined {
  const { trial, held, selection, latest } = plan;
  const stable = trial && held.revisions.get(trial.stableSnapshotName);
  if (!stable || runsOnce(groupKindOfKey(key))) return undefined;
  const isStable = (each: string): boolean =>
    manifestsOf(stable.shards).get(each)?.digest === selection.manifests.get(each)?.digest &&
    dataSourcesOf(stable).get(each)?.digest === selection.dataSources.get(each)?.digest;
  if (withConfigKeys(plan, key).every(isStable)) return undefined;
  return `Revision ${latest?.spec.revision} has yet to pass every stage, and may be rolled back`;
}
