import type { AgentPolicy, ManifestState } from '@skein/common';
import type { DriftedField } from '../fields/differences.ts';
import type { FieldPolicy } from '../fields/field-policy.ts';
import type { Live, PodProblem } from './observed.ts';

/**
 * An owner is `Leftover` until the hub sends a Removal, or `Orphan` until it sends a Prune. Either message makes it
 * `Removing`, the only phase in which the agent deletes anything.
 */
export const OWNER_PHASES = ['Wanted', 'Leftover', 'Orphan', 'Removing'] as const;
export type OwnerPhase = (typeof OWNER_PHASES)[number];

export interface Result {
  state: ManifestState;
  message?: string;
  drift?: DriftedField[];
  driftTruncated?: boolean;
}

/**
 * A placement that owns an object, with the manifest that it wants. An object is removed when its last owner is. A
 * changed manifest makes a new `Owner`, so `result` always describes this one.
 */
export interface Owner {
  readonly placement: string;
  readonly phase: OwnerPhase;
  readonly digest: string;
  readonly sourceDigest: string;
  /** The manifest, while it is wanted. */
  readonly json: string;
  /** The fields that the hub's API server filled in, as `Filled` text. No digest covers it, so it changes in place. */
  filled?: string | undefined;
  /**
   * Set once the object is not wanted: the manifest's `skein.dev/when-removed`, and then the placement's last policy.
   */
  readonly annotated?: string | undefined;
  readonly keep?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  readonly serviceAccountName?: string | undefined;
  /** Under `Removing`: the keys of objects that referred to it, and may have been released. */
  readonly usedBy?: string[] | undefined;
  /** Under `Removing`: it goes only because the revision that added it was taken back. */
  readonly undone?: boolean | undefined;
  /** For a Job or Pod: the hub's identifier for this run, if the hub sent one. */
  readonly run?: string | undefined;
  /** What the last reconcile found. It is not stored. */
  result?: Result;
  /**
   * The owner was loaded after a crash that lost its assignment. The agent does not act on it until the hub confirms
   * it.
   */
  unconfirmed?: boolean;
}

/** What the agent last wrote. Without `uid`, it is about to create the object. */
export interface ApplyRecord {
  uid?: string | undefined;
  placement?: string;
  /** The digest of the applied manifest. */
  digest?: string;
  /** The owner's `filled` at the time of the write. */
  filled?: string | undefined;
  /** The digest of the values that the agent managed after the write. Unset when only a dry run can detect drift. */
  owned?: string | undefined;
  adopted?: boolean | undefined;
  /** The object's UID, if it had been released and was taken back. It is stored before that write. */
  resumed?: string | undefined;
  /** For a Job or Pod: a digest of what it runs, and its last status once it has finished. */
  runs?: string | undefined;
  finished?: string | undefined;
  /** For a ServiceAccount: the pull secrets that came from the hub. */
  pullSecrets?: string[] | undefined;
  /** The value of `Live.added` when the object last showed no drift. */
  added?: string | undefined;
  /** The member's changes that cannot be undone, and that were written in place of the manifest's values. */
  kept?: DriftedField[] | undefined;
  /** The applied manifest. It is kept here only while a newer one has yet to be applied. */
  json?: string | undefined;
  /** For a Job with a TTL: when the create was about to be sent. It is cleared when the answer arrives. */
  sentAtMs?: number | undefined;
  /**
   * When each drifted field was first seen, under `whenDrifted: Report`. It is stored so that a restart keeps the
   * times.
   */
  driftSeen?: Pick<DriftedField, 'path' | 'firstSeen'>[] | undefined;
}

/** What the agent knows of one object. Only `owners` and `record` are stored. */
export interface Entry {
  readonly key: string;
  /** Oldest first. */
  owners: Owner[];
  record?: ApplyRecord | undefined;
  /** The object is newly assigned and has never been tried, so the agent creates it without reading first. */
  fresh?: boolean;
  fieldPolicy?: FieldPolicy;
  /** `undefined` when the object is absent or has not been seen. */
  live?: Live | undefined;
  /** The newest resource version seen. `seenAt` is the observer's counter at that moment. */
  version?: string | undefined;
  seenAt?: number;
  /** The watch showed it being deleted, so its last status is known. */
  sawDeletion?: boolean;
  /** The last finished Job or Pod seen under this name. It can finish and go before its creation is recorded. */
  lastRun?: Pick<Live, 'uid' | 'digest' | 'observed'> | undefined;
  pods?: PodProblem[] | undefined;
  /** A PersistentVolumeClaim that is pending only because no pod uses it yet. */
  awaitsConsumer?: boolean | undefined;
  /** How many reconciles in a row have asked to be polled. It sets the back-off. */
  tries?: number;
  /**
   * A digest of the last refusal that no member edit explains, so that the search by dry runs is not repeated at each
   * try.
   */
  unsettled?: string | undefined;
  /** While `record.kept` is set: when to check again whether those changes can be undone. */
  recheckAtMs?: number | undefined;
  repairBackoff?: { repairs: number; lastAt: number } | undefined;
}

export interface Revision {
  placementUid: string;
  timeline: string;
  number: number;
}

/** A manifest without its content. */
export type ManifestRef = [key: string, digest: string, sourceDigest: string];

/** The last assignment that the agent accepted for one placement. */
export interface AcceptedAssignment {
  readonly placement: string;
  /** Empty when part of the assignment is lost, so that the hub sends it again. */
  digest: string;
  revision?: Revision | undefined;
  policy: AgentPolicy;
  withdrawn: boolean;
  /** False when the placement is missing from the hub's Roster. All its objects are then orphans. */
  rostered: boolean;
  works: Map<string, ManifestRef[]>;
  /** Unset when an older agent stored the works without `filled`. The hub must then send them again. */
  knowsFilled?: boolean;
  /** The keys of the objects that the placement owns, apart from orphans. They are not stored. */
  readonly keys: Set<string>;
  /** While the agent is ahead of the hub: the keys that the hub lacks. */
  unknownToHub?: Set<string> | undefined;
  /** The hub has sent this assignment on the present stream, so no newer one exists. */
  current?: boolean;
}
