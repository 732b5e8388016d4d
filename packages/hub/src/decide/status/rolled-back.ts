// What a placement and its objects say of pins, of a rollback, and of a revision that may yet be rolled back.
import {
  describeObject,
  groupKindOfKey,
  listSome,
  runsOnce,
  type Override,
  type PlacementStatus,
  type Rollback,
} from '@skein/common';
import type { MemberView } from '@skein/interpreter';
import { canonicalJson, jsonEqual, parseJson, type KubeObject } from '@skein/kube';
import { restartsForConfig } from '../../model/config-restarts.ts';
import type { Pins } from '../../model/pins.ts';
import type { Plan } from '../../model/plan.ts';
import { dataSourcesOf } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { keyBits } from '../../model/shard.ts';
import { findRendered, originsOf } from '../../model/works.ts';
import { describeWorst, needsAttention, type Problem } from '../health/problem.ts';
import { appliesTo } from '../overrides/overrides.ts';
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

/** Whether two lists of overrides, as JSON, differ in what they do to one of these objects. A Job keeps its own outcome. */
function overridesDiffer(
  { selection }: Plan,
  keys: string[],
  ...lists: [string | undefined, string | undefined]
): boolean {
  if (lists[0] === lists[1]) return false;
  const parsed = lists.map((json) => parseJson<Override[]>(json ?? '[]'));
  return keys.some((key) => {
    const json = runsOnce(groupKindOfKey(key)) ? undefined : selection.manifests.get(key)?.json;
    if (json === undefined) return false;
    const object = parseJson<KubeObject>(json);
    const [one, other] = parsed.map((list) => list.filter((each) => appliesTo(each, object)));
    return !jsonEqual(one, other);
  });
}

/** Tools give up on a Deployment only for the reason `ProgressDeadlineExceeded`, so a rolled back object has that one. */
export function rolledBackFailure(plan: Plan, key: string): MemberView['failure'] {
  const { placement, latest, pins, selection, steps } = plan;
  const { rollback, overrides, hubObjects } = latest?.spec ?? {};
  // Helm's next revision may leave this object as it is, and must not fail for the last one's sake.
  if (!rollback || !pins || steps?.hold) return undefined;
  const holdsBack = (each: string, pinned: Pins['objects'], held: Selection['manifests']): boolean =>
    pinned.has(each) && (pins.release?.keys.has(each) === true || pinned.get(each) === held.get(each)?.digest);
  // `helm rollback` may put an object back before the hub has seen its record.
  const sent = manifestsOf(plan.held.revisions.get(latest?.metadata.name ?? '')?.shards ?? []);
  const differs = (each: string): boolean => sent.get(each)?.digest !== selection.manifests.get(each)?.digest;
  const isPinned = (each: string): boolean =>
    (holdsBack(each, pins.objects, selection.manifests) && differs(each)) ||
    holdsBack(each, pins.dataSources, selection.dataSources);
  const keys = withConfigKeys(plan, key);
  const pinsOverrides =
    pins.overrides && canonicalJson(placement.spec.overrides ?? []) === (hubObjects?.overrides ?? '[]');
  return keys.some(isPinned) || (pinsOverrides && overridesDiffer(plan, keys, overrides, hubObjects?.overrides))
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
  const keys = withConfigKeys(plan, key);
  if (keys.every(isStable) && !overridesDiffer(plan, keys, stable.snapshot.spec.overrides, latest?.spec.overrides))
    return undefined;
  return `Revision ${latest?.spec.revision} has yet to pass every stage, and may be rolled back`;
}
