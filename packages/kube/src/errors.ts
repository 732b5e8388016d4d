import { isRecord } from './json.ts';

export interface StatusCause {
  reason?: string;
  message?: string;
  field?: string;
}

/** The API server's `Status` object. */
export interface ApiStatus {
  code?: number;
  reason?: string;
  message?: string;
  details?: { kind?: string; name?: string; causes?: StatusCause[]; retryAfterSeconds?: number };
}

/** An answer of the API server other than success. A failure to reach it is a plain `Error`. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** `NotFound`, `AlreadyExists`, `Conflict`, `Invalid`, `Forbidden` and so on; empty when the server gave none. */
  readonly reason: string;
  readonly details: NonNullable<ApiStatus['details']>;

  constructor(status: ApiStatus) {
    super(status.message ?? `the API server answered ${status.code}`);
    this.code = status.code ?? 500;
    this.reason = status.reason ?? '';
    this.details = status.details ?? {};
  }
}

export function isApiError(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && (codes.length === 0 || codes.includes(error.code));
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  if (!isRecord(error)) return String(error);
  const text = [error['message'], error['code']].find((part) => typeof part === 'string' && part !== '');
  return typeof text === 'string' ? text : 'unknown error';
}

/** For `.catch`: turns the given answers into `undefined`. */
export function ignoreCodes(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!isApiError(error, ...codes)) throw error;
    return undefined;
  };
}
