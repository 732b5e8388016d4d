import { describePlacement } from '@skein/common';
import type { ApplyRecord, Claim, Result } from '../inventory/model.ts';

/**
 * Whose content is written when placements share an object. What is there stays while any of them still wants it;
 * after that the placement that wrote it goes first, and then the oldest claim.
 */
export function chooseClaim(claims: readonly Claim[], record: ApplyRecord | undefined): Claim | undefined {
  const unchanged = claims.filter(({ digest }) => digest === record?.digest);
  const candidates = unchanged.length > 0 ? unchanged : claims;
  return candidates.find(({ placement }) => placement === record?.placement) ?? candidates[0];
}

/** The result for a claim whose content is not the chosen one's. */
export function outvoted(claim: Claim, chosen: Claim): Result {
  const other = describePlacement(chosen.placement);
  return claim.sourceDigest === chosen.sourceDigest
    ? {
        state: 'Conflict',
        message: `${other} places it with different content: give both the same overrides and replicas, or select it in only one`,
      }
    : { state: 'Pending', message: `it is shared with ${other}, and changes once both have reached the same content` };
}
