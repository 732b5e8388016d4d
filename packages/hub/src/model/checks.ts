import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  CheckResult_State as State,
  MAX_CHECKS,
  truncate,
  type CheckReport,
  type CheckResults,
  type ChecksSchema,
  type CheckStatus,
} from '@skein/common';

export type ChecksMessage = MessageInitShape<typeof ChecksSchema> & { round: string };

/** What an agent last said of a round of checks. */
export interface CheckProgress extends CheckResults {
  round: string;
  /** How long after the round began the last check has its first query. */
  delayMs: number;
}

const STATES: Partial<Record<State, CheckStatus['state']>> = {
  [State.PENDING]: 'Pending',
  [State.PASSING]: 'Passing',
  [State.PASSED]: 'Passed',
  [State.FAILED]: 'Failed',
};

/** No agent can put its deadline off by more than this. */
const MAX_DELAY_MS = 86_400_000;

export function readCheckReport({ round, revision, stage, results }: CheckReport): CheckProgress {
  const kept = results.slice(0, MAX_CHECKS);
  return {
    round: truncate(round, 64),
    revision,
    stage: truncate(stage, 63),
    delayMs: Math.min(Math.max(0, ...kept.map(({ delayMs }) => delayMs || 0)), MAX_DELAY_MS),
    results: kept.map(({ name, state, value, message }) => ({
      name: truncate(name, 63),
      state: STATES[state] ?? 'Unknown',
      value: value === undefined ? undefined : String(Number(value.toPrecision(6))),
      message: truncate(message, 320) || undefined,
    })),
  };
}
