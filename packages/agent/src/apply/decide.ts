import { ANNOTATIONS, type AgentPolicy } from '@skein/common';
import { MARKS } from '../fields/marks.ts';
import type { ApplyRecord, Result } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';

export interface DecisionInput {
  /** `undefined` when the object is known to be absent. */
  live: Live | undefined;
  record: ApplyRecord | undefined;
  digest: string;
  sync: AgentPolicy['sync'];
  hub: string;
  /** The hub has confirmed that the agent's manifest is the latest one. */
  current: boolean;
  /** Repairs are being backed off. */
  backingOff: boolean;
  /** For a Job or Pod: a digest of what the manifest runs. */
  runs: string | undefined;
  /** For a Job or Pod: the hub's identifier for this run, if the hub sent one. */
  run?: string | undefined;
  /** The Job may have finished and been deleted by its TTL while the agent was not watching. */
  mayHaveFinished: boolean;
  /** The agent stopped while it was creating the Job, and enough time has passed for the Job's TTL to delete it. */
  mayHaveRun?: boolean;
}

/**
 * - `restore` creates what someone deleted, and `repair` overwrites what someone changed.
 * - `compare` asks by a dry run whether there is drift.
 * - `resume` takes up what this hub released.
 */
export type Action = 'create' | 'restore' | 'update' | 'repair' | 'compare' | 'resume' | 'adopt' | 'adopt-if-same';

export const APPLIED: Result = { state: 'Applied' };

const UNKNOWN_OUTCOME: Result = {
  state: 'ApplyFailed',
  message:
    'it was cleaned up while the agent was not watching, so its outcome is unknown and it is not run again: ' +
    'to run it, delete it on the hub and create it anew',
};

const EARLIER_RUN: Result = {
  state: 'AlreadyExists',
  message:
    'it was created anew on the hub, and an earlier run was kept on the member: delete that there to run this one',
};

function whenAbsent({
  record,
  digest,
  sync,
  backingOff,
  runs,
  mayHaveFinished,
  mayHaveRun,
}: DecisionInput): Action | Result {
  if (mayHaveRun && record?.runs === runs) return UNKNOWN_OUTCOME;
  if (record?.finished !== undefined) {
    if (record.runs === runs) return APPLIED;
    if (sync.whenImmutable === 'Recreate') return 'create';
    const message = 'it has already run with another template: rename it, or set sync.whenImmutable to Recreate';
    return { state: 'ImmutableField', message };
  }
  if (record?.uid === undefined) return 'create';
  if (mayHaveFinished && record.runs === runs) return UNKNOWN_OUTCOME;
  if (record.digest !== digest) return 'create';
  if (sync.whenDrifted === 'Repair' && !backingOff) return 'restore';
  const message = backingOff
    ? 'something on the member keeps deleting it, so it is restored less and less often: stop what deletes it'
    : 'it was deleted on the member: set sync.whenDrifted to Repair, or change it on the hub, to restore it';
  return { state: 'Drifted', message };
}

function whenNotOurs(live: Live, { sync, hub, run }: DecisionInput): Action | Result {
  if (live.releasedBy === hub) return run && live.run && live.run !== run ? EARLIER_RUN : 'resume';
  if (sync.whenAlreadyExists !== 'Refuse') return sync.whenAlreadyExists === 'Adopt' ? 'adopt' : 'adopt-if-same';
  const message =
    'the member already has it, and Skein did not create it: delete it there, or set sync.whenAlreadyExists to ' +
    'AdoptIfSame or Adopt';
  return { state: 'AlreadyExists', message };
}

/** What to do about one wanted object: an action, or the result when there is nothing to do. */
export function decide(input: DecisionInput): Action | Result {
  const { live, record, digest, sync, hub, current, backingOff } = input;
  if (!live) return whenAbsent(input);
  if (live.hub !== undefined && live.hub !== hub) {
    const message =
      `another Skein hub (${live.hub}) owns it: remove it from that hub's placement or, if that hub is gone, ` +
      `remove the label ${MARKS.hub} on the member and set sync.whenAlreadyExists to Adopt`;
    return { state: 'Conflict', message };
  }
  if (live.held) {
    return {
      state: 'Held',
      message: `it is held on the member: remove the annotation ${ANNOTATIONS.hold} there to resume`,
    };
  }
  const recorded = record?.uid === live.uid;
  const written = recorded && record.digest === digest;
  if (live.terminating) {
    if (written && record.finished !== undefined) return APPLIED;
    return {
      state: 'Pending',
      message: 'it is being deleted on the member, and is created again once its finalizers are done',
    };
  }
  if (!recorded && live.hub !== hub) return whenNotOurs(live, input);
  if (written && record.owned === live.owned) return APPLIED;
  if (!current && !recorded && record?.uid !== undefined) {
    // Wait for the hub. If it has dropped the object meanwhile, taking over the recreated one would get that deleted.
    return { state: 'Pending', message: 'someone has recreated it on the member; waiting for the hub' };
  }
  if (!current && live.digest !== undefined && live.digest !== digest && live.digest !== record?.digest) {
    return { state: 'Pending', message: 'the member has content that the agent did not store; waiting for the hub' };
  }
  if (written) return sync.whenDrifted === 'Report' || backingOff || record.owned === undefined ? 'compare' : 'repair';
  return live.digest === digest ? 'compare' : 'update';
}
