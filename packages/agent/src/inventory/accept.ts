import {
  ANNOTATIONS,
  counted,
  describeObject,
  listSome,
  Receipt_Outcome,
  type AgentPolicy,
  type Assignment,
} from '@skein/common';
import { jsonEqual, type KubeObject } from '@skein/kube';
import type { Inventory } from './inventory.ts';
import type { Claim, Holding, Listing, Standing } from './model.ts';
import type { Staged } from './staged-works.ts';
import { toPolicy } from './stored.ts';
import { revisionName, succession } from './succession.ts';

export interface Answer {
  outcome: Receipt_Outcome;
  heldRevision?: string;
  message?: string;
  /** Keys that the assignment has just left over. */
  leftovers: string[];
}

function removalAnnotation(json: string): string | undefined {
  try {
    return (JSON.parse(json) as KubeObject).metadata.annotations?.[ANNOTATIONS.whenRemoved];
  } catch {
    return undefined;
  }
}

/** The claim once it is no longer wanted. Without a policy, it keeps the one that it had. */
export function unwanted(claim: Claim, standing: Standing, policy: AgentPolicy | undefined): Claim {
  const { placement, digest, sourceDigest, run } = claim;
  const annotated = claim.standing === 'Wanted' ? removalAnnotation(claim.json) : claim.annotated;
  const keep = policy ? policy.sync.whenRemoved === 'Keep' : claim.keep;
  return {
    placement,
    standing,
    digest,
    sourceDigest,
    json: '',
    annotated,
    keep,
    run,
    dryRun: policy?.sync.dryRun ?? claim.dryRun,
  };
}

/** Orphans what the holding claims. Removals that the hub has already ordered go ahead. */
function orphan(inventory: Inventory, holding: Holding, keys: Iterable<string>): void {
  for (const key of keys) {
    const claim = inventory.claimOf(key, holding.placement);
    if (claim && claim.standing !== 'Removing') inventory.setClaim(key, unwanted(claim, 'Orphan', holding.policy));
  }
}

/**
 * Takes an assignment whole, or changes nothing. When it follows the one held, the cost depends only on the works that
 * differ.
 */
export function accept(inventory: Inventory, assignment: Assignment, staged: Staged): Answer {
  const { placement } = assignment;
  const policy = toPolicy(JSON.parse(Buffer.from(assignment.policyJson).toString() || '{}'));
  const before = inventory.holdings.get(placement);
  const heldWorks = before?.digest ? before.works : new Map<string, Listing[]>();
  const wanted = (key: string): Claim | undefined => {
    const claim = inventory.claimOf(key, placement);
    return claim?.standing === 'Wanted' ? claim : undefined;
  };

  const works = new Map<string, Listing[]>();
  const arriving = new Map<string, Claim>();
  let lacksContent = false;
  for (const work of assignment.workDigests) {
    const manifests = heldWorks.has(work) && before?.knowsFilled ? undefined : staged.get(work);
    const listings = heldWorks.get(work) ?? manifests?.map((m): Listing => [m.key, m.digest, m.sourceDigest]);
    if (!listings) return { outcome: Receipt_Outcome.INCOMPLETE, leftovers: [] };
    works.set(work, listings);
    for (const { key, digest, sourceDigest, json, filledJson, run } of manifests ?? []) {
      const same = wanted(key)?.digest === digest ? wanted(key) : undefined;
      const content = same ? same.json : json;
      lacksContent ||= !content;
      arriving.set(key, {
        placement,
        standing: 'Wanted',
        digest,
        sourceDigest,
        json: content,
        filled: filledJson || same?.filled,
        run: run || undefined,
      });
    }
  }

  const differing = (): { changed: string[]; unlisted: string[] } => {
    const listed = new Map([...works.values()].flat().map(([key, digest]) => [key, digest]));
    const keys = [...(before?.keys ?? [])].filter((key) => wanted(key) && wanted(key)?.digest !== listed.get(key));
    return { changed: keys.filter((key) => listed.has(key)), unlisted: keys.filter((key) => !listed.has(key)) };
  };
  // A placement that returns during its withdrawal may start from its stable revision. All that is held was given up.
  const returns =
    before?.withdrawn === true &&
    before.policy.sync.whenRemoved === 'Delete' &&
    before.revision?.placementUid === assignment.revision?.placementUid;
  const held = before?.keys.size && !returns ? before.revision : undefined;
  const relation = succession(held, assignment, () => Object.values(differing()).flat().length === 0);
  if (before && held && relation === 'behind') {
    const { changed, unlisted } = differing();
    before.unknownToHub = new Set(unlisted);
    const names = listSome([...changed, ...unlisted].map(describeObject), 3);
    const message = `The hub has other content for ${counted(changed.length, 'object')} and lacks ${unlisted.length}: ${names}.`;
    return { outcome: Receipt_Outcome.AHEAD, heldRevision: revisionName(held), message, leftovers: [] };
  }
  if (lacksContent) return { outcome: Receipt_Outcome.INCOMPLETE, leftovers: [] };

  const holding = inventory.holdingFor(placement);
  const departing = holding.digest
    ? [...heldWorks].flatMap(([work, listings]) => (works.has(work) ? [] : listings.map(([key]) => key)))
    : [...holding.keys];
  const leftovers = departing.filter((key) => wanted(key) && !arriving.has(key));
  if (relation !== 'follows') {
    const stale = [...holding.keys].filter((key) => !wanted(key) && !arriving.has(key));
    orphan(inventory, holding, [...leftovers.splice(0), ...stale]);
  }
  for (const key of leftovers) {
    const claim = wanted(key);
    if (claim) inventory.setClaim(key, unwanted(claim, 'Leftover', policy));
  }
  for (const [key, claim] of arriving) {
    const old = wanted(key);
    if (old?.digest !== claim.digest || old.sourceDigest !== claim.sourceDigest || old.unconfirmed) {
      inventory.setClaim(key, claim);
    } else inventory.setFilled(key, old, claim.filled);
  }

  const policyChanged = !jsonEqual(holding.policy, policy);
  const { placementUid = '', timeline = '', number = 0 } = assignment.revision ?? {};
  holding.digest = assignment.digest;
  // A withdrawal need not name a revision, and must not make the agent forget the one that it holds.
  if (timeline) holding.revision = { placementUid, timeline, number };
  holding.policy = policy;
  holding.knowsFilled = true;
  holding.withdrawn = assignment.withdrawn;
  holding.unknownToHub = undefined;
  inventory.saveHolding(holding, works);
  if (policyChanged || !holding.current) {
    for (const key of holding.keys)
      if (policyChanged || wanted(key)?.result?.state !== 'Applied') inventory.due.emit(key);
  }
  holding.current = true;
  if (policyChanged) inventory.flushSoon();
  return { outcome: relation === 'abandons' ? Receipt_Outcome.RELEASED : Receipt_Outcome.ACCEPTED, leftovers };
}
