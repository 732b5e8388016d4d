import { parseDurationMs, type BindingSpec, type MemberCluster, type Placement } from '@skein/common';
import { getAt, parseJson, versionOf } from '@skein/kube';
import type { Members } from '../../model/member.ts';
import { roleOf } from '../../model/plan.ts';
import type { Selection } from '../../model/selection.ts';
import { freezeOn } from '../freeze/freeze.ts';
import type { Candidate } from './eligibility.ts';

/** The selected types that a cluster must serve already: not those whose CRD is placed too. */
function neededTypes({ types, manifests }: Selection): [groupKind: string, apiVersion: string][] {
  const crds = manifests.values().filter(({ key }) => key.startsWith('apiextensions.k8s.io/CustomResourceDefinition/'));
  const brought = new Set(
    crds
      .map(({ json }) => parseJson(json))
      .map((crd) => [getAt(crd, '/spec/group'), getAt(crd, '/spec/names/kind')].join('/')),
  );
  return [...types].filter(([groupKind]) => !brought.has(groupKind));
}

export interface CandidatesInput {
  placement: Placement;
  selection: Selection;
  clusters: readonly MemberCluster[];
  bound: ReadonlyMap<string, BindingSpec>;
  members: Members;
  /** Stands in for what agents say that they serve. */
  missingTypes?: ((cluster: string) => string[]) | undefined;
  nowMs: number;
}

/** The scheduler's view of each cluster, and when the next failover clock runs out. */
export function candidatesFor(input: CandidatesInput): {
  candidates: Candidate[];
  wakeAtMs: number;
} {
  const { placement, selection, clusters, bound, members, nowMs } = input;
  const afterMs = placement.spec.failover ? parseDurationMs(placement.spec.failover.after) : Infinity;
  let needed: ReturnType<typeof neededTypes> | undefined;
  let wakeAtMs = Infinity;
  const candidates = clusters.map((cluster): Candidate => {
    const member = members.get(cluster.metadata.name);
    const spec = bound.get(cluster.metadata.name);
    const failsAtMs = ((member && members.failingSinceMs(member)) ?? Infinity) + afterMs;
    if (spec && failsAtMs > nowMs) wakeAtMs = Math.min(wakeAtMs, failsAtMs);
    // A new leader's clocks start again, but a cluster that was replaced stays failed until it answers.
    const failed =
      failsAtMs <= nowMs || (afterMs < Infinity && spec?.replacedBy !== undefined && member?.liveness !== 'Live');
    const missingTypes = (): string[] | undefined => {
      if (input.missingTypes) return input.missingTypes(cluster.metadata.name);
      const types = member?.types;
      const lacks = ([groupKind, apiVersion]: [string, string]): boolean =>
        ['NotPresent', 'VersionNotServed'].includes(types?.presence(groupKind, [versionOf(apiVersion)]) ?? '');
      return (
        types &&
        (needed ??= neededTypes(selection))
          .filter(lacks)
          .map(([groupKind, apiVersion]) => `${groupKind.split('/')[1]} (${apiVersion})`)
      );
    };
    return {
      cluster,
      chosen: spec !== undefined && roleOf(spec) === 'Chosen',
      withdrawn: spec?.withdrawn === true,
      reachable: member?.reachable === true && !failed,
      failed,
      frozen: afterMs < Infinity && freezeOn(cluster, nowMs) !== undefined,
      missingTypes,
    };
  });
  return { candidates, wakeAtMs };
}
