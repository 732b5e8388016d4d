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
import type { Owner, AcceptedAssignment, ManifestRef, OwnerPhase } from './model.ts';
import type { Staged } from './staged-works.ts';
import { toPolicy } from './stored.ts';
import { revisionName, relateRevisions } from './revisions.ts';

export interface Answer {
  outcome: Receipt_Outcome;
  heldRevision?: string;
  message?: string;
  /** The keys of the objects that the previous assignment listed and this one does not. */
  leftovers: string[];
}

function removalAnnotation(json: string): string | undefined {
  try {
    return (JSON.parse(json) as KubeObject).metadata.annotations?.[ANNOTATIONS.whenRemoved];
  } catch {
    return undefined;
  }
}

/**
 * A copy of the owner in a phase in which it no longer wants the object. Without `policy`, the previous one is kept.
 */
export function unwanted(owner: Owner, phase: OwnerPhase, policy: AgentPolicy | undefined): Owner {
  const { placement, digest, sourceDigest, run } = owner;
  const annotated = owner.phase === 'Wanted' ? removalAnnotation(owner.json) : owner.annotated;
  const keep = policy ? policy.sync.whenRemoved === 'Keep' : owner.keep;
  return {
    placement,
    phase,
    digest,
    sourceDigest,
    json: '',
    annotated,
    keep,
    run,
    dryRun: policy?.sync.dryRun ?? owner.dryRun,
    serviceAccountName: (policy?.sync ?? owner).serviceAccountName,
  };
}

/** Marks the placement's objects as orphans. Removals that the hub has already ordered go ahead. */
function orphan(inventory: Inventory, accepted: AcceptedAssignment, keys: Iterable<string>): void {
  for (const key of keys) {
    const owner = inventory.ownerOf(key, accepted.placement);
    if (owner && owner.phase !== 'Removing') inventory.setOwner(key, unwanted(owner, 'Orphan', accepted.policy));
  }
}

/**
 * Accepts an assignment whole, or changes nothing. When it follows the accepted one, the cost depends only on the works
 * that differ.
 */
export function accept(inventory: Inventory, assignment: Assignment, staged: Staged): Answer {
  const { placement } = assignment;
  const policy = toPolicy(JSON.parse(Buffer.from(assignment.policyJson).toString() || '{}'));
  const before = inventory.assignments.get(placement);
  const heldWorks = before?.digest ? before.works : new Map<string, ManifestRef[]>();
  const wanted = (key: string): Owner | undefined => {
    const owner = inventory.ownerOf(key, placement);
    return owner?.phase === 'Wanted' ? owner : undefined;
  };

  const works = new Map<string, ManifestRef[]>();
  const arriving = new Map<string, Owner>();
  let lacksContent = false;
  for (const work of assignment.workDigests) {
    const manifests = heldWorks.has(work) && before?.knowsFilled ? undefined : staged.get(work);
    const refs = heldWorks.get(work) ?? manifests?.map((m): ManifestRef => [m.key, m.digest, m.sourceDigest]);
    if (!refs) return { outcome: Receipt_Outcome.INCOMPLETE, leftovers: [] };
    works.set(work, refs);
    for (const { key, digest, sourceDigest, json, filledJson, run } of manifests ?? []) {
      const same = wanted(key)?.digest === digest ? wanted(key) : undefined;
      const content = same ? same.json : json;
      lacksContent ||= !content;
      arriving.set(key, {
        placement,
        phase: 'Wanted',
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
  // A placement that returns during its withdrawal may start from an older, stable revision. Its objects were about to
  // be deleted, so the agent does not defend the newer revision.
  const returns =
    before?.withdrawn === true &&
    before.policy.sync.whenRemoved === 'Delete' &&
    before.revision?.placementUid === assignment.revision?.placementUid;
  const held = before?.keys.size && !returns ? before.revision : undefined;
  const relation = relateRevisions(held, assignment, () => Object.values(differing()).flat().length === 0);
  if (before && held && relation === 'behind') {
    const { changed, unlisted } = differing();
    before.unknownToHub = new Set(unlisted);
    const names = listSome([...changed, ...unlisted].map(describeObject), 3);
    const message = `The hub has other content for ${counted(changed.length, 'object')} and lacks ${unlisted.length}: ${names}.`;
    return { outcome: Receipt_Outcome.AHEAD, heldRevision: revisionName(held), message, leftovers: [] };
  }
  if (lacksContent) return { outcome: Receipt_Outcome.INCOMPLETE, leftovers: [] };

  const accepted = inventory.assignmentFor(placement);
  const departing = accepted.digest
    ? [...heldWorks].flatMap(([work, refs]) => (works.has(work) ? [] : refs.map(([key]) => key)))
    : [...accepted.keys];
  const leftovers = departing.filter((key) => wanted(key) && !arriving.has(key));
  if (relation !== 'follows') {
    const stale = [...accepted.keys].filter((key) => !wanted(key) && !arriving.has(key));
    orphan(inventory, accepted, [...leftovers.splice(0), ...stale]);
  }
  for (const key of leftovers) {
    const owner = wanted(key);
    if (owner) inventory.setOwner(key, unwanted(owner, 'Leftover', policy));
  }
  for (const [key, owner] of arriving) {
    const old = wanted(key);
    if (old?.digest !== owner.digest || old.sourceDigest !== owner.sourceDigest || old.unconfirmed) {
      inventory.setOwner(key, owner);
    } else inventory.setFilled(key, old, owner.filled);
  }

  const policyChanged = !jsonEqual(accepted.policy, policy);
  const { placementUid = '', timeline = '', number = 0 } = assignment.revision ?? {};
  accepted.digest = assignment.digest;
  // A withdrawal need not name a revision, and must not make the agent forget the one that it holds.
  if (timeline) accepted.revision = { placementUid, timeline, number };
  accepted.policy = policy;
  accepted.knowsFilled = true;
  accepted.withdrawn = assignment.withdrawn;
  accepted.unknownToHub = undefined;
  inventory.saveAssignment(accepted, works);
  if (policyChanged || !accepted.current) {
    for (const key of accepted.keys)
      if (policyChanged || wanted(key)?.result?.state !== 'Applied') inventory.due.emit(key);
  }
  accepted.current = true;
  if (policyChanged) inventory.flushSoon();
  return { outcome: relation === 'abandons' ? Receipt_Outcome.RELEASED : Receipt_Outcome.ACCEPTED, leftovers };
}
