import { ANNOTATIONS, describeObject, listSome, type AgentPolicy } from '@skein/common';
import { ignoreCodes, jsonEqual, type KubeObject } from '@skein/kube';
import { driftBetween, withFields, type Drift, type DriftedField } from '../fields/differences.ts';
import { withYielded, type Lens } from '../fields/lens.ts';
import { withMarks } from '../fields/marks.ts';
import { contentOf, ownedDigest } from '../fields/owned.ts';
import { pullSecretsOf, withMemberPullSecrets } from '../fields/pull-secrets.ts';
import { restartsOf, withLaterRestarts } from '../fields/restarts.ts';
import { cleanUpDelayMs, runDigest } from '../fields/run-once.ts';
import type { ApplyRecord, Claim, Entry, Result } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { metrics } from '../metrics/metrics.ts';
import type { ApplyContext, Verdict } from './context.ts';
import { APPLIED, decide, type Action } from './decide.ts';
import { immutableFields, immutableResult, objectionsOf } from './failure.ts';
import { holdsData } from './fate.ts';
import { afterRepair, restLeftMs } from './fight.ts';
import { hasBeenWritten, hasLocalFields, sendUnfilled } from './filled.ts';
import { completeTakeover } from './handover.ts';
import { lastWritten, overwriteEdited, type Written } from './member-edits.ts';
import { deleteObject } from './remove.ts';
import type { Resolved } from './resolve.ts';
import { createInNamespace, overwrite, type Target } from './write.ts';

/** Recorded in place of a digest for an object first seen with drift. Nothing matches it. */
const DRIFTED = '';
/** What cannot be undone now may only be held by a policy, which no watch shows being lifted. */
const RECHECK_KEPT_MS = 5 * 60_000;

export interface Intent extends Resolved {
  entry: Entry;
  claim: Claim;
  lens: Lens;
  sync: AgentPolicy['sync'];
  /** No newer manifest can exist than the claim's. */
  current: boolean;
  /** Set when `claim` is only the last good content of this one, which the member refuses. */
  standsInFor?: Claim;
}

function somePaths({ drift }: Pick<Drift, 'drift'>): string {
  const paths = drift.map(({ path }) => path);
  return listSome(paths, 3);
}

function driftResult(drift: Drift, fighting: boolean): Result {
  const paths = somePaths(drift);
  const managers = listSome([...new Set(drift.drift.map(({ manager }) => manager).filter(Boolean))], 3) || 'someone';
  const message = fighting
    ? `${managers} keeps changing ${paths}, so it is repaired less and less often: stop that, or add the field to sync.ignoreFields`
    : `${managers} changed ${paths} on the member: undo that, or set sync.whenDrifted to Repair`;
  return { state: 'Drifted', message, ...drift };
}

function keptResult(drift: DriftedField[]): Result {
  const message = `${somePaths({ drift })} was changed on the member and cannot be changed back: make the same change on the hub, or add the field to sync.ignoreFields`;
  return { state: 'Applied', message, drift };
}

/** One attempt to bring one object to its manifest. A write that finds the object changed throws, to be tried afresh. */
export class Placing {
  readonly #context: ApplyContext;
  readonly #intent: Intent;
  readonly #target: Target;
  /** The claim's as the attempt began. */
  readonly #filled: string | undefined;
  #live: Live | undefined;
  /** The whole live object, if this attempt had to read it. */
  #object: KubeObject | undefined;

  constructor(context: ApplyContext, intent: Intent) {
    this.#context = context;
    this.#intent = intent;
    this.#filled = intent.claim.filled;
    this.#target = { client: context.client, resource: intent.resource, hub: context.hub };
  }

