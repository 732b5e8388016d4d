import { describeStep, ROLLOUT_STEPS, type Placement, type TimelineEntry } from '@skein/common';
import { lazily, type EventRecorder } from '@skein/kube';
import { Counter } from 'prom-client';

/** Every series begins at zero, so that an alert on an increase sees the first step. */
export const rolloutSteps = lazily(() => {
  const counter = new Counter({
    name: 'skein_rollout_steps_total',
    help: "Steps that rollouts have taken, by the reason of each one's Event.",
    labelNames: ['step'],
  });
  for (const step of ROLLOUT_STEPS) counter.inc({ step }, 0);
  return counter;
});

const WARNINGS = new Set<TimelineEntry['step']>(['RolloutHalted', 'RolloutRolledBack']);

/** Gives each step that has just been stored its Event and its count. */
export function announceSteps(events: EventRecorder, placement: Placement, steps: readonly TimelineEntry[]): void {
  for (const entry of steps) {
    rolloutSteps().inc({ step: entry.step });
    const type = WARNINGS.has(entry.step) ? 'Warning' : 'Normal';
    events.record(placement, type, entry.step, `revision ${entry.revision} ${describeStep(entry)}`);
  }
}
