import type { CheckStatus, Placement, PlacementBinding, StageCheck } from '@skein/common';
import type { CheckView, Severity } from './views.ts';

const SEVERITIES: Record<CheckStatus['state'], Severity> = {
  Pending: 'idle',
  Unknown: 'unknown',
  Passing: 'busy',
  Passed: 'good',
  Failed: 'bad',
};

function boundsOf({ min, max }: StageCheck): string {
  if (min === undefined) return `at most ${max}`;
  return max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

export function checkViews({ spec, status }: PlacementBinding, placement: Placement): CheckView[] | undefined {
  if (!status?.checks) return undefined;
  const { revision, stage, results } = status.checks;
  const checks = placement.spec.rollout?.stages?.find(({ name }) => name === stage)?.checks;
  return results.map(({ state, ...result }) => {
    const check = checks?.find(({ name }) => name === result.name);
    return {
      ...result,
      cluster: spec.clusterName,
      revision,
      reason: state,
      severity: SEVERITIES[state],
      bounds: check && boundsOf(check),
    };
  });
}
