import { SkeinError } from '@skein/common';
import { isApiError, messageOf } from '@skein/kube';
import { CommanderError } from 'commander';
import { note } from './output.ts';
import { paint } from './terminal.ts';

export const EXIT = {
  ok: 0,
  /** The command ran and its answer is no: different, not ready, a check failed, or the user declined. */
  no: 1,
  /** The command could not answer: bad usage or input, no hub, no rights. */
  error: 2,
} as const;

/** A fault in what the user typed or gave. The message names the cause and what to do. */
export function invalid(message: string, cause?: unknown): SkeinError {
  return new SkeinError('InvalidInput', message, { cause });
}

/** Ends a verb with {@link EXIT.no} and a plain sentence on standard error. */
export class AnswerIsNo extends Error {
  override readonly name = 'AnswerIsNo';
}

function advice(error: unknown): string {
  if (isApiError(error, 401)) return '\nThe hub refused your credentials. Renew them, or check --context.';
  if (isApiError(error, 403))
    return "\nAsk the hub's administrator for this right, or pass -n with a namespace of yours.";
  if (/ECONNREFUSED|ENOTFOUND|ETIMEDOUT|EHOSTUNREACH|EAI_AGAIN/.test(messageOf(error))) {
    return "\nCheck that the hub's API server is running, and that --kubeconfig and --context point at it.";
  }
  return '';
}

/** Tells the user about anything thrown, and gives the exit code. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.error;
  if (error instanceof AnswerIsNo) {
    note(error.message);
    return EXIT.no;
  }
  note(paint('bad', 'error:'), ` ${messageOf(error)}${advice(error)}`);
  return EXIT.error;
}
