import {
  compareText,
  isSameVersion,
  Receipt_Outcome,
  shortHash,
  type Assignment,
  type Removal,
  type RemovalPolicy,
} from '@skein/common';
import { Latest, sleep, Topic, type Log } from '@skein/kube';
import { accept, unwanted, type Answer } from './accept.ts';
import { withoutDeltas } from './deltas.ts';
import type { Inventory } from './inventory.ts';
import type { Owner, AcceptedAssignment } from './model.ts';
import type { Received } from './staged-works.ts';

const ORPHANS_LISTED = 200;
const ORPHANS_BATCH_MS = 100;
const STORE_TRIES = 60;

interface Orphan {
  key: string;
  placement: string;
}

/**
 * The hub's object may have got a new `when-removed` annotation since the agent's copy. The one that deletes less wins.
 */
function saferAnnotation({ annotated, sourceDigest }: Owner, policy: RemovalPolicy | undefined): string | undefined {
  if (!policy || isSameVersion(policy.sourceDigest, sourceDigest) || annotated === 'Keep') return annotated;
  if (policy.whenRemoved === 'Keep') return 'Keep';
  return policy.whenRemoved === 'Delete' ? annotated : undefined;
}

/** Applies the hub's messages to the inventory. It never writes to the member, which is the applier's job. */
export class Assignments {
  readonly orphans = new Latest<{ digest: string; total: number; objects: Orphan[] }>();
  /** Emitted when a withdrawal has finished and that fact is stored. */
  readonly released = new Topic<{ placement: string; assignmentDigest: string }>();
  readonly #inventory: Inventory;
  readonly #log: Log;
  #listTimer: NodeJS.Timeout | undefined;

