import {
  compareText,
  Receipt_Outcome,
  shortHash,
  type Assignment,
  type Removal,
  type RemovalPolicy,
} from '@skein/common';
import { Latest, sleep, Topic, type Log } from '@skein/kube';
import { accept, unwanted, type Answer } from './accept.ts';
import type { Inventory } from './inventory.ts';
import type { Claim, Holding } from './model.ts';
import type { Staged } from './staged-works.ts';

const ORPHANS_LISTED = 200;
const ORPHANS_BATCH_MS = 100;
const STORE_TRIES = 60;

interface Orphan {
  key: string;
  placement: string;
}

/** The hub's object may have been annotated after the last version that came here. */
function saferAnnotation({ annotated, sourceDigest }: Claim, policy: RemovalPolicy | undefined): string | undefined {
  if (!policy || policy.sourceDigest === sourceDigest || annotated === 'Keep') return annotated;
  if (policy.whenRemoved === 'Keep') return 'Keep';
  return policy.whenRemoved === 'Delete' ? annotated : undefined;
}

/** Carries out what the hub says on the inventory. It never touches the member: the applier does. */
export class Assignments {
  readonly orphans = new Latest<{ digest: string; total: number; objects: Orphan[] }>();
  /** A withdrawal is finished, and that is stored. */
  readonly released = new Topic<{ placement: string; assignmentDigest: string }>();
  readonly #inventory: Inventory;
  readonly #log: Log;
  #listing: NodeJS.Timeout | undefined;

  constructor(inventory: Inventory, log: Log) {
    this.#inventory = inventory;
    this.#log = log;
    inventory.claimEnded.listen(({ placement, key }) => {
      // A last claim is dropped only once it is Removing, and so no orphan.
      if (inventory.entries.has(key)) this.#listOrphansSoon();
      queueMicrotask(() => this.#releaseIfEmpty(placement));
    });
    this.#listOrphans();
    for (const placement of inventory.holdings.keys()) this.#releaseIfEmpty(placement);
  }

  /** Without withdrawals, so that the hub repeats them: one that ends before Welcome has no stream to say so on. */
  held(): { placement: string; digest: string; workDigests: string[] }[] {
    return [...this.#inventory.holdings.values()]
      .filter(({ digest, withdrawn, knowsFilled }) => digest !== '' && !withdrawn && knowsFilled)
      .map(({ placement, digest, works }) => ({ placement, digest, workDigests: [...works.keys()] }));
  }

  assign(assignment: Assignment, staged: Staged): Answer {
    const { placement } = assignment;
    const wasAhead = this.#inventory.holdings.get(placement)?.unknownToHub !== undefined;
    const answer = accept(this.#inventory, assignment, staged);
    const ahead = answer.outcome === Receipt_Outcome.AHEAD;
    if (ahead && !wasAhead) this.#log.warn(`keeping what is newer than the hub's. ${answer.message}`, { placement });
    const holding = this.#inventory.holdings.get(placement);
    if (holding) this.#setRostered(holding, true);
    if (ahead || wasAhead || this.orphans.value?.total) this.#listOrphansSoon();
    this.#releaseIfEmpty(placement);
    return answer;
  }

  remove({ placement, assignmentDigest, keys, policies, uses }: Removal): void {
    const holding = this.#inventory.holdings.get(placement);
    if (!holding?.digest || holding.digest !== assignmentDigest) return;
    const policyOf = new Map(policies.map((policy) => [policy.key, policy]));
    const usersOf = new Map(uses.map(({ key, users }) => [key, users]));
    for (const key of keys) {
      const claim = this.#inventory.claimOf(key, placement);
      // A removal that is stuck takes up a changed policy, so that Keep can get it out of the way.
      if (claim?.standing !== 'Leftover' && claim?.standing !== 'Removing') continue;
      const annotated = saferAnnotation(claim, policyOf.get(key));
      const removing = { ...unwanted(claim, 'Removing', holding.policy), annotated, usedBy: usersOf.get(key) };
      if (claim.standing === 'Leftover' || claim.keep !== removing.keep || claim.annotated !== annotated)
        this.#inventory.setClaim(key, removing);
    }
  }

  setRoster(placements: readonly string[]): void {
    const known = new Set(placements);
    for (const holding of this.#inventory.holdings.values()) {
      this.#setRostered(holding, known.has(holding.placement));
      this.#releaseIfEmpty(holding.placement);
    }
  }

  prune(digest: string): void {
    const orphans = this.#listOrphans();
    if (orphans.length === 0 || digest !== this.orphans.value?.digest) return;
    this.#log.info('pruning orphans', { objects: orphans.length });
    for (const { key, claim } of orphans) {
      const holding = claim.standing === 'Orphan' ? undefined : this.#inventory.holdings.get(claim.placement);
      this.#inventory.setClaim(key, unwanted(claim, 'Removing', holding?.policy));
      if (!holding?.digest) continue;
      holding.digest = '';
      this.#inventory.saveHolding(holding);
    }
    this.#listOrphans();
  }

  setHubInStep(inStep: boolean): void {
    this.#inventory.hubInStep = inStep;
    if (!inStep) for (const holding of this.#inventory.holdings.values()) holding.current = false;
  }

  #setRostered(holding: Holding, rostered: boolean): void {
    if (holding.rostered === rostered) return;
    holding.rostered = rostered;
    this.#inventory.saveHolding(holding);
    this.#listOrphansSoon();
    for (const key of holding.keys) {
      this.#inventory.due.emit(key);
      this.#inventory.reportChanged.emit(key);
    }
  }

  #releaseIfEmpty(placement: string): void {
    const holding = this.#inventory.holdings.get(placement);
    if (!holding || holding.keys.size > 0 || (holding.rostered && !holding.withdrawn)) return;
    this.#inventory.dropHolding(holding);
    if (holding.withdrawn) void this.#announceRelease(holding);
  }

  /** If it is never stored, the hub repeats the withdrawal on the next stream. */
  async #announceRelease({ placement, digest }: Holding): Promise<void> {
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
    this.#listing ??= setTimeout(() => this.#listOrphans(), ORPHANS_BATCH_MS).unref();
  }

  /** An object is an orphan only when no placement that the hub knows has a claim on it. */
  #listOrphans(): { key: string; claim: Claim }[] {
    clearTimeout(this.#listing);
    this.#listing = undefined;
    const found: { key: string; claim: Claim }[] = [];
    for (const { key, claims } of this.#inventory.entries.values()) {
      if (claims.every((claim) => this.#isOrphaned(key, claim))) found.push(...claims.map((claim) => ({ key, claim })));
    }
    const all = found
      .map(({ key, claim }) => ({ key, placement: claim.placement }))
      .sort((a, b) => compareText(a.key, b.key) || compareText(a.placement, b.placement));
    const digest = all.length > 0 ? shortHash(JSON.stringify(all), 16) : '';
    this.orphans.set({ digest, total: all.length, objects: all.slice(0, ORPHANS_LISTED) });
    return found;
  }

  #isOrphaned(key: string, { standing, placement }: Claim): boolean {
    if (standing === 'Orphan' || standing === 'Removing') return standing === 'Orphan';
    const holding = this.#inventory.holdings.get(placement);
    return !holding?.rostered || holding.unknownToHub?.has(key) === true;
  }
}
