import type { AgentPolicy, ManifestState } from '@skein/common';
import type { DriftedField } from '../fields/differences.ts';
import type { Lens } from '../fields/lens.ts';
import type { Live, PodProblem } from './observed.ts';

/**
 * `Leftover` waits for the hub's Removal and `Orphan` for its Prune. Either makes it `Removing`, the only standing
 * under which anything is deleted.
 */
export const STANDINGS = ['Wanted', 'Leftover', 'Orphan', 'Removing'] as const;
export type Standing = (typeof STANDINGS)[number];

export interface Result {
  state: ManifestState;
  message?: string;
  drift?: DriftedField[];
  driftTruncated?: boolean;
}

/** One placement's hold on one object. A change makes a new claim, so a result always describes its own claim. */
export interface Claim {
  readonly placement: string;
  readonly standing: Standing;
  readonly digest: string;
  readonly sourceDigest: string;
  /** The manifest, while it is wanted. */
  readonly json: string;
  /** A `Filled` as text, if the hub said. It can change within one claim, since no digest covers it. */
  filled?: string | undefined;
  /** Once it is not wanted: the manifest's `skein.dev/when-removed`, and the placement's last policy. */
  readonly annotated?: string | undefined;
  readonly keep?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  /** Under `Removing`: the keys of objects that referred to it, and may have been released. */
  readonly usedBy?: string[] | undefined;
  /** For a Job or Pod: which run it is, if the hub said. */
  readonly run?: string | undefined;
  /** Not stored. */
  result?: Result;
  /** Loaded without the assignment that it came in, after a crash. It is not acted on until the hub confirms it. */
  unconfirmed?: boolean;
}

/** What the agent last wrote. Without `uid`, it is about to create the object. */
export interface ApplyRecord {
  uid?: string | undefined;
  placement?: string;
  /** Of the manifest. */
  digest?: string;
  /** The claim's at the time. */
  filled?: string | undefined;
  /** Of the values that the write came to own. Unset when only a dry run can tell whether they are intact. */
  owned?: string | undefined;
  adopted?: boolean | undefined;
  /** For a Job or Pod: a digest of what it runs, and its last status once it has finished. */
  runs?: string | undefined;
  finished?: string | undefined;
  /** For a ServiceAccount: the pull secrets that came from the hub. */
  pullSecrets?: string[] | undefined;
  /** The list items that others had added when the object was last as written: see `Live.added`. */
  added?: string | undefined;
  /** The member's changes that cannot be undone, and that were written in place of the manifest's values. */
  kept?: DriftedField[] | undefined;
  /** The manifest, while a newer one has yet to be written. */
  json?: string | undefined;
  /** For a Job that cleans itself up: when it was about to be created, until the answer is known. */
  sentAtMs?: number | undefined;
  /** Under `Report`, so that a restart keeps the times. */
  driftSeen?: Pick<DriftedField, 'path' | 'firstSeen'>[] | undefined;
}

/** One object. Only `claims` and `record` are stored. */
export interface Entry {
  readonly key: string;
  /** Oldest first. */
  claims: Claim[];
  record?: ApplyRecord | undefined;
  /** Just assigned and never tried, so most likely not on the member. */
  fresh?: boolean;
  lens?: Lens;
  /** `undefined` when the object is absent or has not been seen. */
  live?: Live | undefined;
  /** The newest resource version seen, and when by the observer's count. */
  version?: string | undefined;
  seenAt?: number;
  /** The watch showed it being deleted, so its last status is known. */
  sawDeletion?: boolean;
  /** The last finished Job or Pod seen under this name. It can finish and go before its creation is recorded. */
  lastRun?: Pick<Live, 'uid' | 'digest' | 'observed'> | undefined;
  pods?: PodProblem[] | undefined;
  /** A PersistentVolumeClaim that is pending only because no pod uses it yet. */
  awaitsConsumer?: boolean | undefined;
  /** Tries in a row that have left something to wait for. */
  tries?: number;
  /** A digest of the last refusal that no edit on the member explains, so that it is not looked into at each try. */
  unsettled?: string | undefined;
  /** While values of the member's are kept: when to ask again whether they can be undone. */
  recheckAtMs?: number | undefined;
  fight?: { repairs: number; lastAt: number } | undefined;
}

export interface Revision {
  placementUid: string;
  timeline: string;
  number: number;
}

/** A manifest without its content. */
export type Listing = [key: string, digest: string, sourceDigest: string];

/** The assignment held for one placement. */
export interface Holding {
  readonly placement: string;
  /** Empty when part of the assignment is lost, so that the hub sends it again. */
  digest: string;
  revision?: Revision | undefined;
  policy: AgentPolicy;
  withdrawn: boolean;
  /** False when the hub no longer knows the placement: all that it holds is then orphaned. */
  rostered: boolean;
  works: Map<string, Listing[]>;
  /** Unset when an older agent took the works, and ignored what was filled in. The hub must then send them again. */
  knowsFilled?: boolean;
  /** Not stored: the keys that it claims, orphans aside. */
  readonly keys: Set<string>;
  /** While the agent is ahead of the hub: the keys that the hub lacks. */
  unknownToHub?: Set<string> | undefined;
  /** The hub has sent it on this stream, so nothing newer exists. */
  current?: boolean;
}
