import { truncate } from '@skein/common';
import type { Condition } from '@skein/kube';

/** The conditions of a ResourceInterpreter, given what is wrong with its spec and its longest-failing call. */
export function interpreterConditions(problems: string[], failure: string | undefined): Condition[] {
  return [
    problems.length > 0
      ? { type: 'Valid', status: 'False', reason: 'Invalid', message: truncate(problems.join('; '), 2048) }
      : { type: 'Valid', status: 'True', reason: 'Valid' },
    failure
      ? { type: 'Failing', status: 'True', reason: 'InterpreterFailed', message: failure }
      : { type: 'Failing', status: 'False', reason: 'NoFailures' },
  ];
}
