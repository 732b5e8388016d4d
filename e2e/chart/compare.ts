// Compares all that a chart has left on a member with what it leaves on a cluster where Helm installs it directly.
import { describeObject, HELM, objectKey } from '@skein/common';
import { discover, getAt, groupKindOf, isRecord, joinPointer, jsonEqual, setAt, type KubeObject } from '@skein/kube';
import type { Cluster } from '../support/objects.ts';

export type Contents = Map<string, KubeObject>;

/** Each cluster makes its own. */
const LOCAL_KINDS = [
  'Event',
  'Endpoints',
  'EndpointSlice',
  'Lease',
  'IPAddress',
  'Node',
  'Namespace',
  'PersistentVolume',
];
const ALLOCATED: Record<string, string[]> = {
  Service: ['/spec/clusterIP', '/spec/clusterIPs', '/spec/healthCheckNodePort'],
  PersistentVolumeClaim: ['/spec/volumeName'],
  Job: ['/spec/selector'],
};
/** Labels and annotations of Skein, of controllers, and those that hold a UID. */
const MARKS =
  /^skein\.dev\/|controller-uid$|^deployment\.kubernetes\.io\/|^deprecated\.daemonset|^(pv|volume)\.(beta\.)?kubernetes\.io\//;

function unmarked(values: unknown): object {
  return Object.fromEntries(Object.entries(isRecord(values) ? values : {}).filter(([key]) => !MARKS.test(key)));
}

function written({ status: _status, metadata, ...content }: KubeObject): KubeObject {
  const { name, namespace, labels, annotations } = metadata;
  const object = {
    ...content,
    metadata: { name, namespace, labels: unmarked(labels), annotations: unmarked(annotations) },
  } as KubeObject;
  for (const pointer of ALLOCATED[object.kind] ?? []) setAt(object, pointer, undefined);
  if (object.kind === 'Job')
    setAt(object, '/spec/template/metadata/labels', unmarked(getAt(object, '/spec/template/metadata/labels')));
  for (const port of object.kind === 'Service' ? ((getAt(object, '/spec/ports') ?? []) as object[]) : [])
    setAt(port, '/nodePort', undefined);
  // Admission gives each pod's token a volume with a name of its own.
  return JSON.parse(JSON.stringify(object).replaceAll(/kube-api-access-\w{5}/g, 'kube-api-access')) as KubeObject;
}

function isOfChart(object: KubeObject): boolean {
  const { name, namespace, ownerReferences, labels } = object.metadata;
  if (ownerReferences?.length || namespace?.startsWith('skein-') || object['type'] === 'helm.sh/release.v1')
    return false;
  if (labels?.['kube-aggregator.kubernetes.io/automanaged'] || labels?.['kubernetes.io/bootstrapping']) return false;
  return !(object.kind === 'ServiceAccount' && name === 'default') && name !== 'kube-root-ca.crt';
}

/** Every object of every type that no controller made, by key. */
export async function contentsOf({ client }: Cluster): Promise<Contents> {
  const types = (await discover(client))
    .preferred()
    .filter((type) => type.verbs.includes('watch') && !LOCAL_KINDS.includes(type.kind));
  const lists = await Promise.all(
    types.filter((type) => !groupKindOf(type).startsWith('skein.dev/')).map((type) => client.list(type)),
  );
  return new Map(
    lists
      .flat()
      .filter(isOfChart)
      .map((object) => [objectKey(object), written(object)]),
  );
}

export function without(contents: Contents, unwanted: (object: KubeObject, key: string) => unknown): Contents {
  return new Map([...contents].filter(([key, object]) => !unwanted(object, key)));
}

export function isHook({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[HELM.hook] !== undefined;
}

function differingPaths(a: unknown, b: unknown, steps: string[] = []): string[] {
  if (jsonEqual(a, b)) return [];
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return [joinPointer(steps)];
  const fields = new Set([...Object.keys(a), ...Object.keys(b)]);
  return [...fields].flatMap((field) =>
    differingPaths(Reflect.get(a, field), Reflect.get(b, field), [...steps, field]),
  );
}

/**
 * How a member differs from the direct installation. A chart may draw a password or a certificate anew for each
 * installation, so a value counts as the same where the member has the one that Helm wrote to the hub.
 */
export function differences(member: Contents, direct: Contents, hub: Contents): string[] {
  return [...new Set([...member.keys(), ...direct.keys()])].flatMap((key) => {
    const [has, wanted] = [member.get(key), direct.get(key)];
    if (!has || !wanted) return `${describeObject(key)} is ${has ? 'there, and should not be' : 'missing'}`;
    const isDrawn = (path: string) =>
      typeof getAt(wanted, path) === 'string' &&
      typeof getAt(has, path) === 'string' &&
      getAt(has, path) === getAt(hub.get(key), path);
    const paths = differingPaths(has, wanted).filter((path) => !isDrawn(path));
    return paths.length > 0 ? `${describeObject(key)} differs at ${paths.slice(0, 5).join(', ')}` : [];
  });
}
