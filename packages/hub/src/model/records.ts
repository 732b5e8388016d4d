import {
  ANNOTATIONS,
  API_VERSION,
  generatedName,
  LABELS,
  labelValue,
  parsePlacementKey,
  recordNamespace,
} from '@skein/common';
import type { KubeObject, ResourceRef } from '@skein/kube';

/** The placement that a snapshot, binding or Work belongs to. A record in another namespace belongs to none. */
export function placementOfRecord(record: KubeObject): string | undefined {
  const key = record.metadata.annotations?.[ANNOTATIONS.placement];
  return key !== undefined && recordNamespace(key) === record.metadata.namespace ? key : undefined;
}

export function bindingName(placementKey: string, cluster: string): string {
  return generatedName([parsePlacementKey(placementKey).name, cluster], [placementKey, cluster]);
}

/** A snapshot, binding or Work without its spec. Records have no owner references: nothing may cascade. */
export function newRecord({ kind }: ResourceRef, placementKey: string, name: string, cluster?: string): KubeObject {
  const labels = {
    [LABELS.placement]: labelValue(parsePlacementKey(placementKey).name),
    ...(cluster ? { [LABELS.cluster]: cluster } : {}),
  };
  return {
    apiVersion: API_VERSION,
    kind,
    metadata: {
      name,
      namespace: recordNamespace(placementKey),
      labels,
      annotations: { [ANNOTATIONS.placement]: placementKey },
    },
  };
}

/** A small table of text that the hub stores. */
export type Entries = ReadonlyMap<string, string>;