  /** With `trustView`, the observer's view is used if it has one, and the usual change takes a single request. */
  async run(trustView: boolean): Promise<Verdict> {
    const { entry } = this.#intent;
    if (entry.fresh) {
      entry.fresh = false;
      return this.#create('create');
    }
    this.#live = trustView && entry.live?.hub === this.#context.hub ? entry.live : undefined;
    let step = this.#live && this.#decide();
    const blindWrite = (step === 'update' || step === 'repair') && !this.#needsValues(this.#live as Live);
    if (step === undefined || (typeof step === 'string' && !blindWrite)) {
      await this.#read();
      step = this.#decide();
    }
    let verdict: Verdict;
    try {
      verdict = typeof step === 'string' ? await this.#act(step) : { result: step };
    } catch (error) {
      // Only the whole object can tell whether an edit on the member is the cause.
      if (blindWrite && objectionsOf(error)) return this.run(false);
      throw error;
    }
    if (verdict.result === APPLIED) verdict.result = this.#intact();
    const restMs = verdict.result?.state === 'Drifted' ? restLeftMs(entry.fight, Date.now()) : 0;
    const watched = entry.live ? entry.live.hub === this.#context.hub : entry.record?.finished !== undefined;
    const waits = !watched || verdict.result?.state === 'Pending';
    // A rest may have ended during the dry run.
    const owed = verdict.result?.state === 'Drifted' && this.#intent.sync.whenDrifted === 'Repair';
    const recheckMs = entry.recheckAtMs && Math.max(0, entry.recheckAtMs - Date.now());
    return {
      again: owed ? restMs : waits ? 'poll' : verdict.result?.state === 'Applied' ? recheckMs : undefined,
      ...verdict,
    };
  }

