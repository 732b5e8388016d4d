// The marks that Helm leaves on objects, and the release that a placement names.
import type { KubeObject } from '@skein/kube';
import type { Placement } from './api/placement.ts';

export interface ReleaseName {
  name: string;
  namespace: string;
}

export const HELM = {
  releaseName: 'meta.helm.sh/release-name',
  releaseNamespace: 'meta.helm.sh/release-namespace',
  hook: 'helm.sh/hook',
  resourcePolicy: 'helm.sh/resource-policy',
} as const;

/** The release in a placement's `resources`. It has at most one. */
export function releaseOf({ metadata, spec }: Placement): ReleaseName | undefined {
  const release = spec.resources?.find(({ helmRelease }) => helmRelease)?.helmRelease;
  return release && { name: release.name, namespace: metadata.namespace ?? release.namespace ?? '' };
}

/** The release that Helm applied this object for. Hooks and the files of `crds/` have none. */
export function owningRelease({ metadata: { annotations = {} } }: KubeObject): ReleaseName | undefined {
  const [name, namespace] = [annotations[HELM.releaseName], annotations[HELM.releaseNamespace]];
  return name && namespace ? { name, namespace } : undefined;
}

export function isSameRelease(a: ReleaseName | undefined, b: ReleaseName | undefined): boolean {
  return a !== undefined && a.name === b?.name && a.namespace === b.namespace;
}

/** Whether Helm leaves the object in place when its release drops it. */
export function isKeptByHelm({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[HELM.resourcePolicy]?.trim().toLowerCase() === 'keep';
}
