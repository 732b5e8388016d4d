import { ANNOTATIONS, changedConfig, configDigestsOf, describeObject, listSome, type AgentPolicy } from '@skein/common';
import { ignoreCodes, jsonEqual, type KubeObject } from '@skein/kube';
import { configToRestartFor, withConfigRestart } from '../fields/config-restarts.ts';
import { driftBetween, withFields, type Drift, type DriftedField } from '../fields/differences.ts';
import { withLiveIgnoredFields, type FieldPolicy } from '../fields/field-policy.ts';
import { withMarks } from '../fields/marks.ts';
import { contentOf, ownedDigest } from '../fields/owned.ts';
import { pullSecretsOf, withMemberPullSecrets } from '../fields/pull-secrets.ts';
import { restartsOf, withLaterRestarts } from '../fields/restarts.ts';
import { cleanUpDelayMs, runDigest } from '../fields/run-once.ts';
import type { ApplyRecord, Owner, Entry, Result } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { metrics } from '../metrics/metrics.ts';
import { asOwner } from './accounts.ts';
import { awaitConfig, isOutdated } from './await-config.ts';
import type { ApplyContext, StepOutcome } from './context.ts';
import { APPLIED, decide, type Action } from './decide.ts';
import { immutableFields, immutableResult, objectionsOf } from './failure.ts';
import { holdsData } from './removal-action.ts';
import { afterRepair, backoffLeftMs } from './repair-backoff.ts';
import { hasBeenWritten, hasLocalFields, sendUnfilled } from './filled.ts';
import { completeTakeover } from './handover.ts';
import { lastWritten, overwriteEdited, type Written } from './member-edits.ts';
import { deleteObject } from './remove.ts';
import type { Resolved } from './resolve.ts';
import { createInNamespace, overwrite, type Target } from './write.ts';

/** Recorded in place of a digest for an object first seen with drift. Nothing matches it. */
const DRIFTED = '';
/**
 * How often to retry a change that could not be undone. An admission policy may be the cause, and no watch shows its
 * removal.
 */
const RECHECK_KEPT_MS = 5 * 60_000;

export interface ApplyRequest extends Resolved {
  entry: Entry;
  owner: Owner;
  fieldPolicy: FieldPolicy;
  sync: AgentPolicy['sync'];
  /** The hub has confirmed that the owner's manifest is the latest one. */
  current: boolean;
  /**
   * Set when `owner` carries the last good manifest. This is then the real owner, whose newer manifest the member
   * refuses.
   */
  standsInFor?: Owner;
}

function somePaths({ drift }: Pick<Drift, 'drift'>): string {
  const paths = drift.map(({ path }) => path);
  return listSome(paths, 3);
}

function driftResult(drift: Drift, repairing: boolean): Result {
  const paths = somePaths(drift);
  const managers = listSome([...new Set(drift.drift.map(({ manager }) => manager).filter(Boolean))], 3) || 'someone';
  const message = repairing
    ? `${managers} keeps changing ${paths}, so it is repaired less and less often: stop that, or add the field to sync.ignoreFields`
    : `${managers} changed ${paths} on the member: undo that, or set sync.whenDrifted to Repair`;
  return { state: 'Drifted', message, ...drift };
}

function keptResult(drift: DriftedField[]): Result {
  const message = `${somePaths({ drift })} was changed on the member and cannot be changed back: make the same change on the hub, or add the field to sync.ignoreFields`;
  return { state: 'Applied', message, drift };
}

/**
 * One attempt to make one live object match its manifest. It throws on a conflict, and the caller starts a new attempt.
 */
export class ApplyAttempt {
  readonly #context: ApplyContext;
  readonly #request: ApplyRequest;
  readonly #target: Target;
  /** The owner's `filled` when the attempt began. The hub may change it meanwhile. */
  readonly #filled: string | undefined;
  #live: Live | undefined;
  /** The whole live object, if this attempt had to read it. */
  #object: KubeObject | undefined;

  constructor(context: ApplyContext, request: ApplyRequest) {
    this.#context = asOwner(context, request.owner);
    this.#request = request;
    this.#filled = request.owner.filled;
    this.#target = { client: this.#context.client, resource: request.resource, hub: context.hub };
  }

