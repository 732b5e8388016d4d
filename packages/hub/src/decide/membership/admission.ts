// Who may join. A MemberCluster is written before its token's record, and names that token. So a hub that dies between
// the two writes loses no use of the token and gives none away, and the agent can simply ask again.
import { timingSafeEqual } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import { ANNOTATIONS, hashTokenSecret, type JoinToken, type MemberCluster, type TokenRecord } from '@skein/common';
import { timestamp } from '@skein/kube';
import type { AgentCertificate, Enrolled } from '../../model/enrolment.ts';
import { howToRejoin, Refusal } from '../../model/refusal.ts';

const NEW_TOKEN = 'make a new one with "kubectl skein token create"';

export type Use = TokenRecord['usedBy'][number];

export interface Join extends Enrolled {
  token: JoinToken;
}

function sameSecret({ secret }: JoinToken, { secretHash }: TokenRecord): boolean {
  const [given, stored] = [Buffer.from(hashTokenSecret(secret)), Buffer.from(String(secretHash))];
  return given.length === stored.length && timingSafeEqual(given, stored);
}

/**
 * Returns the record if the token is genuine and has not expired. Only a caller with the right secret learns of expiry.
 */
export function checkToken(token: JoinToken, record: TokenRecord | undefined, nowMs: number): TokenRecord {
  if (!record || !sameSecret(token, record))
    throw new Refusal(status.UNAUTHENTICATED, `the join token is wrong or has been deleted: ${NEW_TOKEN}`);
  if (!(nowMs < Date.parse(record.expiresAt)))
    throw new Refusal(status.UNAUTHENTICATED, `the join token expired at ${record.expiresAt}: ${NEW_TOKEN}`);
  return record;
}

export function useKey({ cluster, enrolment }: Use): string {
  return `${cluster}/${enrolment}`;
}

/** The use of a token that created this MemberCluster. */
export function useOf({ metadata }: MemberCluster): Use {
  return { cluster: metadata.name, enrolment: metadata.annotations?.[ANNOTATIONS.enrolment] ?? '' };
}

/**
 * Returns `repeat` when this key has already joined with this token and only needs its certificate. Throws a Refusal
 * when it may not join. `uses` holds the {@link useKey} of each use so far.
 */
export function admit(
  { token, clusterName, enrolment }: Join,
  record: TokenRecord,
  uses: ReadonlySet<string>,
  cluster: MemberCluster | undefined,
): 'enrol' | 'repeat' {
  if (record.clusterName !== undefined && record.clusterName !== clusterName) {
    const cause = `the join token is for the cluster ${record.clusterName}, not ${clusterName}`;
    throw new Refusal(status.PERMISSION_DENIED, `${cause}: use that name, or ${howToRejoin(clusterName)}`);
  }
  const { annotations = {}, deletionTimestamp } = cluster?.metadata ?? {};
  const enrolled = annotations[ANNOTATIONS.enrolment] === enrolment && !deletionTimestamp;
  if (enrolled && annotations[ANNOTATIONS.joinedWith] === token.id) return 'repeat';
  // A recorded use without its MemberCluster has been revoked, and the agent must not undo that by joining again.
  if (!(uses.size < record.uses) || uses.has(useKey({ cluster: clusterName, enrolment })))
    throw new Refusal(status.UNAUTHENTICATED, `the join token has already been used: ${NEW_TOKEN}`);
  if (deletionTimestamp)
    throw new Refusal(status.ALREADY_EXISTS, `MemberCluster ${clusterName} is being deleted: wait until it is gone`);
  if (cluster && record.clusterName === undefined) {
    const remedy = `choose another name, or to take its place ${howToRejoin(clusterName)}`;
    throw new Refusal(status.ALREADY_EXISTS, `the name ${clusterName} is in use: ${remedy}`);
  }
  return 'enrol';
}

/** Why a certificate is no longer good, or `undefined` while it is. */
export function whyCertificateInvalid(
  { clusterName, enrolment, expiresAt }: AgentCertificate,
  cluster: MemberCluster | undefined,
  nowMs: number,
): string | undefined {
  const invalid = (cause: string): string => `${cause}: ${howToRejoin(clusterName)}`;
  if (nowMs > expiresAt.getTime()) return invalid(`the certificate expired at ${timestamp(expiresAt.getTime())}`);
  if (!cluster || cluster.metadata.deletionTimestamp) return invalid(`the hub has no MemberCluster ${clusterName}`);
  if (cluster.metadata.annotations?.[ANNOTATIONS.enrolment] !== enrolment)
    return invalid(`the certificate is revoked, as MemberCluster ${clusterName} has another enrolment`);
  return undefined;
}