  constructor(inventory: Inventory, log: Log) {
    this.#inventory = inventory;
    this.#log = log;
    inventory.ownerEnded.listen(({ placement, key }) => {
      // If no owner is left, the last one was `Removing` and not an orphan, so the list of orphans has not changed.
      if (inventory.entries.has(key)) this.#listOrphansSoon();
      queueMicrotask(() => this.#releaseIfEmpty(placement));
    });
    this.#listOrphans();
    for (const placement of inventory.assignments.keys()) this.#releaseIfEmpty(placement);
  }

  /**
   * The assignments to list in Hello. Withdrawals are left out so that the hub repeats them, since one that finishes
   * before Welcome could not be reported.
   */
  held(): { placement: string; digest: string; workDigests: string[] }[] {
    return [...this.#inventory.assignments.values()]
      .filter(({ digest, withdrawn, knowsFilled }) => digest !== '' && !withdrawn && knowsFilled)
      .map(({ placement, digest, works }) => ({ placement, digest, workDigests: [...works.keys()] }));
  }

  assign(assignment: Assignment, received: Received): Answer {
    const { placement } = assignment;
    const held = this.#inventory.assignments.get(placement);
    const wasAhead = held?.unknownToHub !== undefined;
    const whole = withoutDeltas(held, assignment, received);
    const answer = whole ? accept(this.#inventory, ...whole) : { outcome: Receipt_Outcome.INCOMPLETE, leftovers: [] };
    const ahead = answer.outcome === Receipt_Outcome.AHEAD;
    if (ahead && !wasAhead) this.#log.warn(`keeping what is newer than the hub's. ${answer.message}`, { placement });
    const accepted = this.#inventory.assignments.get(placement);
    if (accepted) this.#setRostered(accepted, true);
    if (ahead || wasAhead || this.orphans.value?.total) this.#listOrphansSoon();
    this.#releaseIfEmpty(placement);
    return answer;
  }

  remove({ placement, assignmentDigest, keys, policies, uses, undone }: Removal): void {
    const accepted = this.#inventory.assignments.get(placement);
    if (!accepted?.digest || accepted.digest !== assignmentDigest) return;
    const policyOf = new Map(policies.map((policy) => [policy.key, policy]));
    const usersOf = new Map(uses.map(({ key, users }) => [key, users]));
    const undoneKeys = new Set(undone);
    for (const key of keys) {
      const owner = this.#inventory.ownerOf(key, placement);
      // A removal in progress takes a changed policy too, so that a user can end a stuck one by setting `Keep`.
      if (owner?.phase !== 'Leftover' && owner?.phase !== 'Removing') continue;
      const annotated = saferAnnotation(owner, policyOf.get(key));
      const removing = {
        ...unwanted(owner, 'Removing', accepted.policy),
        annotated,
        usedBy: usersOf.get(key),
        undone: undoneKeys.has(key) || undefined,
      };
      if (owner.phase === 'Leftover' || owner.keep !== removing.keep || owner.annotated !== annotated)
        this.#inventory.setOwner(key, removing);
    }
  }

  setRoster(placements: readonly string[]): void {
    const known = new Set(placements);
    for (const accepted of this.#inventory.assignments.values()) {
      this.#setRostered(accepted, known.has(accepted.placement));
      this.#releaseIfEmpty(accepted.placement);
    }
  }

  prune(digest: string): void {
    const orphans = this.#listOrphans();
    if (orphans.length === 0 || digest !== this.orphans.value?.digest) return;
    this.#log.info('pruning orphans', { objects: orphans.length });
    for (const { key, owner } of orphans) {
      const accepted = owner.phase === 'Orphan' ? undefined : this.#inventory.assignments.get(owner.placement);
      this.#inventory.setOwner(key, unwanted(owner, 'Removing', accepted?.policy));
      if (!accepted?.digest) continue;
      accepted.digest = '';
      this.#inventory.saveAssignment(accepted);
    }
    this.#listOrphans();
  }

  setHubInStep(inStep: boolean): void {
    this.#inventory.hubSynced = inStep;
    if (!inStep) for (const accepted of this.#inventory.assignments.values()) accepted.current = false;
  }

  #setRostered(accepted: AcceptedAssignment, rostered: boolean): void {
    if (accepted.rostered === rostered) return;
    accepted.rostered = rostered;
    this.#inventory.saveAssignment(accepted);
    this.#listOrphansSoon();
    for (const key of accepted.keys) {
      this.#inventory.due.emit(key);
      this.#inventory.reportChanged.emit(key);
    }
  }

  #releaseIfEmpty(placement: string): void {
    const accepted = this.#inventory.assignments.get(placement);
    if (!accepted || accepted.keys.size > 0 || (accepted.rostered && !accepted.withdrawn)) return;
    this.#inventory.dropAssignment(accepted);
    if (accepted.withdrawn) void this.#announceRelease(accepted);
  }

  /**
   * Announces a finished withdrawal once it is stored. If storing fails, the hub repeats the withdrawal on the next
   * stream.
   */
  async #announceRelease({ placement, digest }: AcceptedAssignment): Promise<void> {
    for (let tries = 0; tries < STORE_TRIES; tries++) {
      try {
        await this.#inventory.flush();
        return this.released.emit({ placement, assignmentDigest: digest });
      } catch {
        await sleep(Math.min(250 * 2 ** tries, 30_000));
      }
    }
  }

  #listOrphansSoon(): void {
    this.#listTimer ??= setTimeout(() => this.#listOrphans(), ORPHANS_BATCH_MS).unref();
  }

  /** An object is an orphan only when none of its owners is a placement that the hub knows. */
  #listOrphans(): { key: string; owner: Owner }[] {
    clearTimeout(this.#listTimer);
    this.#listTimer = undefined;
    const found: { key: string; owner: Owner }[] = [];
    for (const { key, owners } of this.#inventory.entries.values()) {
      if (owners.every((owner) => this.#isOrphaned(key, owner))) found.push(...owners.map((owner) => ({ key, owner })));
    }
    const all = found
      .map(({ key, owner }) => ({ key, placement: owner.placement }))
      .sort((a, b) => compareText(a.key, b.key) || compareText(a.placement, b.placement));
    const digest = all.length > 0 ? shortHash(JSON.stringify(all), 16) : '';
    this.orphans.set({ digest, total: all.length, objects: all.slice(0, ORPHANS_LISTED) });
    return found;
  }

  #isOrphaned(key: string, { phase, placement }: Owner): boolean {
    if (phase === 'Orphan' || phase === 'Removing') return phase === 'Orphan';
    const accepted = this.#inventory.assignments.get(placement);
    return !accepted?.rostered || accepted.unknownToHub?.has(key) === true;
  }
}
