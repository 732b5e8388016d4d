import { count, list, object, oneOf, optional, text, time, type Static } from './schema.ts';

/** Each is also the reason of an Event, and a value of the label `step` of `skein_rollout_steps_total`. */
export const ROLLOUT_STEPS = [
  'RolloutStarted',
  'StageStarted',
  'StageFrozen',
  'StageSoaking',
  'ChecksPassed',
  'StageAwaitingApproval',
  'StageApproved',
  'StagePassed',
  'RolloutHalted',
  'RolloutResumed',
  'RolloutCompleted',
  'RolloutRolledBack',
] as const;

const entry = object('One step of a rollout.', {
  time: time('When the hub recorded it.'),
  revision: count('The revision that was rolling out.'),
  step: oneOf('What happened.', ROLLOUT_STEPS),
  stage: optional(text('The stage that it happened in.')),
  message: optional(text('The details.')),
  claimedBy: optional(
    text('For an approval: the user that the annotation skein.dev/approved-by named. The hub cannot verify it.'),
  ),
});

export const timeline = list('The latest steps of rollouts, oldest first.', entry);

export type TimelineEntry = Static<typeof entry>;

const PREDICATES: Record<TimelineEntry['step'], string> = {
  RolloutStarted: 'began to roll out',
  StageStarted: 'entered stage',
  StageFrozen: 'met a freeze in stage',
  StageSoaking: 'began to soak in stage',
  ChecksPassed: 'passed the checks of stage',
  StageAwaitingApproval: 'began to wait for approval in stage',
  StageApproved: 'was approved for stage',
  StagePassed: 'passed stage',
  RolloutHalted: 'was halted in stage',
  RolloutResumed: 'went on in stage',
  RolloutCompleted: 'became the stable revision',
  RolloutRolledBack: 'is a rollback',
};

/** Completes "revision 4 …". */
export function describeStep({ step, stage, message, claimedBy }: TimelineEntry): string {
  const user = claimedBy ? `by ${JSON.stringify(claimedBy)} (an unverified name)` : 'by someone who left no name';
  const statement = [PREDICATES[step] ?? step, stage, step === 'StageApproved' && user].filter(Boolean).join(' ');
  return message ? `${statement}: ${message}` : statement;
}
