import type { Revision } from './model.ts';

export interface Offer {
  revision?: Revision | undefined;
  ancestry: readonly Revision[];
  withdrawn: boolean;
  final: boolean;
  rewindFrom: string;
}

/**
 * - `follows`: the ordinary case.
 * - `replaces`: accepted from a hub that does not know the revision held, so what it does not list is orphaned.
 * - `abandons`: such a hub withdraws, and everything is orphaned.
 * - `behind`: refused.
 */
export type RevisionRelation = 'follows' | 'replaces' | 'abandons' | 'behind';

export function revisionName({ timeline, number }: Revision): string {
  return `${timeline}.${number}`;
}

/** How an assignment relates to the revision held. `listsAllHeld` is asked only when the revisions do not settle it. */
export function relateRevisions(
  held: Revision | undefined,
  offer: Offer,
  listsAllHeld: () => boolean,
): RevisionRelation {
  if (!held) return 'follows';
  if (offer.final && offer.revision?.placementUid === held.placementUid) return 'follows';
  if (offer.ancestry.some(({ timeline, number }) => timeline === held.timeline && number >= held.number)) {
    return 'follows';
  }
  if (offer.withdrawn) return 'abandons';
  return offer.rewindFrom === revisionName(held) || listsAllHeld() ? 'replaces' : 'behind';
}