  /**
   * With `trustView`, the observer's summary replaces a read where it can, so that a usual change takes one request.
   */
  async run(trustView: boolean): Promise<StepOutcome> {
    const { entry } = this.#request;
    if (entry.fresh) {
      entry.fresh = false;
      const waits = this.#awaitConfig();
      return waits ? { result: waits, requeue: 'poll' } : this.#create('create');
    }
    this.#live = trustView && entry.live?.hub === this.#context.hub ? entry.live : undefined;
    let step = this.#live && this.#decide();
    const writesWithoutRead = (step === 'update' || step === 'repair') && !this.#needsValues(this.#live as Live);
    if (step === undefined || (typeof step === 'string' && !writesWithoutRead)) {
      await this.#read();
      step = this.#decide();
    }
    let outcome: StepOutcome;
    try {
      outcome = typeof step === 'string' ? await this.#act(step) : { result: step };
    } catch (error) {
      // Only the whole object can tell whether an edit on the member is the cause.
      if (writesWithoutRead && objectionsOf(error)) return this.run(false);
      throw error;
    }
    if (outcome.result === APPLIED) outcome.result = this.#intact();
    const waitMs = outcome.result?.state === 'Drifted' ? backoffLeftMs(entry.repairBackoff, Date.now()) : 0;
    const watched = entry.live ? entry.live.hub === this.#context.hub : entry.record?.finished !== undefined;
    const waits = !watched || outcome.result?.state === 'Pending';
    // Drift under `Repair` is always requeued, even with no wait left: the back-off may have ended during the dry run.
    const owed = outcome.result?.state === 'Drifted' && this.#request.sync.whenDrifted === 'Repair';
    const recheckMs = entry.recheckAtMs && Math.max(0, entry.recheckAtMs - Date.now());
    return {
      requeue: owed ? waitMs : waits ? 'poll' : outcome.result?.state === 'Applied' ? recheckMs : undefined,
      ...outcome,
    };
  }

