// The writes that hooks need. A hook's object is created once and never repaired, so it is in no inventory. It carries
// the label of a released object, which lets a placement take it over later.
import {
  ANNOTATIONS,
  describePlacement,
  groupKindOfKey,
  parseObjectKey,
  runsOnce,
  type AgentPolicy,
  type Hook,
} from '@skein/common';
import {
  findCondition,
  getAt,
  ignoreCodes,
  setAt,
  type Condition,
  type Discovery,
  type KubeClient,
  type KubeObject,
} from '@skein/kube';
import { sendUnfilled } from '../apply/filled.ts';
import type { Namespaces } from '../apply/namespaces.ts';
import { holdsData } from '../apply/removal-action.ts';
import { deleteObject } from '../apply/remove.ts';
import { resolve, type Resolved } from '../apply/resolve.ts';
import { createInNamespace, MARKING_MANAGER, overwrite } from '../apply/write.ts';
import { MARKS } from '../fields/marks.ts';
import { cleanUpDelayMs, ranToEnd } from '../fields/run-once.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { ServedTypes } from '../observe/served-types.ts';
import type { Region } from '../region/region.ts';
import { forLeaves, forOneLeaf, lookOnLeaves } from './on-leaves.ts';
import type { HookRecord, Look } from './progress.ts';

const TTL = '/spec/ttlSecondsAfterFinished';

export interface HookContext {
  /** It acts as the placement's service account, if that has one. */
  client: KubeClient;
  inventory: Inventory;
  types: ServedTypes;
  namespaces: Namespaces;
  /** The value of the ownership label. */
  hub: string;
  /** The namespace that the agent runs in. */
  namespace: string;
  placement: string;
  policy: AgentPolicy;
  region?: Region | undefined;
}

/** The member will not take a hook as it is. */
export class HookRefused extends Error {}

function discoveryOf({ discovery }: ServedTypes): Discovery {
  if (!discovery) throw new Error("waiting for the member's discovery");
  return discovery;
}

function resolveHook({ types, namespace }: HookContext, { key, json }: Hook): Resolved {
  const resolved = resolve(key, json, discoveryOf(types), namespace);
  if (!('state' in resolved)) return resolved;
  types.refresh();
  throw resolved.state === 'Pending' ? new Error(resolved.message) : new HookRefused(resolved.message);
}

function marked(manifest: KubeObject, hub: string, token?: string): KubeObject {
  const { labels, annotations } = manifest.metadata;
  const metadata = {
    ...manifest.metadata,
    labels: { ...labels, [MARKS.releasedBy]: hub },
    annotations: token ? { ...annotations, [MARKS.run]: token } : annotations,
  };
  return { ...manifest, metadata };
}

function stateOf(key: string, live: KubeObject): Look {
  const { uid } = live.metadata;
  if (!runsOnce(groupKindOfKey(key))) return { state: 'Succeeded', uid };
  if (!ranToEnd(live)) return { state: 'Started', uid };
  const failed = findCondition(getAt(live, '/status/conditions') as Condition[] | undefined, 'Failed');
  if (failed?.status === 'True')
    return {
      state: 'Failed',
      uid,
      message: `the hook failed (${[failed.reason, failed.message].filter(Boolean).join(': ')})`,
    };
  return getAt(live, '/status/phase') === 'Failed'
    ? { state: 'Failed', uid, message: 'the hook failed' }
    : { state: 'Succeeded', uid };
}

async function create(
  context: HookContext,
  { manifest, resource }: Resolved,
  { filledJson }: Hook,
): Promise<KubeObject> {
  const { client, hub, namespaces } = context;
  await namespaces.follow(context, manifest.metadata.namespace);
  return sendUnfilled({ manifest, filled: filledJson || undefined }, (sent) =>
    createInNamespace({ client, resource, hub }, sent, (name) => namespaces.toCreate(name)),
  );
}

/** Creates what a hook refers to, if the member lacks it. What the member has stays as it is until the hooks have run. */
export async function createIfMissing(context: HookContext, object: Hook): Promise<string | undefined> {
  const { client, hub } = context;
  const { manifest, resource } = resolveHook(context, object);
  if (await client.get(resource, manifest.metadata)) return undefined;
  const created = await create(context, { manifest: marked(manifest, hub), resource }, object);
  return created.metadata.uid;
}

