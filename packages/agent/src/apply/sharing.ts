import { describePlacement } from '@skein/common';
import type { ApplyRecord, Owner, Result } from '../inventory/model.ts';

/**
 * Chooses whose manifest is applied when placements share an object. The applied manifest stays while any owner wants
 * it. After that the placement that applied it is preferred, and then the oldest owner.
 */
export function chooseOwner(owners: readonly Owner[], record: ApplyRecord | undefined): Owner | undefined {
  const unchanged = owners.filter(({ digest }) => digest === record?.digest);
  const candidates = unchanged.length > 0 ? unchanged : owners;
  return candidates.find(({ placement }) => placement === record?.placement) ?? candidates[0];
}

/** The result for an owner whose manifest differs from the chosen owner's. */
export function conflictResult(owner: Owner, chosen: Owner): Result {
  const other = describePlacement(chosen.placement);
  return owner.sourceDigest === chosen.sourceDigest
    ? {
        state: 'Conflict',
        message: `${other} places it with different content: give both the same overrides and replicas, or select it in only one`,
      }
    : { state: 'Pending', message: `it is shared with ${other}, and changes once both have reached the same content` };
}
