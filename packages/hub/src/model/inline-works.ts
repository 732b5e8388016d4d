// Under `--record-works failing`, a binding's status holds its Works in short, and says which revision it has moved to.
// This file gives both back in their usual form, so that no reader depends on the mode.
import {
  API_VERSION,
  compareText,
  parseObjectKey,
  WORKS,
  type InlineWork,
  type PlacementBinding,
  type Work,
  type WorkSpec,
} from '@skein/common';
import { canonicalJson, jsonEqual } from '@skein/kube';
import type { Digester } from './digester.ts';
import { placementOfRecord } from './records.ts';

export const RECORD_WORKS = ['all', 'failing'] as const;
export type RecordWorks = (typeof RECORD_WORKS)[number];

type Content = Pick<WorkSpec, 'bucket' | 'shard' | 'differences'>;

/** The binding with the revision that it is at. A rollout stores each of its steps in the spec, so that one counts. */
export function asBound(binding: PlacementBinding): PlacementBinding {
  const { spec, status } = binding;
  if (!status?.moved || spec.boundAt || status.moved.from !== spec.snapshotName) return binding;
  return { ...binding, spec: { ...spec, snapshotName: status.moved.to } };
}

/** It covers what the cluster was sent, as a Work's seal does, and not what the cluster reported. */
export function sealInline(
  digester: Digester,
  placementKey: string,
  cluster: string,
  works: readonly Content[],
): string {
  const contents = works.map(({ bucket, shard, differences = [] }) => [bucket, shard, differences]);
  return digester.digest(canonicalJson(['inline Works', placementKey, cluster, contents]));
}

const verified = new WeakMap<object, boolean>();

/** The Works that the hub has written into this binding. A tenant may edit or forge a binding's status. */
export function sealedInline(digester: Digester, binding: PlacementBinding | undefined): readonly InlineWork[] {
  const status = binding?.status;
  if (!binding || !status?.works) return [];
  const key = placementOfRecord(binding);
  const sealed =
    verified.get(status) ??
    (key !== undefined && status.worksSeal === sealInline(digester, key, binding.spec.clusterName, status.works));
  verified.set(status, sealed);
  return sealed ? status.works : [];
}

export function isSameContent(a: Content, b: Content): boolean {
  return a.bucket === b.bucket && a.shard === b.shard && jsonEqual(a.differences ?? [], b.differences ?? []);
}

/** Whether two Works of a cluster could hold the same object. A bucket that is split becomes a prefix of its halves. */
export function overlaps(a: Pick<Content, 'bucket'>, b: Pick<Content, 'bucket'>): boolean {
  return a.bucket.startsWith(b.bucket) || b.bucket.startsWith(a.bucket);
}

/** An inline Work as an object. It has the binding's metadata and no `sync`. Unless `current`, its status is out of date. */
export function expandInline({ metadata, spec }: PlacementBinding, inline: InlineWork, current: boolean): Work {
  const { objects, ...content } = inline;
  const manifests = objects
    .flatMap(({ keys, ...status }) => keys.map((key) => ({ key, status })))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ key, status }) => ({ ...parseObjectKey(key), ...status }));
  return {
    apiVersion: API_VERSION,
    kind: WORKS.kind,
    metadata: { ...metadata, generation: 1 },
    spec: { clusterName: spec.clusterName, ...content, sync: {} },
    status: { observedGeneration: current ? 1 : 0, objects: manifests.length, manifests },
  };
}
