import { configDigestsOf, describePlacement, isSameVersion } from '@skein/common';
import { parseJson, type KubeObject } from '@skein/kube';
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

export interface Standing {
  /** It is a ClusterPlacement that wins over Placements. */
  precedes: (owner: Owner) => boolean;
  /** It writes as a service account. */
  hasAccount: (owner: Owner) => boolean;
}

/**
 * The owners that want the manifest to apply, and those of them whose policies count. The first of each is the one that
 * the write is made for. If one of them writes with the agent's rights, no other's account can have it refused.
 */
export function shareOut(
  owners: readonly Owner[],
  record: ApplyRecord | undefined,
  { precedes, hasAccount }: Standing,
): { agreeing: Owner[]; deciding: Owner[] } {
  const counts = (owner: Owner): boolean => precedes(owner) || !owners.some(precedes);
  const chosen = chooseOwner(owners.filter(counts), record);
  if (!chosen) return { agreeing: [], deciding: [] };
  const alike = [chosen, ...owners.filter((owner) => owner !== chosen && owner.digest === chosen.digest)];
  const agreeing = alike.toSorted((a, b) => Number(hasAccount(a)) - Number(hasAccount(b)));
  return { agreeing, deciding: agreeing.filter(counts) };
}

/** Whether both restart a workload for its config, and only one has reached a change to that. */
function differInConfig(...owners: [Owner, Owner]): boolean {
  const [a, b] = owners.map(({ json }) => (json ? configDigestsOf(parseJson<KubeObject>(json)) : undefined));
  return a !== undefined && b !== undefined && a !== b;
}

/** The result for an owner whose manifest differs from the chosen owner's. `overruled` means that the chosen one precedes it. */
export function conflictResult(owner: Owner, chosen: Owner, overruled: boolean = false): Result {
  const other = describePlacement(chosen.placement);
  const sameSource = isSameVersion(owner.sourceDigest, chosen.sourceDigest) && !differInConfig(owner, chosen);
  if (overruled && sameSource) {
    const message = `${other} places it, and a Placement cannot change that: keep it out of this one's overrides, or omit it`;
    return { state: 'Conflict', message };
  }
  return sameSource
    ? {
        state: 'Conflict',
        message: `${other} places it with different content: give both the same overrides, replicas and sync.whenConfigChanges, or select it in only one`,
      }
    : { state: 'Pending', message: `it is shared with ${other}, and changes once both have reached the same content` };
}
