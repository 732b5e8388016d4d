import type { Reason } from './reasons.ts';

/** A fault that the user can fix. Its message names the cause and what to do; retrying alone will not help. */
export class SkeinError extends Error {
  override readonly name = 'SkeinError';
  readonly code: Reason | 'InvalidInput';

  constructor(code: Reason | 'InvalidInput', message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