  /** Whether a write depends on more of the live object than the observer keeps. */
  #needsValues(live: Live): boolean {
    const { entry, claim, lens, manifest } = this.#intent;
    const { record } = entry;
    if (record?.uid !== live.uid || record.kept || record.pullSecrets || pullSecretsOf(manifest)) return true;
    if (lens.yielded.length > 0 || live.plain || hasLocalFields(this.#filled)) return true;
    if (claim.result?.state === 'ApplyFailed' || claim.result?.state === 'ImmutableField') return true;
    // A new list item may be one of the manifest's under another key.
    if (live.added !== record.added) return true;
    return live.restarts !== undefined && live.restarts !== restartsOf(this.#previous(live) ?? manifest);
  }

  #previous(live: Live): KubeObject | undefined {
    const { entry, claim } = this.#intent;
    return lastWritten(entry.record, claim, live);
  }

  /** Notes that the object is as it was written, and returns the result that says so. */
  #intact(): Result {
    const { entry, sync } = this.#intent;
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
    const { entry, claim, lens, resource, manifest } = this.#intent;
    const { seenAt } = entry;
    this.#object = await this.#context.client.get(resource, manifest.metadata);
    this.#live = this.#object && this.#context.observer.answered(entry, lens, this.#object, 'read');
    if (this.#object) return;
    if (entry.seenAt === seenAt) entry.live = undefined;
    const { lastRun: run, record } = entry;
    if (record?.uid === undefined && run?.digest === claim.digest) {
      const recorded = { uid: run.uid, digest: run.digest, runs: runDigest(manifest), finished: run.observed };
      this.#context.inventory.setRecord(entry, recorded);
    }
  }

  #decide(): Action | Result {
    const { entry, claim, manifest, sync, current } = this.#intent;
    const cleanUpMs = cleanUpDelayMs(manifest) ?? Infinity;
    const step = decide({
      live: this.#live,
      record: entry.record,
      digest: claim.digest,
      run: claim.run,
      sync,
      hub: this.#context.hub,
      current,
      resting: restLeftMs(entry.fight, Date.now()) > 0,
      runs: runDigest(manifest),
      mayHaveFinished: cleanUpMs < Infinity && !entry.sawDeletion,
      mayHaveRun: Date.now() - (entry.record?.sentAtMs ?? Infinity) >= cleanUpMs,
    });
    if (step !== APPLIED || !this.#live) return step;
    if (!this.#live.terminating && hasBeenWritten(entry.record?.filled, this.#filled)) return 'update';
    return Date.now() >= (entry.recheckAtMs ?? Infinity) ? 'compare' : step;
  }

  async #act(action: Action): Promise<Verdict> {
    const live = this.#live;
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

  async #create(action: Action): Promise<Verdict> {
    const { inventory, hub } = this.#context;
    const { entry, claim, manifest, standsInFor } = this.#intent;
    const runs = runDigest(manifest);
    // If the creation fails, what is known of the last object still holds: above all, that it has run.
    const unsent = entry.record && { ...entry.record, uid: undefined, sentAtMs: undefined };
    // A manifest that was refused is most likely refused again, which must not cost a write of the state each time.
    const refused = claim.result?.state === 'ApplyFailed' || claim.result?.state === 'Forbidden';
    const sent = cleanUpDelayMs(manifest) === undefined || refused ? unsent : { runs, sentAtMs: Date.now() };
    inventory.setRecord(entry, sent);
    try {
      // Stored first, so that whatever happens next, the agent knows to look for the object.
      await inventory.stored(entry.key);
      if (!entry.claims.includes(standsInFor ?? claim)) return { again: 0 };
      entry.version = undefined;
      const object = withMarks(manifest, { hub, digest: claim.digest, adopted: false });
      this.#commit(await this.#unfilled(object, (sent) => createInNamespace(this.#target, sent)), false);
    } finally {
      if (entry.record?.sentAtMs !== undefined) inventory.setRecord(entry, unsent);
    }
    metrics().applies.inc({ result: 'success' });
    if (runs !== undefined) inventory.flushSoon();
    if (action === 'restore' || standsInFor) this.#repaired();
    return { result: APPLIED };
  }

  async #send(live: Live, adopted: boolean, dryRun: boolean): Promise<Written> {
    const { entry, claim, manifest, lens } = this.#intent;
    const object = this.#object;
    const marks = { hub: this.#context.hub, digest: claim.digest, adopted };
    if (!object) {
      const send = (sent: KubeObject): Promise<KubeObject> => overwrite(this.#target, sent, { uid: live.uid }, dryRun);
      return { object: await this.#unfilled(withMarks(manifest, marks), send) };
    }
    const previous = this.#previous(live);
    const restarted = withLaterRestarts(withYielded(manifest, object, lens), object, previous, Date.now());
    const wanted = withMarks(withMemberPullSecrets(restarted, object, entry.record?.pullSecrets), marks);
    const write = { live: object, previous, yielded: lens.yielded, entry };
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
    const { record } = this.#intent.entry;
    return live.adopted || (record?.uid === live.uid && record.adopted === true);
  }

  async #write(live: Live, action: Action): Promise<Verdict> {
    const { inventory, log } = this.#context;
    const { entry } = this.#intent;
    const adopted = action === 'adopt' || this.#wasAdopted(live);
    const takesOver = entry.record?.uid !== live.uid;
    if (takesOver) {
      if (entry.record) inventory.setRecord(entry, {});
      await inventory.stored(entry.key);
    }
    const { object, kept, dropped } = await this.#send(live, adopted, false);
    metrics().applies.inc({ result: 'success' });
    if (dropped?.length)
      log.info('removed fields that contradict the manifest', { object: describeObject(entry.key), fields: dropped });
    const written = takesOver ? await completeTakeover(this.#target, object, adopted) : object;
    if (action === 'adopt') log.info('adopted', { object: describeObject(entry.key) });
    const before = entry.record?.owned;
    const after = this.#commit(written, adopted, { kept });
    const onlyKept = kept && this.#object && jsonEqual(contentOf(object), contentOf(this.#object));
    if (action === 'repair' && onlyKept) metrics().driftSeen.inc();
    // When the apply changed nothing that we own, others had only added to the object.
    else if (action === 'repair' && (after.owned !== live.owned || after.owned === before)) this.#repaired();
    return { result: APPLIED };
  }

  async #compare(live: Live, action: Action): Promise<Verdict> {
    const { entry, claim, lens, sync } = this.#intent;
    const object = this.#object as KubeObject;
    const adopted = this.#wasAdopted(live);
    const { object: wanted, kept } = await this.#send(live, adopted, true);
    const earlier = entry.record?.driftSeen ?? claim.result?.drift;
    // What cannot be changed back is drift until a write has accepted it.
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
      // A field that someone changed and changed back is theirs, and must be ours again to be watched.
      if (ownedDigest(wanted, lens.yielded) !== live.owned) return this.#write(live, 'update');
      const unrecorded = entry.record?.uid !== live.uid;
      this.#commit(unrecorded ? await completeTakeover(this.#target, object, adopted) : object, adopted, { kept });
      return { result: APPLIED };
    }
    const fighting = sync.whenDrifted === 'Repair';
    if (fighting && restLeftMs(entry.fight, Date.now()) === 0) return this.#write(live, 'repair');
    if (entry.record?.uid !== live.uid || entry.record.digest !== claim.digest)
      this.#commit(object, adopted, { owned: DRIFTED });
    const driftSeen = drift.drift.map(({ path, firstSeen }) => ({ path, firstSeen }));
    if (!fighting) this.#context.inventory.setRecord(entry, { ...entry.record, driftSeen });
    if (claim.result?.state !== 'Drifted') metrics().driftSeen.inc();
    return { result: driftResult(drift, fighting) };
  }

  async #whenImmutable(live: Live, action: Action, fields: string[]): Promise<Verdict> {
    const { client, inventory, hub, log } = this.#context;
    const { entry, claim, manifest, resource, sync } = this.#intent;
    const refuse = (advice: string): Verdict => ({ result: immutableResult(fields, advice) });
    if (action === 'adopt' || action === 'adopt-if-same') return refuse('to replace it, delete it on the member');
    // Only a change on the hub may delete, or a controller that makes this change each time would have it deleted forever.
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
    const replacement = withMarks(manifest, { hub, digest: claim.digest, adopted: false });
    await this.#unfilled(replacement, (sent) => client.create(resource, sent, { dryRun: true })).catch(
      ignoreCodes(409),
    );
    // Stored first, or a restart would create the old content again.
    await inventory.stored(entry.key);
    if (!entry.claims.includes(claim)) return { again: 0 };
    await deleteObject(this.#target, { ...manifest, metadata: { ...manifest.metadata, uid: live.uid } });
    log.info('deleted, to recreate it', { object: describeObject(entry.key), fields });
    inventory.setRecord(entry, {});
    entry.live = undefined;
    return { again: 0 };
  }

