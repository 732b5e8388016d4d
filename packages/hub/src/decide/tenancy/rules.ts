// What the tenant rules add to one placement's plan.
import {
  describeObject,
  groupKindOfKey,
  parseObjectKey,
  type AgentPolicy,
  type Placement,
  type PodSecurityLabels,
} from '@skein/common';
import type { Fault } from '../../model/fault.ts';
import { memoize } from '../../model/memoize.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Selection } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import { appliesTo, LIMIT_KINDS } from '../overrides/overrides.ts';
import type { Limits } from './limits.ts';

/** Each is unset while its rule is off. */
export interface TenantInputs {
  precedence?: boolean | undefined;
  /** A namespace's labels on the hub, or `undefined` if the hub has not seen that namespace. */
  podSecurityOf?: ((namespace: string) => PodSecurityLabels | undefined) | undefined;
  /** Only for a Placement. */
  limits?: Limits | undefined;
}

interface Tenant {
  placement: Placement;
  tenancy?: TenantInputs | undefined;
}

/** Whether the placement's overrides pass over ResourceQuotas and LimitRanges. */
export function sparesLimits({ placement, tenancy }: Tenant): boolean {
  return Boolean(tenancy?.precedence && placement.metadata.namespace);
}

/** A fault for each override that asks for what it is not given. One without `resources` asks for nothing by name. */
export function sparedLimitFaults(input: Tenant & { objects: ObjectSource }, { manifests, types }: Selection): Fault[] {
  const { overrides } = input.placement.spec;
  if (!overrides || !sparesLimits(input) || !LIMIT_KINDS.some((kind) => types.has(kind))) return [];
  const keys = manifests.keys().filter((key) => LIMIT_KINDS.includes(groupKindOfKey(key)));
  return [...keys].flatMap((key): Fault[] => {
    const object = input.objects.find(key);
    const index = overrides.findIndex((override) => override.resources && object && appliesTo(override, object));
    if (index < 0) return [];
    const message = `overrides[${index}] is not applied to ${describeObject(key)}, since only a ClusterPlacement may change or omit one; narrow its resources`;
    return [{ reason: 'OverrideFailed', key, message }];
  });
}

const namespacesInShard = memoize(({ manifests }: Shard): string[] => [
  ...new Set(manifests.flatMap(({ key }) => parseObjectKey(key).namespace ?? [])),
]);
const namespacesIn = memoize((shards: readonly Shard[]): string[] => [...new Set(shards.flatMap(namespacesInShard))]);

/** The namespaces to read before these objects are sent. An agent would otherwise make one without its labels. */
export function namespacesToRead({ placement, tenancy }: Tenant, shards: readonly Shard[], edited: boolean): string[] {
  const labelsOf = tenancy?.podSecurityOf;
  if (!labelsOf) return [];
  return namespacesIn(shards).filter((name) => !labelsOf(name) || (edited && name === placement.metadata.namespace));
}

/** What an agent is told besides the placement's own policy, along with these objects. */
export function tenantPolicy(
  { placement, tenancy }: Tenant,
  shards: readonly Shard[],
): Pick<AgentPolicy, 'precedes' | 'podSecurity'> {
  const { precedence, podSecurityOf } = tenancy ?? {};
  return {
    precedes: (precedence && !placement.metadata.namespace) || undefined,
    podSecurity:
      podSecurityOf &&
      Object.fromEntries(
        namespacesIn(shards).flatMap((name) => {
          const labels = podSecurityOf(name);
          return labels ? [[name, labels]] : [];
        }),
      ),
  };
}
