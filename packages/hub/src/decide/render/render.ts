import {
  describeObject,
  parseObjectKey,
  shortHash,
  SkeinError,
  type AutoscalerBounds,
  type Difference,
} from '@skein/common';
import { canonicalJson, cloneJson, parseJson, setAt, type KubeObject } from '@skein/kube';
import type { ClusterIdentity, ClusterOverride } from '../../model/cluster-override.ts';
import { dataSourceKey } from '../../model/data-source.ts';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import { diffJson } from '../../model/json-diff.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import { dataSourcesOf, type Revision } from '../../model/revision.ts';
import { inBucket, keyBits, type Shard } from '../../model/shard.ts';
import { baseObject, renderWork, type WorkContent, type Works } from '../../model/works.ts';
import { withoutRefusedDefaults } from '../defaults/overridden.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { applyOverrides, overridesFor, overridesOf } from '../overrides/overrides.ts';
import type { Share } from '../schedule/shares.ts';
import { withBounds } from './bounds.ts';
import { keepPairsValid } from './count-rules.ts';
import { withCounts, type Counts } from './counts.ts';
import { dataSourceOf, sourceDigests } from '../overrides/data-from.ts';
import { filledUnder } from './filled.ts';
import { onceLeavesIn } from './once-leaves.ts';

export interface RenderInput {
  revision: Pick<Revision, 'shards' | 'overrides' | 'dataShards'>;
  cluster: ClusterIdentity;
  /** For a Placement rather than a ClusterPlacement. */
  namespaced: boolean;
  /** `undefined` leaves a divided object out. */
  shareOf: (key: string) => Share | undefined;
  /** Its parts of the counts that refer to divided replicas. */
  counts?: Counts;
  /** By key: its part of each autoscaler's bounds. */
  bounds?: ReadonlyMap<string, AutoscalerBounds>;
  /** Not for this cluster: Jobs that have finished elsewhere, dependencies that nothing here refers to, and idle autoscalers. */
  leftOut: readonly string[];
  /** Left out for now, although the cluster is to get them. */
  heldBack?: readonly string[];
  previous: Works;
  hooks: Hooks;
  digester: Digester;
}

export interface RenderResult {
  works: Works;
  /** Objects that keep their last share because a hook fails or is slow. */
  faults: Fault[];
}

/** What each Work was rendered from, so that it is not rendered again. */
const inputsOf = new WeakMap<WorkContent, string>();
/** A larger Work could not be stored, and a few lines of patch could otherwise fill the hub's memory. */
const MAX_DIFFERENCE_BYTES = 1024 * 1024;
const NONE = new Map<string, Difference>();

/** One cluster's Works for a revision. Throws a SkeinError when the cluster cannot have this revision at all. */
export function renderWorks(input: RenderInput): RenderResult {
  const { revision, cluster, previous, leftOut, heldBack = [], counts, bounds, digester } = input;
  const overrides = overridesFor(revision.overrides, cluster);
  const sources = dataSourcesOf(revision);
  const common =
    overrides.length + leftOut.length + heldBack.length === 0
      ? ''
      : shortHash(canonicalJson([overrides, leftOut, heldBack, sourceDigests(sources, overrides)]), 24);
  const works = new Map<string, WorkContent>();
  const faults: Fault[] = [];
  for (const shard of revision.shards) {
    const before = previous.get(shard.bucket);
    const elsewhere = [...onceLeavesIn(shard)].flatMap(([key, leaf]) => (leaf === cluster.name ? [] : key));
    const inputs =
      common +
      elsewhere.join() +
      dividedIn(shard)
        .map(({ key }) => canonicalJson(input.shareOf(key)))
        .join() +
      partsIn(shard, counts) +
      partsIn(shard, bounds);
    if (inputs === '') works.set(shard.bucket, renderWork(shard, NONE, digester, before));
    else if (before?.shard === shard && inputsOf.get(before) === inputs) works.set(shard.bucket, before);
    else {
      const differences = new Map<string, Difference>();
      const filled = new Map<string, string>();
      const dataSources = new Map<string, Manifest>();
      const faultsBefore = faults.length;
      const ofShard = elsewhere.length > 0 ? { ...input, leftOut: [...leftOut, ...elsewhere] } : input;
      let bytes = 0;
      for (const manifest of shard.manifests) {
        const difference = differenceOf(manifest, overrides, ofShard, faults);
        if (difference) differences.set(manifest.key, difference);
        const dataSource = difference?.dataFrom
          ? sources.get(dataSourceKey(manifest.key, difference.dataFrom))
          : undefined;
        if (dataSource) dataSources.set(manifest.key, dataSource);
        const own = difference?.omit ? undefined : filledUnder(manifest, overrides, input.namespaced, dataSource);
        if (own !== undefined) filled.set(manifest.key, own);
        bytes += Buffer.byteLength(difference?.patch ?? '');
        if (bytes > MAX_DIFFERENCE_BYTES) {
          const message = `overrides change more than 1 MiB in the Work that holds ${describeObject(manifest.key)}; put that content in the objects`;
          throw new SkeinError('OverrideFailed', message);
        }
      }
      const content = renderWork(shard, differences, digester, before, filled, dataSources);
      if (faults.length === faultsBefore) inputsOf.set(content, inputs);
      works.set(shard.bucket, content);
    }
  }
  return { works, faults };
}