  /** Whether a write depends on more of the live object than the observer keeps. */
  #needsValues(live: Live): boolean {
    const { entry, owner, fieldPolicy, manifest } = this.#request;
    const { record } = entry;
    if (record?.uid !== live.uid || record.kept || record.pullSecrets || pullSecretsOf(manifest)) return true;
    if (fieldPolicy.ignoredFields.length > 0 || live.plain || hasLocalFields(this.#filled)) return true;
    if (owner.result?.state === 'ApplyFailed' || owner.result?.state === 'ImmutableField') return true;
    if (live.configRestart !== undefined || configDigestsOf(manifest) !== undefined) return true;
    // A new list item may be one of the manifest's under another key.
    if (live.added !== record.added) return true;
    return live.restarts !== undefined && live.restarts !== restartsOf(this.#previous(live) ?? manifest);
  }

  #previous(live: Live): KubeObject | undefined {
    const { entry, owner } = this.#request;
    return lastWritten(entry.record, owner, live);
  }

  /** The keys of the config for whose sake the next write restarts the pods. A repair or an adoption restarts nothing. */
  #restartsFor(live: Live): string[] {
    const { entry, owner, manifest } = this.#request;
    const isOwn = (live.hub ?? live.releasedBy) === this.#context.hub;
    if (!this.#object || !isOwn || (live.digest ?? entry.record?.digest) === owner.digest) return [];
    if (configDigestsOf(manifest) === undefined) return [];
    return configToRestartFor({ manifest, live: this.#object, previous: this.#previous(live) });
  }

  /** Set while a write would start pods on config that is about to change. A deleted workload is restored regardless. */
  #awaitConfig(): Result | undefined {
    const { inventory } = this.#context;
    const { entry, owner, manifest } = this.#request;
    if (this.#live) return awaitConfig(inventory, owner.placement, this.#restartsFor(this.#live));
    const outdated = changedConfig('', manifest).filter((key) => isOutdated(inventory, owner.placement, key));
    return entry.record?.uid ? undefined : awaitConfig(inventory, owner.placement, outdated);
  }

  /** Records that the object has not drifted, and returns its `Applied` result. */
  #intact(): Result {
    const { entry, sync } = this.#request;
    const { record, live } = entry;
    const rechecks = live && record?.kept && sync.whenDrifted === 'Repair';
    entry.recheckAtMs = rechecks ? (entry.recheckAtMs ?? Date.now() + RECHECK_KEPT_MS) : undefined;
    if (!record) return APPLIED;
    const added = live && live.owned === record.owned ? live.added : record.added;
    if (record.driftSeen || added !== record.added)
      this.#context.inventory.setRecord(entry, { ...record, added, driftSeen: undefined });
    return record.kept ? keptResult(record.kept) : APPLIED;
  }

  async #read(): Promise<void> {
    const { entry, owner, fieldPolicy, resource, manifest } = this.#request;
    const { seenAt } = entry;
    this.#object = await this.#context.client.get(resource, manifest.metadata);
    this.#live = this.#object && this.#context.observer.answered(entry, fieldPolicy, this.#object, 'read');
    if (this.#object) return;
    if (entry.seenAt === seenAt) entry.live = undefined;
    const { lastRun: run, record } = entry;
    if (record?.uid === undefined && run?.digest === owner.digest) {
      const recorded = { uid: run.uid, digest: run.digest, runs: runDigest(manifest), finished: run.observed };
      this.#context.inventory.setRecord(entry, recorded);
    }
  }

  #decide(): Action | Result {
    const { entry, owner, manifest, sync, current } = this.#request;
    const cleanUpMs = cleanUpDelayMs(manifest) ?? Infinity;
    const step = decide({
      live: this.#live,
      record: entry.record,
      digest: owner.digest,
      run: owner.run,
      sync,
      hub: this.#context.hub,
      current,
      backingOff: backoffLeftMs(entry.repairBackoff, Date.now()) > 0,
      runs: runDigest(manifest),
      mayHaveFinished: cleanUpMs < Infinity && !entry.sawDeletion,
      mayHaveRun: Date.now() - (entry.record?.sentAtMs ?? Infinity) >= cleanUpMs,
    });
    if (step !== APPLIED || !this.#live) return step;
    if (!this.#live.terminating && hasBeenWritten(entry.record?.filled, this.#filled)) return 'update';
    return Date.now() >= (entry.recheckAtMs ?? Infinity) ? 'compare' : step;
  }

  async #act(action: Action): Promise<StepOutcome> {
    const [live, waits] = [this.#live, this.#awaitConfig()];
    if (waits) return { result: waits };
    if (!live) return this.#create(action);
    try {
      if (action === 'compare' || action === 'adopt-if-same') return await this.#compare(live, action);
      return await this.#write(live, action);
    } catch (error) {
      const fields = immutableFields(error);
      if (!fields || !this.#object) throw error;
      return this.#whenImmutable(live, action, fields);
    }
  }

  async #create(action: Action): Promise<StepOutcome> {
    const { inventory, namespaces, hub } = this.#context;
    const { entry, owner, manifest, standsInFor } = this.#request;
    const runs = runDigest(manifest);
    // Keep the previous object's record in case the create fails. It may say that the Job has already run.
    const unsent = entry.record && { ...entry.record, uid: undefined, sentAtMs: undefined };
    // A refused manifest is likely to be refused again, so do not store a new `sentAtMs` for each retry.
    const refused = owner.result?.state === 'ApplyFailed' || owner.result?.state === 'Forbidden';
    const sent = cleanUpDelayMs(manifest) === undefined || refused ? unsent : { runs, sentAtMs: Date.now() };
    inventory.setRecord(entry, sent);
    try {
      // Store the entry before creating, so that the agent looks for the object after a crash.
      await inventory.stored(entry.key);
      if (!entry.owners.includes(standsInFor ?? owner)) return { requeue: 0 };
      entry.version = undefined;
      const object = withMarks(manifest, { hub, digest: owner.digest, adopted: false });
      const create = (sent: KubeObject): Promise<KubeObject> =>
        createInNamespace(this.#target, sent, (name) => namespaces.toCreate(name));
      this.#commit(await this.#unfilled(object, create), false);
    } finally {
      if (entry.record?.sentAtMs !== undefined) inventory.setRecord(entry, unsent);
    }
    metrics().applies.inc({ result: 'success' });
    if (runs !== undefined) inventory.flushSoon();
    if (action === 'restore' || standsInFor) this.#repaired();
    return { result: APPLIED };
  }

  async #send(live: Live, adopted: boolean, dryRun: boolean): Promise<Written> {
    const { entry, owner, manifest, fieldPolicy } = this.#request;
    const object = this.#object;
    const marks = { hub: this.#context.hub, digest: owner.digest, adopted };
    if (!object) {
      const send = (sent: KubeObject): Promise<KubeObject> => overwrite(this.#target, sent, { uid: live.uid }, dryRun);
      return { object: await this.#unfilled(withMarks(manifest, marks), send) };
    }
    const previous = this.#previous(live);
    const restarted = withLaterRestarts(
      withLiveIgnoredFields(manifest, object, fieldPolicy),
      object,
      previous,
      Date.now(),
    );
    const configured = withConfigRestart(restarted, { manifest, live: object }, this.#restartsFor(live).length > 0);
    const wanted = withMarks(withMemberPullSecrets(configured, object, entry.record?.pullSecrets), marks);
    const write = { live: object, previous, ignoredFields: fieldPolicy.ignoredFields, entry };
    return this.#unfilled(
      wanted,
      (sent) => overwriteEdited(this.#target, { ...write, manifest: sent }, dryRun),
      object,
    );
  }

  #unfilled<T>(manifest: KubeObject, send: (manifest: KubeObject) => Promise<T>, live?: KubeObject): Promise<T> {
    return sendUnfilled({ manifest, filled: this.#filled, live }, send);
  }

  #wasAdopted(live: Live): boolean {
    const { record } = this.#request.entry;
    return live.adopted || (record?.uid === live.uid && record.adopted === true);
  }

  async #write(live: Live, action: Action): Promise<StepOutcome> {
    const { inventory, log } = this.#context;
    const { entry } = this.#request;
    const adopted = action === 'adopt' || this.#wasAdopted(live);
    const takesOver = entry.record?.uid !== live.uid;
    if (takesOver) {
      const resumed = action === 'resume' ? live.uid : entry.record?.resumed;
      if (entry.record ?? resumed) inventory.setRecord(entry, { resumed });
      await inventory.stored(entry.key);
    }
    const config = this.#restartsFor(live).map(describeObject);
    const { object, kept, dropped } = await this.#send(live, adopted, false);
    metrics().applies.inc({ result: 'success' });
    if (config.length > 0) {
      metrics().configRestarts.inc();
      log.info('restarted for changed config', { object: describeObject(entry.key), config });
    }
    if (dropped?.length)
      log.info('removed fields that contradict the manifest', { object: describeObject(entry.key), fields: dropped });
    const written = takesOver ? await completeTakeover(this.#target, object, adopted) : object;
    if (action === 'adopt') log.info('adopted', { object: describeObject(entry.key) });
    const before = entry.record?.owned;
    const after = this.#commit(written, adopted, { kept });
    const onlyKept = kept && this.#object && jsonEqual(contentOf(object), contentOf(this.#object));
    if (action === 'repair' && onlyKept) metrics().driftSeen.inc();
    // If the apply changed no field of the agent's, others had only added fields. That does not count as a repair.
    else if (action === 'repair' && (after.owned !== live.owned || after.owned === before)) this.#repaired();
    return { result: APPLIED };
  }

  async #compare(live: Live, action: Action): Promise<StepOutcome> {
    const { entry, owner, fieldPolicy, sync } = this.#request;
    const object = this.#object as KubeObject;
    const adopted = this.#wasAdopted(live);
    const { object: wanted, kept } = await this.#send(live, adopted, true);
    const earlier = entry.record?.driftSeen ?? owner.result?.drift;
    // A change that cannot be undone counts as drift until a write has recorded it as kept.
    const accepted = (field: DriftedField): boolean =>
      entry.record?.kept?.some(({ path, found }) => path === field.path && found === field.found) ?? false;
    const repairable = driftBetween(wanted, object, { earlier, owned: action === 'compare' });
    const drift = withFields(repairable, kept?.filter((field) => !accepted(field)) ?? [], earlier);
    if (action === 'adopt-if-same') {
      if (drift.drift.length === 0) return this.#write(live, 'adopt');
      const message = `the member already has it, with another ${somePaths(drift)}: make them the same, or set sync.whenAlreadyExists to Adopt`;
      return { result: { state: 'AlreadyExists', message, ...drift } };
    }
    if (drift.drift.length === 0) {
      // Someone who changes a field and changes it back becomes its manager. Apply again, or later drift would go
      // unseen.
      if (ownedDigest(wanted, fieldPolicy.ignoredFields) !== live.owned) return this.#write(live, 'update');
      const unrecorded = entry.record?.uid !== live.uid;
      this.#commit(unrecorded ? await completeTakeover(this.#target, object, adopted) : object, adopted, { kept });
      return { result: APPLIED };
    }
    const repairing = sync.whenDrifted === 'Repair';
    if (repairing && backoffLeftMs(entry.repairBackoff, Date.now()) === 0) return this.#write(live, 'repair');
    if (entry.record?.uid !== live.uid || entry.record.digest !== owner.digest)
      this.#commit(object, adopted, { owned: DRIFTED });
    const driftSeen = drift.drift.map(({ path, firstSeen }) => ({ path, firstSeen }));
    if (!repairing) this.#context.inventory.setRecord(entry, { ...entry.record, driftSeen });
    if (owner.result?.state !== 'Drifted') metrics().driftSeen.inc();
    return { result: driftResult(drift, repairing) };
  }

  async #whenImmutable(live: Live, action: Action, fields: string[]): Promise<StepOutcome> {
    const { client, inventory, hub, log } = this.#context;
    const { entry, owner, manifest, resource, sync } = this.#request;
    const refuse = (advice: string): StepOutcome => ({ result: immutableResult(fields, advice) });
    if (action === 'adopt' || action === 'adopt-if-same') return refuse('to replace it, delete it on the member');
    // A repair never recreates. Otherwise a controller that always makes this change would cause endless deletions.
    if (action === 'repair') return refuse('it was changed on the member; to restore it, delete it there');
    if (sync.whenImmutable !== 'Recreate' || action === 'compare') {
      return refuse('undo the change, or set sync.whenImmutable to Recreate');
    }
    if (holdsData(entry.key) && manifest.metadata.annotations?.[ANNOTATIONS.whenRemoved] !== 'Delete') {
      return refuse(`it holds data, and is recreated only if annotated ${ANNOTATIONS.whenRemoved}: Delete`);
    }
    const ran = entry.record?.uid === live.uid ? entry.record.runs : undefined;
    if (live.finished && (ran === undefined || ran === runDigest(manifest)))
      return refuse('it has finished, and is not run again');
    // Validation and admission come before the name is checked, so 409 means that the replacement would be accepted.
    const replacement = withMarks(manifest, { hub, digest: owner.digest, adopted: false });
    await this.#unfilled(replacement, (sent) => client.create(resource, sent, { dryRun: true })).catch(
      ignoreCodes(409),
    );
    // Store the new manifest before deleting, or a restart would create the old one again.
    await inventory.stored(entry.key);
    if (!entry.owners.includes(owner)) return { requeue: 0 };
    await deleteObject(this.#target, { ...manifest, metadata: { ...manifest.metadata, uid: live.uid } });
    log.info('deleted, to recreate it', { object: describeObject(entry.key), fields });
    inventory.setRecord(entry, {});
    entry.live = undefined;
    return { requeue: 0 };
  }

  /** Records the object as written. */
  #commit(object: KubeObject, adopted: boolean, { owned, kept }: Pick<ApplyRecord, 'owned' | 'kept'> = {}): Live {
    const { inventory, observer } = this.#context;
    const { entry, owner, manifest, fieldPolicy } = this.#request;
    const before = entry.record;
    const live = observer.answered(entry, fieldPolicy, object, 'written');
    if (entry.lastRun?.uid !== live.uid) entry.lastRun = undefined;
    entry.recheckAtMs = undefined;
    inventory.setRecord(entry, {
      uid: live.uid,
      placement: owner.placement,
      digest: owner.digest,
      filled: this.#filled,
      owned: owned ?? live.owned,
      adopted: adopted || undefined,
      resumed: before?.resumed === live.uid ? live.uid : undefined,
      runs: runDigest(manifest),
      finished: (before?.uid === live.uid ? before.finished : undefined) ?? entry.lastRun?.observed,
      pullSecrets: pullSecretsOf(manifest),
      added: live.added,
      kept,
      json: entry.owners.some(({ digest }) => digest === owner.digest) ? undefined : owner.json,
    });
    return live;
  }

  #repaired(): void {
    const { entry, owner } = this.#request;
    entry.repairBackoff = afterRepair(entry.repairBackoff, Date.now());
    if (owner.result?.state !== 'Drifted') metrics().driftSeen.inc();
    metrics().driftRepaired.inc();
    this.#context.log.info('repaired drift', { object: describeObject(entry.key) });
  }
}