/** Takes one step towards having the hook run, and says where it stands. It may be called again at any point. */
export async function advanceHook(
  context: HookContext,
  hook: Hook,
  { token, uid }: HookRecord,
  lastLeaf?: string,
): Promise<Look> {
  const { client, inventory, hub, placement, policy, region } = context;
  const { key } = hook;
  const lookAt = (object: KubeObject): Look =>
    region ? lookOnLeaves(region, key, object, stateOf(key, object)) : stateOf(key, object);
  const runs = runsOnce(groupKindOfKey(key));
  const owners = inventory.entries.get(key)?.owners.filter(({ phase }) => phase === 'Wanted') ?? [];
  const other = owners.find((owner) => owner.placement !== placement);
  if (other && runs && uid === undefined)
    throw new HookRefused(
      `${describePlacement(other.placement)} places it as an ordinary object; narrow that one's resources`,
    );
  if (owners.length > 0 && uid === undefined) return { state: 'Succeeded' };

  const { manifest, resource } = resolveHook(context, hook);
  const target = { client, resource, hub };
  const live = await client.get(resource, manifest.metadata);
  if (live?.metadata.annotations?.[MARKS.run] === token) return lookAt(live);
  if (uid !== undefined) return { state: 'Failed', message: 'the hook was deleted on the member before it finished' };

  const forAll = marked(region ? forLeaves(manifest) : manifest, hub, token);
  const wanted = region && hook.once ? forOneLeaf(region, forAll, lastLeaf) : forAll;
  if (typeof wanted === 'string') return { state: 'Started', message: wanted };
  // With its TTL, a Job could finish and vanish before its outcome is stored. It gets the TTL after that.
  if (cleanUpDelayMs(manifest) !== undefined) setAt(wanted, TTL, undefined);
  if (!live) return lookAt(await create(context, { manifest: wanted, resource }, hook));

  const { labels = {}, annotations = {}, deletionTimestamp } = live.metadata;
  const isOurs = (labels[MARKS.hub] ?? labels[MARKS.releasedBy]) === hub;
  if (!isOurs && (policy.sync.whenAlreadyExists !== 'Adopt' || labels[MARKS.hub] !== undefined))
    throw new HookRefused(
      'the member already has it, and Skein did not create it: delete it there, or set sync.whenAlreadyExists to Adopt',
    );
  if (annotations[ANNOTATIONS.hold] === 'true')
    return { state: 'Started', message: `it is held on the member: remove the annotation ${ANNOTATIONS.hold} there` };
  if (deletionTimestamp) return { state: 'Started', message: 'waiting for its earlier copy to be deleted' };
  if (runs || (isOurs && hook.deletePolicies.includes('before-hook-creation') && mayDelete(key, live))) {
    await deleteObject(target, live).catch(ignoreCodes(409));
    return { state: 'Started' };
  }
  const existing = { uid: live.metadata.uid ?? '', object: live };
  // A region looks again until the leaves have it, and must still know then whose the object was.
  if (region && !isOurs) wanted.metadata.annotations = { ...wanted.metadata.annotations, [MARKS.adopted]: 'true' };
  const written = await overwrite(target, wanted, existing);
  if (region) return lookAt(written);
  // Without a UID, no delete policy applies to an object that was there before Skein.
  return { state: 'Succeeded', uid: isOurs ? existing.uid : undefined };
}

/** Namespaces, CRDs and volumes hold data, so a delete policy alone does not delete them. */
function mayDelete(key: string, { metadata: { annotations = {} } }: KubeObject): boolean {
  const whenRemoved = annotations[ANNOTATIONS.whenRemoved];
  return (
    annotations[ANNOTATIONS.hold] !== 'true' && whenRemoved !== 'Keep' && (!holdsData(key) || whenRemoved === 'Delete')
  );
}

/** Deletes exactly the object that a hook created, unless a placement has taken it over. False if an object stays. */
export async function deleteHook({ client, types, hub }: HookContext, key: string, uid: string): Promise<boolean> {
  const [resource] = discoveryOf(types).versions(groupKindOfKey(key));
  try {
    const live = resource && (await client.get(resource, parseObjectKey(key)));
    if (!resource || !live) return true;
    if (live.metadata.uid !== uid || live.metadata.labels?.[MARKS.hub] || !mayDelete(key, live)) return false;
    await deleteObject({ client, resource, hub }, live);
    return true;
  } catch (error) {
    ignoreCodes(403, 409)(error);
    return false;
  }
}

/** Gives a finished Job the TTL that it was created without. */
export async function restoreTtl(context: HookContext, hook: Hook, uid: string): Promise<void> {
  if (groupKindOfKey(hook.key) !== 'batch/Job') return;
  const { manifest, resource } = resolveHook(context, hook);
  if (cleanUpDelayMs(manifest) === undefined) return;
  const patch = { metadata: { uid }, spec: { ttlSecondsAfterFinished: getAt(manifest, TTL) } };
  await context.client
    .patch(resource, manifest.metadata, 'merge', patch, { fieldManager: MARKING_MANAGER })
    .catch(ignoreCodes(403, 404, 409, 422));
}