function partsIn({ manifests }: Shard, parts: ReadonlyMap<string, unknown> | undefined): string {
  if (!parts?.size) return '';
  return manifests.map(({ key }) => (parts.has(key) ? JSON.stringify([key, parts.get(key)]) : '')).join('');
}

export const dividedIn = memoize((shard: Shard): Manifest[] => shard.manifests.filter(({ divided }) => divided));

function differenceOf(
  manifest: Manifest,
  all: ClusterOverride[],
  input: RenderInput,
  faults: Fault[],
): Difference | undefined {
  const { key } = manifest;
  const own = parseJson<KubeObject>(manifest.json);
  const overrides = overridesOf(all, own);
  const share = manifest.divided ? input.shareOf(key) : undefined;
  // An empty `basis` marks an omission as temporary, so the object's status still waits for this cluster.
  if (input.heldBack?.includes(key)) return { key, basis: '', omit: true, ...share };
  const leftOut = input.leftOut.includes(key) || (manifest.divided && !share);
  const counts = input.counts?.get(key);
  const bounds = input.bounds?.get(key);
  if (overrides.length === 0 && !share && !counts && !bounds && !leftOut) return undefined;

  const dataSource = leftOut ? undefined : dataSourceOf(dataSourcesOf(input.revision), key, overrides);
  // The patch is made against the source's data, so that none of that data gets into a Work.
  const object = dataSource ? baseObject(manifest, dataSource) : own;
  const digests = manifest.digest + (dataSource?.digest ?? '');
  const parts = [...(counts ?? []), ...(bounds ? [bounds] : [])];
  const basis = shortHash(canonicalJson([digests, overrides, share, leftOut, ...parts]), 16);
  const held = inBucket(input.previous, keyBits(key));
  const before = held?.differences.get(key);
  const known = before?.basis === basis ? before : undefined;
  if (known && (known.omit || (held && inputsOf.has(held)))) return known;
  if (leftOut) return { key, basis, omit: true };

  // Counts are set before the overrides, so that an override can give a cluster a count of its own.
  const patched = applyOverrides(withCounts(object, counts), overrides, input.namespaced);
  if (!patched) return { key, basis, omit: true };
  let result = withoutRefusedDefaults(object, patched);
  // Reuse the stored difference and skip the hook, unless it may be from a release that sent the refused defaults.
  if (known && result === patched) return known;
  if (counts && overrides.length > 0) keepPairsValid(result, counts);
  // Bounds and replicas are set after the overrides, so that they always add up.
  if (bounds) result = withBounds(result, bounds);
  if (share) {
    const overridden = result;
    const digest = (): string => input.digester.digest(canonicalJson(overridden));
    const answer = input.hooks.reviseReplicas(overridden, share.replicas, digest);
    if (!answer.value) {
      const reason = answer.error ? 'InterpreterFailed' : 'Progressing';
      const message = `${describeObject(key)}: ${answer.error ?? 'waiting for its ReviseReplica hook'}`;
      const sent = held?.manifests.get(key);
      // While hook calls are missing, this plan is discarded. Do not throw then, so that one pass finds all the missing
      // calls.
      const isFinal = input.hooks.missing.size === 0;
      if (isFinal && sent && sent.source.digest !== manifest.digest) throw new SkeinError(reason, message);
      faults.push({ reason, key, message });
      return sent ? before : { key, basis: '', omit: true };
    }
    result = { ...cloneJson(answer.value.is), apiVersion: object.apiVersion, kind: object.kind };
    result.metadata = { ...result.metadata, name: object.metadata.name, namespace: object.metadata.namespace };
    if (share.completions !== undefined) setAt(result, '/spec/completions', share.completions);
  }
  const changes = diffJson(object, result);
  if (changes.length === 0 && !share && !counts && !bounds && !dataSource) return undefined;
  return {
    key,
    basis,
    ...share,
    ...(counts && { counts }),
    ...(bounds && { bounds }),
    ...(dataSource && { dataFrom: parseObjectKey(dataSource.key).name }),
    patch: changes.length > 0 ? canonicalJson(changes) : undefined,
  };
}
