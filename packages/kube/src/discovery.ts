import type { KubeClient } from './client.ts';
import { groupKindOf, groupOf, type ResourceRef } from './object.ts';
import { OLDEST_KUBERNETES } from './version.ts';

/** One version of a type, as a server offers it. */
export interface ServedResource extends ResourceRef {
  verbs: string[];
  subresources: string[];
  singular: string;
  shortNames: string[];
}

interface DiscoveredResource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  singularResource?: string;
  shortNames?: string[];
  verbs?: string[];
  subresources?: { subresource: string }[];
}

interface DiscoveredGroup {
  metadata: { name?: string };
  versions?: { version: string; freshness?: string; resources?: DiscoveredResource[] }[];
}

const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(',');

/** What one API server serves, at one moment. */
export class Discovery {
  /** In the server's order of preference. */
  readonly resources: readonly ServedResource[];
  /** API versions whose discovery failed, such as an APIService with no backend. Their types are unknown, not absent. */
  readonly failed: readonly string[];
  readonly #byGroupKind: Map<string, ServedResource[]>;

  constructor(resources: ServedResource[], failed: string[]) {
    this.resources = resources;
    this.failed = failed;
    this.#byGroupKind = Map.groupBy(resources, groupKindOf);
  }

  /** Every served version of a type such as `apps/Deployment`, the preferred one first. */
  versions(groupKind: string): readonly ServedResource[] {
    return this.#byGroupKind.get(groupKind) ?? [];
  }

  find(type: { apiVersion: string; kind: string }): ServedResource | undefined {
    return this.versions(groupKindOf(type)).find(({ apiVersion }) => apiVersion === type.apiVersion);
  }

  /** The preferred version of every type. */
  preferred(): ServedResource[] {
    return [...this.#byGroupKind.values()].flatMap((versions) => versions.slice(0, 1));
  }

  groupFailed(group: string): boolean {
    return this.failed.some((apiVersion) => groupOf(apiVersion) === group);
  }
}

/** Two requests, whatever the number of groups. */
export async function discover(client: KubeClient): Promise<Discovery> {
  const lists = await Promise.all(
    ['/api', '/apis'].map((path) => client.request<{ items?: DiscoveredGroup[] }>('GET', path, { accept: AGGREGATED })),
  );
  const resources: ServedResource[] = [];
  const failed: string[] = [];
  for (const group of lists.flatMap((list) => list.items ?? [])) {
    for (const { version, freshness, resources: offered = [] } of group.versions ?? []) {
      const apiVersion = group.metadata.name ? `${group.metadata.name}/${version}` : version;
      if (freshness === 'Stale') failed.push(apiVersion);
      else resources.push(...offered.flatMap((resource) => toServed(apiVersion, resource)));
    }
  }
  if (resources.length === 0)
    throw new Error(
      `the API server offers no aggregated discovery: Kubernetes ${OLDEST_KUBERNETES} or later is needed`,
    );
  return new Discovery(resources, failed);
}

function toServed(apiVersion: string, resource: DiscoveredResource): ServedResource[] {
  const kind = resource.responseKind?.kind;
  if (!kind) return [];
  return [
    {
      apiVersion,
      kind,
      plural: resource.resource,
      namespaced: resource.scope === 'Namespaced',
      verbs: resource.verbs ?? [],
      subresources: (resource.subresources ?? []).map(({ subresource }) => subresource),
      singular: resource.singularResource || kind.toLowerCase(),
      shortNames: resource.shortNames ?? [],
    },
  ];
}
