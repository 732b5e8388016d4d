import { describeObject, groupKindOfKey, parseObjectKey, type ManifestState } from '@skein/common';
import { isApiError, jsonEqual, type Discovery } from '@skein/kube';
import { fieldPolicyFor } from '../fields/field-policy.ts';
import { runDigest } from '../fields/run-once.ts';
import type { Owner, Entry, AcceptedAssignment, Result } from '../inventory/model.ts';
import { metrics } from '../metrics/metrics.ts';
import { accountOf } from './accounts.ts';
import type { ApplyContext, StepOutcome } from './context.ts';
import { dryRun } from './dry-run.ts';
import { explainFailure } from './failure.ts';
import { backoffLeftMs } from './repair-backoff.ts';
import { ApplyAttempt } from './attempt.ts';
import { applyOwnImage, isOwnDeployment } from './own-image.ts';
import { remove } from './remove.ts';
import { resolve } from './resolve.ts';
import { conflictResult, shareOut } from './sharing.ts';
import { isStale } from './write.ts';

/** How often an object is read when its type cannot be watched. */
const FALLBACK_POLL_MS = 10_000;
/** For this many tries, a missing type counts as `Pending` if the placement also brings a CRD of its group. */
const CRD_TRIES = 4;
const STALE_TRIES = 4;
const CRD_KEYS = 'apiextensions.k8s.io/CustomResourceDefinition//';

const REFUSED: readonly (ManifestState | undefined)[] = ['ApplyFailed', 'ImmutableField', 'Forbidden'];

type Requeue = StepOutcome['requeue'];

/**
 * Applies, dry-runs or removes one object for each of its owners, and sets their results. Returns when to requeue it.
 */
export async function reconcile(context: ApplyContext, entry: Entry): Promise<Requeue[]> {
  const { inventory, observer, autoscalers, types } = context;
  const requeue: Requeue[] = [];
  const settle = async (owners: Owner[], step: () => Promise<StepOutcome>): Promise<void> => {
    const outcome = await attempt(context, entry, owners, step);
    requeue.push(outcome.requeue);
    if (outcome.result) for (const owner of owners) setResult(context, entry, owner, outcome.result);
  };

  const removing = entry.owners.filter(({ phase }) => phase === 'Removing');
  if (removing.length > 0) await settle(removing, () => remove(context, entry, removing));

  const assignmentOf = (owner: Owner): AcceptedAssignment | undefined => inventory.assignments.get(owner.placement);
  const wanted = entry.owners.filter(
    (owner) => owner.phase === 'Wanted' && !owner.unconfirmed && assignmentOf(owner)?.rostered,
  );
  const writing = wanted.filter((owner) => !assignmentOf(owner)?.policy.sync.dryRun);
  const precedes = (owner: Owner): boolean => assignmentOf(owner)?.policy.precedes === true;
  const hasAccount = (owner: Owner): boolean => accountOf(context, owner) !== undefined;
  const { agreeing, deciding } = shareOut(writing, entry.record, { precedes, hasAccount });
  const [chosen] = agreeing;
  if (!chosen) observer.unwatch(entry);
  if (wanted.length === 0) autoscalers.release(entry.key);
  const { discovery } = types;
  if (!discovery) return requeue;

  if (chosen) {
    for (const owner of writing.filter((each) => !agreeing.includes(each)))
      setResult(context, entry, owner, conflictResult(owner, chosen, precedes(chosen) && !precedes(owner)));
    const assignments = deciding.flatMap((owner) => assignmentOf(owner) ?? []);
    await settle(agreeing, () => applyFor(context, entry, chosen, assignments, discovery));
    if (REFUSED.includes(chosen.result?.state))
      requeue.push(
        (await attempt(context, entry, [chosen], () => keepLastGood(context, entry, chosen, discovery))).requeue,
      );
  }
  for (const owner of wanted.filter((other) => !writing.includes(other))) {
    await settle([owner], () => dryRunFor(context, entry, owner, discovery));
  }
  return requeue;
}

/** Runs a step and turns a failure into a result. A conflict is retried at once, from a fresh read. */
async function attempt(
  context: ApplyContext,
  entry: Entry,
  owners: Owner[],
  step: () => Promise<StepOutcome>,
): Promise<StepOutcome> {
  for (let tries = 1; ; tries++) {
    try {
      return await step();
    } catch (error) {
      if (isStale(error)) entry.live = undefined;
      if (isStale(error) && tries < STALE_TRIES && owners.every((owner) => entry.owners.includes(owner))) continue;
      if (isApiError(error, 404)) context.types.refresh();
      metrics().applies.inc({ result: 'error' });
      const account = owners[0] && accountOf(context, owners[0]);
      return { result: explainFailure(entry.key, error, account), requeue: 'poll' };
    }
  }
}

function setResult({ inventory, log }: ApplyContext, entry: Entry, owner: Owner, result: Result): void {
  const { state, message } = result;
  // A missing type is logged once for the type, not for each object.
  const worthLogging = !['Applied', 'Pending', 'DryRun', 'Leftover', 'TypeMissing'].includes(state);
  if (worthLogging && state !== owner.result?.state) {
    log.warn(`${describeObject(entry.key)}: ${message}`, { state, placement: owner.placement });
  }
  owner.result = result;
  inventory.reportChanged.emit(entry.key);
}