  /** Records the object as written. */
  #commit(object: KubeObject, adopted: boolean, { owned, kept }: Pick<ApplyRecord, 'owned' | 'kept'> = {}): Live {
    const { inventory, observer } = this.#context;
    const { entry, claim, manifest, lens } = this.#intent;
    const before = entry.record;
    const live = observer.answered(entry, lens, object, 'written');
    if (entry.lastRun?.uid !== live.uid) entry.lastRun = undefined;
    entry.recheckAtMs = undefined;
    inventory.setRecord(entry, {
      uid: live.uid,
      placement: claim.placement,
      digest: claim.digest,
      filled: this.#filled,
      owned: owned ?? live.owned,
      adopted: adopted || undefined,
      runs: runDigest(manifest),
      finished: (before?.uid === live.uid ? before.finished : undefined) ?? entry.lastRun?.observed,
      pullSecrets: pullSecretsOf(manifest),
      added: live.added,
      kept,
      json: entry.claims.some(({ digest }) => digest === claim.digest) ? undefined : claim.json,
    });
    return live;
  }

  #repaired(): void {
    const { entry, claim } = this.#intent;
    entry.fight = afterRepair(entry.fight, Date.now());
    if (claim.result?.state !== 'Drifted') metrics().driftSeen.inc();
    metrics().driftRepaired.inc();
    this.#context.log.info('repaired drift', { object: describeObject(entry.key) });
  }
}
