import { CLUSTER_PLACEMENTS, MEMBER_CLUSTERS, objectKey, PLACEMENTS } from '@skein/common';
import {
  discover,
  groupKindOf,
  groupOf,
  versionOf,
  type ObjectName,
  type ResourceRef,
  type ServedResource,
} from '@skein/kube';
import type { Hub } from '../shell/connection.ts';
import { invalid } from '../shell/exit.ts';

export interface ObjectTarget {
  type: 'object';
  /** As {@link objectKey} gives it. */
  key: string;
  resource: ResourceRef;
  at: ObjectName;
}

/** What the user named on the command line. */
export type Target = ObjectTarget | { type: 'placement'; key: string } | { type: 'cluster'; name: string };

/** `TYPE/NAME`, or `TYPE NAME`. */
export function splitTarget(words: readonly string[]): { type: string; name: string } {
  const [type, name, ...rest] = words.join('/').split('/');
  if (type && name && rest.length === 0) return { type, name };
  throw invalid(`"${words.join(' ')}" does not name one object: write TYPE/NAME, such as deploy/web or placement/web`);
}

/** A type by any name that kubectl takes: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`. */
export function findType(served: readonly ServedResource[], word: string): ServedResource | undefined {
  const [name = '', ...rest] = word.toLowerCase().split('.');
  const suffix = rest.join('.');
  const candidates = served.filter(({ apiVersion }) => {
    const group = groupOf(apiVersion);
    return suffix === '' || suffix === group || suffix === `${versionOf(apiVersion)}.${group}`;
  });
  return (
    candidates.find(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)) ??
    candidates.find(({ shortNames }) => shortNames.includes(name))
  );
}

/** Other projects have a kind called Placement too. Here the plain word always means Skein's. */
const OWN_TYPES = new Map(
  [PLACEMENTS, CLUSTER_PLACEMENTS, MEMBER_CLUSTERS].flatMap((resource): [string, ResourceRef][] => [
    [resource.plural, resource],
    [resource.kind.toLowerCase(), resource],
  ]),
);

export async function resolveType({ client }: Hub, word: string): Promise<ResourceRef> {
  const resource = OWN_TYPES.get(word.toLowerCase()) ?? findType((await discover(client)).resources, word);
  if (resource) return resource;
  if (/^(cluster|member)s?$/i.test(word)) return MEMBER_CLUSTERS;
  throw invalid(`the hub has no type "${word}": "kubectl api-resources" lists those that it has`);
}

function objectTarget(resource: ResourceRef, namespace: string | undefined, name: string): ObjectTarget {
  const at = resource.namespaced ? { namespace, name } : { name };
  return { type: 'object', key: objectKey({ ...resource, metadata: at }), resource, at };
}

export async function resolveTarget(hub: Hub, words: readonly string[]): Promise<Target> {
  const { type, name } = splitTarget(words);
  const resource = await resolveType(hub, type);
  switch (groupKindOf(resource)) {
    case groupKindOf(PLACEMENTS):
      return { type: 'placement', key: `${hub.namespace}/${name}` };
    case groupKindOf(CLUSTER_PLACEMENTS):
      return { type: 'placement', key: `/${name}` };
    case groupKindOf(MEMBER_CLUSTERS):
      return { type: 'cluster', name };
    default:
      return objectTarget(resource, hub.namespace, name);
  }
}