/** The API groups of each placement's CRDs. The key is the map of works, so a new assignment invalidates the entry. */
const crdGroups = new WeakMap<AcceptedAssignment['works'], Set<string>>();

/** Whether the placement also brings a CRD of the object's group. */
function bringsCrd(key: string, { keys, works }: AcceptedAssignment): boolean {
  const crds = keys.values().filter((other) => other.startsWith(CRD_KEYS));
  const groups = crdGroups.get(works) ?? new Set(crds.map((crd) => crd.slice(crd.indexOf('.', CRD_KEYS.length) + 1)));
  crdGroups.set(works, groups);
  return groups.has(parseObjectKey(key).group);
}

/** While the member refuses a newer manifest, drift is repaired with the last one that it took. */
async function keepLastGood(
  context: ApplyContext,
  entry: Entry,
  refused: Owner,
  discovery: Discovery,
): Promise<StepOutcome> {
  const { key, fieldPolicy, record: { digest, json, filled } = {} } = entry;
  const sync = context.inventory.assignments.get(refused.placement)?.policy.sync;
  if (!json || !digest || digest === refused.digest || !fieldPolicy || sync?.whenDrifted !== 'Repair') return {};
  const resolved = resolve(key, json, discovery, context.namespace);
  if ('state' in resolved || runDigest(resolved.manifest) !== undefined) return {};
  const waitMs = backoffLeftMs(entry.repairBackoff, Date.now());
  if (waitMs > 0) return { requeue: waitMs };
  await new ApplyAttempt(context, {
    ...resolved,
    entry,
    fieldPolicy,
    owner: { ...refused, digest, json, filled },
    standsInFor: refused,
    sync: { ...sync, whenAlreadyExists: 'Refuse', whenImmutable: 'Report' },
    current: false,
  }).run(false);
  return {};
}

async function applyFor(
  context: ApplyContext,
  entry: Entry,
  owner: Owner,
  assignments: AcceptedAssignment[],
  discovery: Discovery,
): Promise<StepOutcome> {
  const { inventory, observer, autoscalers } = context;
  const [accepted] = assignments as [AcceptedAssignment];
  if (isOwnDeployment(context, entry.key)) return applyOwnImage(context, entry, owner);
  const resolved = resolve(entry.key, owner.json, discovery, context.namespace);
  if ('state' in resolved) {
    observer.unwatch(entry);
    const arriving =
      resolved.state === 'TypeMissing' && (entry.tries ?? 0) < CRD_TRIES && bringsCrd(entry.key, accepted);
    if (!arriving) return { result: resolved };
    return {
      result: { state: 'Pending', message: `waiting for ${groupKindOfKey(entry.key)} to be served` },
      requeue: 'poll',
    };
  }
  const { manifest, resource } = resolved;
  const scalingKnown = autoscalers.knows(entry.key, resource);
  const policies = assignments.map(({ policy }) => policy);
  const fieldPolicy = fieldPolicyFor(manifest, policies, await autoscalers.replicasPath(entry.key, resource));
  if (!entry.fieldPolicy || !jsonEqual(fieldPolicy, entry.fieldPolicy)) {
    // The recorded digest covers another set of fields, so a mismatch would not mean drift. Before the first result the
    // policy is provisional and the digest is kept: after a restart, autoscalers are not known at once.
    if (
      owner.result &&
      entry.record &&
      !jsonEqual(fieldPolicy.ignoredFields, entry.fieldPolicy?.ignoredFields ?? fieldPolicy.ignoredFields)
    ) {
      inventory.setRecord(entry, { ...entry.record, owned: undefined });
    }
    entry.fieldPolicy = fieldPolicy;
    entry.live = undefined;
  }
  const watchState = observer.watch(entry, resource);
  // Wait for the watches of autoscalers and of this type. Each requeues the object once synced. A new object need not
  // wait.
  if (!entry.fresh && (!scalingKnown || (watchState === 'syncing' && entry.record?.uid && !entry.live))) return {};
  await context.namespaces.follow(accepted, manifest.metadata.namespace);
  // The hub may have spoken during the reads above, and what it said may have been to withdraw this owner.
  const current = inventory.isCurrent(accepted.placement) && entry.owners.includes(owner);
  const request = {
    entry,
    owner,
    manifest,
    resource,
    fieldPolicy: entry.fieldPolicy,
    sync: accepted.policy.sync,
    current,
  };
  const outcome = await new ApplyAttempt(context, request).run(watchState !== 'unavailable');
  return watchState === 'unavailable' ? { ...outcome, requeue: outcome.requeue ?? FALLBACK_POLL_MS } : outcome;
}

async function dryRunFor(
  context: ApplyContext,
  entry: Entry,
  owner: Owner,
  discovery: Discovery,
): Promise<StepOutcome> {
  const { inventory, autoscalers } = context;
  if (isOwnDeployment(context, entry.key)) return applyOwnImage(context, entry, owner);
  const resolved = resolve(entry.key, owner.json, discovery, context.namespace);
  if ('state' in resolved) return { result: resolved };
  if (!autoscalers.knows(entry.key, resolved.resource)) return {};
  const replicasPath = await autoscalers.replicasPath(entry.key, resolved.resource);
  const policy = inventory.assignments.get(owner.placement)?.policy;
  return dryRun(
    context,
    entry,
    owner,
    resolved,
    fieldPolicyFor(resolved.manifest, policy ? [policy] : [], replicasPath),
  );
}
