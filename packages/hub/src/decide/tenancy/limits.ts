// A namespace's Placements share two limits: on what their latest revisions store, and on the work of their overrides.
// Both are worked out from sizes, before anything is stored or any override is applied.
import { matchesCluster, sum, type Placement, type ResourceSnapshot } from '@skein/common';
import { stringifyJson, type KubeObject } from '@skein/kube';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Fault } from '../../model/fault.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Draft } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import { NO_USAGE, type Usage } from '../../model/tenancy.ts';
import { appliesTo } from '../overrides/overrides.ts';
import { controllerOf } from '../select/placeable.ts';
import { selectableTypes, selects } from '../select/scope.ts';
import { afterCopies, copiesOf } from './copies.ts';

/** The limits that one Placement is planned under. */
export interface Limits {
  limit: Usage;
  /** What each other Placement of the namespace uses. */
  others: () => Usage[];
}

export interface UsageInput {
  placement: Placement;
  objects: ObjectSource;
  clusters: readonly ClusterIdentity[];
}

/** The largest count that the API server stores. */
const MOST_KIB = 2 ** 31 - 1;

const toKiB = (bytes: number): number => Math.min(Math.ceil(bytes / 1024), MOST_KIB);
const jsonBytes = memoize((value: object): number => Buffer.byteLength(stringifyJson(value)));
const manifestBytes = memoize(({ json }: Manifest): number => Buffer.byteLength(json));
const shardBytes = memoize(({ manifests }: Shard): number => sum(manifests.map(manifestBytes)));

/**
 * Applying an override reads it and copies the object, as large as the earlier ones may have made it. That happens once
 * for each cluster that the override matches.
 */
function overrideKiB({ placement, objects, clusters }: UsageInput, selected: readonly KubeObject[]): number {
  const { overrides = [], clusters: wanted } = placement.spec;
  const copies = copiesOf(overrides);
  const shares = overrides.map((override) => {
    const matched = clusters.filter((each) => matchesCluster(wanted, each) && matchesCluster(override.clusters, each));
    // One that matches no cluster is still applied once, to find the dependencies that it would bring.
    return Math.max(matched.length, 1) / Math.max(clusters.length, 1);
  });
  let work = 0;
  for (const object of selected) {
    const manifest = objects.manifest(object);
    if (!manifest) continue;
    let [bytes, copiedBytes] = [manifestBytes(manifest), 0];
    for (const [index, override] of overrides.entries()) {
      if (!appliesTo(override, object)) continue;
      bytes += jsonBytes(override);
      copiedBytes = afterCopies(copies[index] ?? [], bytes, copiedBytes);
      work += (shares[index] ?? 1) * (bytes + copiedBytes);
    }
  }
  return toKiB(work);
}

export function usageOf(
  input: UsageInput,
  { selection, shards, dataShards, refusedOverrideKiB }: Omit<Draft, 'content'>,
): Usage {
  const { overrides } = input.placement.spec;
  const selected = overrides ? [...selection.manifests.keys()].flatMap((key) => input.objects.find(key) ?? []) : [];
  return {
    objectKiB: toKiB(sum([...shards, ...dataShards].map(shardBytes)) + (overrides ? jsonBytes(overrides) : 0)),
    overrideKiB: Math.max(overrideKiB(input, selected), refusedOverrideKiB ?? 0),
  };
}

/**
 * The work of the overrides on the selected objects without their dependencies, if even that is refused. Otherwise 0.
 * Following the dependencies under the overrides would already be the work that the limit is there to prevent.
 */
export function overrideKiBIfRefused(input: UsageInput, { limit }: Limits, latest: Usage = NO_USAGE): number {
  const { placement, objects } = input;
  if (!placement.spec.overrides) return 0;
  const selected = selectableTypes(placement, objects.discovery)
    .flatMap((type) => objects.list(type, placement.metadata.namespace))
    .filter((object) => !controllerOf(object) && selects(placement, object, new Set()));
  const work = overrideKiB(input, selected);
  return work > Math.max(limit.overrideKiB, latest.overrideKiB) ? work : 0;
}

const MEASURES = [
  ['objectKiB', 'store', 'place fewer or smaller objects', '--namespace-bytes'],
  ['overrideKiB', 'have overrides that work on', 'give overrides narrower resources', '--namespace-override-bytes'],
] as const;

const size = (kiB: number): string => (kiB < 10 * 1024 ? `${kiB} KiB` : `${Math.ceil(kiB / 1024)} MiB`);

/** Why `next` may not follow `latest`. A revision that uses no more than the last is always made, so one can cut back. */
export function limitFault(
  { limit, others }: Limits,
  next: ResourceSnapshot,
  latest: ResourceSnapshot | undefined,
): Fault | undefined {
  const [wanted = NO_USAGE, had = NO_USAGE] = [next.spec.usage, latest?.spec.usage];
  for (const [measure, verb, advice, flag] of MEASURES) {
    if (wanted[measure] <= had[measure]) continue;
    const total = wanted[measure] + sum(others().map((usage) => usage[measure]));
    if (total <= limit[measure]) continue;
    const message =
      `the Placements of this namespace would ${verb} ${size(total)}, of which ${size(wanted[measure])} is this one's, ` +
      `and the limit is ${size(limit[measure])}. No revision is made, and members keep what they have; ${advice}, ` +
      `or have the hub's ${flag} raised`;
    return { reason: 'LimitExceeded', message };
  }
  return undefined;
}
