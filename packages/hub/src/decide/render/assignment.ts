import {
  shortHash,
  withSyncDefaults,
  type AgentPolicy,
  type BindingSpec,
  type Placement,
  type ResourceSnapshot,
} from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import { canonicalJson, nameKey } from '@skein/kube';
import { CONTENT_DIGITS, objectsDigest } from '../../model/freeze.ts';
import type { WantedAssignment } from '../../model/plan.ts';
import type { Works } from '../../model/works.ts';

export function agentSync({ spec }: Placement): AgentPolicy['sync'] {
  return withSyncDefaults(spec.sync);
}

export function agentPolicy(
  placement: Placement,
  groupKinds: Iterable<string>,
  interpreter: Pick<Interpreter, 'statusPaths'>,
): AgentPolicy {
  const paths = [...groupKinds].map(
    (groupKind) => [groupKind, interpreter.statusPaths(groupKind).filter((path) => path !== '/status')] as const,
  );
  return {
    sync: agentSync(placement),
    statusPaths: Object.fromEntries(paths.filter(([, list]) => list.length > 0)),
  };
}

export interface AssignmentInput {
  placement: Placement;
  policy: AgentPolicy;
  spec: BindingSpec;
  snapshot: ResourceSnapshot | undefined;
  /** The digest of the cluster's overrides. */
  overrides?: string;
  works: Works;
  withdrawal?: string;
}

/** The message that tells an agent what a binding wants. */
export function toAssignment({
  placement,
  policy,
  spec,
  snapshot,
  overrides,
  works,
  withdrawal,
}: AssignmentInput): WantedAssignment {
  const placementUid = placement.metadata.uid ?? '';
  const ancestry = (snapshot?.spec.ancestry ?? []).map(({ timeline, revision }) => ({
    placementUid,
    timeline,
    number: revision,
  }));
  const policyJson = canonicalJson(
    spec.removal ? { ...policy, sync: { ...policy.sync, whenRemoved: spec.removal } } : policy,
  );
  const fields = {
    placement: nameKey(placement.metadata),
    revision: ancestry[0] ?? { placementUid, timeline: '', number: 0 },
    ancestry,
    workDigests: [...works.values()].map(({ digest }) => digest),
    withdrawn: spec.removal !== undefined,
    final: placement.metadata.deletionTimestamp !== undefined,
    rewindFrom: spec.rewindFrom ?? '',
  };
  const content = spec.removal ?? [snapshot && objectsDigest(snapshot), overrides, policy.sync];
  return {
    ...fields,
    policyJson: Buffer.from(policyJson),
    digest:
      shortHash(canonicalJson(content), CONTENT_DIGITS) +
      shortHash(JSON.stringify([fields, policyJson, withdrawal]), 24),
  };
}
