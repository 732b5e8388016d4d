// What users have asked of the objects that move between placements, kept apart from anything that Skein says.
import { CLUSTER_PLACEMENTS, PLACEMENTS, TAINTS } from '@skein/common';
import { nameKey, type KubeObject, type ResourceRef } from '@skein/kube';
import { clusterPlacement, configMap, deployment, placement } from '../support/fixtures.ts';

export const TYPES = {
  Deployment: { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true },
  ConfigMap: { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true },
} satisfies Record<string, ResourceRef>;

/** On these objects and their placements, and on nothing that a scenario makes. */
export const RUN_LABEL = 'fault-run';
const STEP_ANNOTATION = 'step';
/** A scenario drains clusters, which must move no other placement. */
export const TOLERATIONS = [{ key: TAINTS.drained, operator: 'Exists' }];

export function isMoved({ metadata }: KubeObject): boolean {
  return metadata.labels?.[RUN_LABEL] !== undefined;
}

export interface WantedObject {
  kind: keyof typeof TYPES;
  namespace: string;
  name: string;
  /** The step that last changed its content. */
  version: number;
  /** The names of the placements that its labels ask for. */
  groups: string[];
}

export interface WantedPlacement {
  /** Unset for a ClusterPlacement. */
  namespace: string | undefined;
  name: string;
  /** The step that last changed it. */
  step: number;
  edits: number;
  clusters: { names: string[] } | { zone: string };
  staged: boolean;
}

/** Objects and placements are keyed by `namespace/name`. */
export interface Intent {
  objects: ReadonlyMap<string, WantedObject>;
  placements: ReadonlyMap<string, WantedPlacement>;
  /** Each cluster's `zone` label. */
  zones: ReadonlyMap<string, string>;
}

/** One placement wants one object on one cluster. */
export interface Want {
  placement: string;
  cluster: string;
  object: string;
}

export function selects({ name }: WantedPlacement, object: WantedObject | undefined): boolean {
  return object?.groups.includes(name) ?? false;
}

export function clustersOf({ clusters }: WantedPlacement, { zones }: Intent): string[] {
  return 'names' in clusters ? clusters.names : [...zones.keys()].filter((name) => zones.get(name) === clusters.zone);
}

export function wantsOf(intent: Intent): Want[] {
  return [...intent.placements.values()].flatMap((at) => {
    const chosen = clustersOf(at, intent);
    const selected = [...intent.objects].filter(([, object]) => selects(at, object));
    return chosen.flatMap((cluster) => selected.map(([object]) => ({ placement: nameKey(at), cluster, object })));
  });
}

export function copyName({ cluster, object }: Omit<Want, 'placement'>): string {
  return `${object} on ${cluster}`;
}

/** The copies that some placement wants. */
export function copiesOf(intent: Intent): Set<string> {
  return new Set(wantsOf(intent).map(copyName));
}

export function objectManifest({ kind, namespace, name, version, groups }: WantedObject): KubeObject {
  const object =
    kind === 'Deployment'
      ? deployment(namespace, name, { replicas: 2, image: `example.com/app:${version}` })
      : configMap(namespace, name, { version: String(version) });
  object.metadata.labels = Object.fromEntries([RUN_LABEL, ...groups].map((label) => [label, 'yes']));
  return object;
}

export function versionOf(object: KubeObject & Record<string, any>): number {
  return Number(object['data']?.version ?? object['spec'].template.spec.containers[0].image.split(':')[1]);
}

export function placementType({ namespace }: { namespace?: string | undefined }): ResourceRef {
  return namespace ? PLACEMENTS : CLUSTER_PLACEMENTS;
}

export function placementManifest({ namespace, name, step, edits, clusters, staged }: WantedPlacement): KubeObject {
  const labelSelector = { matchLabels: { [name]: 'yes' } };
  const spec = {
    resources: Object.values(TYPES).map(({ apiVersion, kind }) => ({ apiVersion, kind, labelSelector })),
    clusters: {
      ...('names' in clusters ? clusters : { selector: { matchLabels: clusters } }),
      tolerations: TOLERATIONS,
    },
    rollout: staged ? { maxUnavailable: 1 } : undefined,
    // Alternates, so that every edit is a new generation.
    revisionHistoryLimit: 2 + (edits % 2),
  };
  const object = namespace ? placement(namespace, name, spec) : clusterPlacement(name, spec);
  object.metadata.labels = { [RUN_LABEL]: 'yes' };
  object.metadata.annotations = { [STEP_ANNOTATION]: String(step) };
  return object;
}

export function stepOf({ metadata }: KubeObject): number {
  return Number(metadata.annotations?.[STEP_ANNOTATION]);
}
