import { randomBytes } from 'node:crypto';
import { expect } from '@jest/globals';
import {
  discover,
  findCondition,
  NAMESPACES,
  stringifyJson,
  type Condition,
  type KubeClient,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { eventually } from '@skein/sandbox';
import { kubectl, type Target } from './commands.ts';

/** A control plane or a member. */
export interface Cluster {
  client: KubeClient;
}

/** An object whose fields a test may read freely. */
export type AnyObject = KubeObject & Record<string, any>;

/** Enough of an object to find it. A fixture will do. */
export type Reference = Pick<KubeObject, 'apiVersion' | 'kind' | 'metadata'>;

const served = new WeakMap<KubeClient, Map<string, ResourceRef>>();

/** The REST endpoint of an object's type, or `undefined` while the cluster does not serve it. */
async function findResource({ client }: Cluster, object: Reference): Promise<ResourceRef | undefined> {
  const known = served.get(client) ?? new Map<string, ResourceRef>();
  served.set(client, known);
  const key = `${object.apiVersion}/${object.kind}`;
  const resource = known.get(key) ?? (await discover(client)).find(object);
  if (resource) known.set(key, resource);
  return resource;
}

/** Waits for the type to be served, since its CRD may be new. */
export function resourceOf(cluster: Cluster, object: Reference): Promise<ResourceRef> {
  return eventually(
    async () => {
      const resource = await findResource(cluster, object);
      if (!resource) throw new Error(`${object.apiVersion} ${object.kind} is not served`);
      return resource;
    },
    { timeoutMs: 30_000 },
  );
}

/** Creates a namespace with a fresh name, for one test. */
export async function newNamespace({ client }: Cluster, prefix = 'test'): Promise<string> {
  const name = `${prefix}-${randomBytes(3).toString('hex')}`;
  await client.create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return name;
}

/** Forced server-side apply, in order. Much faster than kubectl. */
export async function apply(cluster: Cluster, ...objects: Reference[]): Promise<void> {
  for (const object of objects) await cluster.client.apply(await resourceOf(cluster, object), object, { force: true });
}

/** `kubectl apply`, of YAML text or of objects. */
export function applyYaml(target: Target, manifests: string | Reference[], namespace?: string): Promise<string> {
  const input = typeof manifests === 'string' ? manifests : manifests.map((each) => stringifyJson(each)).join('\n');
  return kubectl(target, ['apply', '-f', '-', ...(namespace ? ['-n', namespace] : [])], { input });
}

/** The live object, or `undefined`. */
export async function find<T extends KubeObject = AnyObject>(cluster: Cluster, object: Reference) {
  const resource = await findResource(cluster, object);
  return resource && cluster.client.get<T>(resource, object.metadata);
}

/** The live object. Throws when it is missing, which suits `eventually`. */
export async function read<T extends KubeObject = AnyObject>(cluster: Cluster, object: Reference): Promise<T> {
  const live = await find<T>(cluster, object);
  if (!live) throw new Error(`${object.kind} ${object.metadata.namespace ?? ''}/${object.metadata.name} is missing`);
  return live;
}

/** A JSON merge patch. */
export async function patch(cluster: Cluster, object: Reference, change: object, subresource?: string) {
  const resource = await resourceOf(cluster, object);
  return cluster.client.patch<AnyObject>(resource, object.metadata, 'merge', change, { subresource });
}

export async function remove(cluster: Cluster, ...objects: Reference[]): Promise<void> {
  for (const object of objects) await cluster.client.delete(await resourceOf(cluster, object), object.metadata);
}

/** Waits until the live object exists and matches, as `toMatchObject` has it. Returns it. */
export function expectObject(cluster: Cluster, object: Reference, expected: Record<string, unknown> = {}) {
  return eventually(async () => {
    const live = await read(cluster, object);
    expect(live).toMatchObject(expected);
    return live;
  });
}

export async function expectGone(cluster: Cluster, object: Reference): Promise<void> {
  await eventually(async () => expect((await find(cluster, object))?.metadata).toBeUndefined());
}

/** Waits for a condition, by default `True`, that is not about an earlier generation. Returns it. */
export function expectCondition(
  cluster: Cluster,
  object: Reference,
  type: string,
  expected: Partial<Record<keyof Condition, unknown>> = { status: 'True' },
): Promise<Condition> {
  return eventually(async () => {
    const { metadata, status } = await read(cluster, object);
    const condition = findCondition<Condition>(status?.conditions, type);
    try {
      expect(condition).toMatchObject(expected);
      expect(condition?.observedGeneration ?? metadata.generation).toBe(metadata.generation);
    } catch (cause) {
      const wanted = `${type} ${stringifyJson(expected)} at generation ${metadata.generation}`;
      throw new Error(`${object.kind} ${metadata.name} lacks ${wanted}: ${stringifyJson(status, 2)}`, { cause });
    }
    return condition as Condition;
  });
}
