import { groupKindOfKey, listSome, truncate } from '@skein/common';
import { isApiError, isRecord, messageOf, type ApiError } from '@skein/kube';
import type { Result } from '../inventory/model.ts';

const IMMUTABLE =
  /immutable|may not change once set|may not be changed|cannot change roleRef|updates to .* are forbidden|pod updates may not change/i;
const DENIED_BY_RBAC = /cannot \w+ resource "|attempting to grant RBAC permissions/;
const MESSAGE_LENGTH = 700;

/** The fields that an error says cannot change. The manifest may be invalid as well. */
export function immutableFields(error: unknown): string[] | undefined {
  const causes = isApiError(error, 422) ? (error.details.causes ?? []) : [];
  // Skip the quoted value at the start of a message, since it may contain any words.
  const immutable = causes.filter(({ message = '' }) =>
    IMMUTABLE.test(message.replace(/^Invalid value: .*["}\]]: /s, '')),
  );
  if (immutable.length === 0) return undefined;
  return [...new Set(immutable.map(({ field }) => field ?? 'a field'))];
}

export function immutableResult(fields: readonly string[], advice: string): Result {
  return { state: 'ImmutableField', message: `${listSome(fields)} cannot be changed: ${advice}` };
}

/**
 * Describes an error about a Secret without its text, since the API server and webhooks may quote the values that they
 * refuse, in any encoding.
 */
function outline(error: ApiError): string {
  const webhook = /^(?:Internal error occurred: failed calling|admission) webhook "[\w.-]+"/.exec(error.message)?.[0];
  const policy = /ValidatingAdmissionPolicy '[\w.-]+'/.exec(error.message)?.[0];
  const known = /exceeded quota: [\w.-]+|because it is being terminated/.exec(error.message)?.[0];
  const fields = (error.details.causes ?? []).flatMap(({ field, reason }) => (field ? [`${field}: ${reason}`] : []));
  const parts = [`${error.code} ${error.reason}`.trim(), webhook, policy, known, ...fields].filter(Boolean);
  return `${parts.join('; ')} (the rest is hidden, since it may quote the Secret)`;
}

/** Whether the error is an outage. The status code alone cannot tell, since a webhook may refuse with any code. */
function isOutage({ code, message }: ApiError): boolean {
  if (message.startsWith('admission webhook')) return false;
  return (
    [401, 429, 502, 503, 504].includes(code) ||
    (code === 500 && /^(rpc error: .*)?etcdserver: (?!request is too large)/.test(message))
  );
}

/** A webhook or an admission policy refused the request, as opposed to validation. */
export function isAdmissionDenial(error: unknown): boolean {
  return (
    isApiError(error) && /^admission webhook |ValidatingAdmissionPolicy '[\w.-]+'.* denied request/.test(error.message)
  );
}

/**
 * The member's reasons for refusing an object, without values and list indexes, so that they can be compared between
 * two versions of the object. `undefined` for any other failure.
 */
export function objectionsOf(error: unknown): string[] | undefined {
  if (!isApiError(error)) return undefined;
  if (isAdmissionDenial(error)) return [error.message];
  const causes = error.code === 422 ? (error.details.causes ?? []) : [];
  if (causes.length === 0 || causes.some(({ field }) => field === 'metadata.uid')) return undefined;
  return causes.map(({ field = '', message = '' }) => {
    const [rule] = message.replace(/^Invalid value: .*["}\]]: /, '').split('\n');
    return `${field}: ${rule}`.replaceAll(/\[\d+\]/g, '');
  });
}

/** A failed request in words for users. `account` is the user that it may have been made as. */
export function explainFailure(key: string, error: unknown, account?: string): Result {
  if (!isApiError(error)) {
    // An outage is not a fault of the manifest. A refusal to store the agent's state is no outage, and needs someone to
    // act.
    const refused = isRecord(error) && isApiError(error['cause']);
    return { state: refused ? 'ApplyFailed' : 'Pending', message: truncate(messageOf(error), MESSAGE_LENGTH) };
  }
  if (error.code === 409 && error.reason === 'Conflict') {
    return { state: 'Pending', message: 'it changes on the member faster than it can be written; trying again' };
  }
  if (isOutage(error))
    return { state: 'Pending', message: `the member's API server answers ${error.code}; trying again` };
  const secret = groupKindOfKey(key) === '/Secret';
  if (error.code === 403 && DENIED_BY_RBAC.test(error.message) && !error.message.startsWith('admission webhook')) {
    const cause = truncate(error.message.replaceAll(/\s+/g, ' '), MESSAGE_LENGTH);
    const advice =
      account && error.message.includes(`"${account}"`)
        ? "have that granted to the Placement's service account on the member, or do not place it"
        : "widen the agent's RBAC on the member, or place it elsewhere";
    return { state: 'Forbidden', message: `${cause}: ${advice}` };
  }
  const cause = truncate(secret ? outline(error) : error.message, MESSAGE_LENGTH);
  const unknownField = /field not declared in schema/.test(error.message);
  const advice = unknownField
    ? ": the member's schema lacks this field, so upgrade it or remove the field by an override"
    : '';
  return { state: 'ApplyFailed', message: `the member refused it: ${cause}${advice}` };
}
