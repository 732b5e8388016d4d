import { shortHash, type ResourceSnapshot } from '@skein/common';
import { canonicalJson, timestamp } from '@skein/kube';
import { memoize } from './memoize.ts';

/** Why a cluster takes no changes at this moment. */
export type Freeze =
  | { cause: 'Frozen' }
  | { cause: 'OutsideWindow'; untilMs: number }
  | { cause: 'InvalidWindow'; fault: string };

/** Completes "the cluster is …". It names no cluster, so that clusters which wait alike share one message. */
export function describeFreeze(freeze: Freeze): string {
  if (freeze.cause === 'Frozen') return 'frozen until someone runs "kubectl skein thaw"';
  if (freeze.cause === 'InvalidWindow') return 'frozen until its spec.windows is corrected';
  return `frozen until its next window opens at ${timestamp(freeze.untilMs)}`;
}

/** Says that something, such as `revision 7`, waits for a freeze to end. */
export function frozenFault(what: string, freeze: Freeze): { reason: 'Frozen'; message: string } {
  return { reason: 'Frozen', message: `${what} waits, since the cluster is ${describeFreeze(freeze)}` };
}

/** Equal for two revisions only if they give every cluster the same objects. Their hooks may differ. */
export const objectsDigest = memoize(
  ({ spec: { shards, overrides, dataSources, clusterDependencies } }: ResourceSnapshot): string =>
    shortHash(canonicalJson([shards, overrides, dataSources, clusterDependencies]), 24),
);

/** An assignment's digest begins with this many digits, which stand for all of it that a freeze holds. */
export const CONTENT_DIGITS = 12;

/** Whether two assignments differ at most in what goes on under a freeze, such as the shares of replicas. */
export function isSameContent(assignmentDigest: string, other: string | undefined): boolean {
  return assignmentDigest.slice(0, CONTENT_DIGITS) === other?.slice(0, CONTENT_DIGITS);
}
