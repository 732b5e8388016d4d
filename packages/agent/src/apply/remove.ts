import { ANNOTATIONS, describeObject, groupKindOfKey, listSome, parseObjectKey } from '@skein/common';
import { ignoreCodes, type KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import { ranToEnd } from '../fields/run-once.ts';
import type { Claim, Entry } from '../inventory/model.ts';
import { metrics } from '../metrics/metrics.ts';
import type { ApplyContext, Verdict } from './context.ts';
import { fateOf } from './fate.ts';
import { release } from './handover.ts';
import { isInNamespace } from './resolve.ts';
import type { Target } from './write.ts';

const ABSENT_TYPE_TRIES = 4;

const waiting = (message: string): Verdict => ({ result: { state: 'Leftover', message }, again: 'poll' });

/** Deletes exactly this object. Returns whether it is gone, rather than waiting for finalizers or a grace period. */
export async function deleteObject({ client, resource }: Target, live: KubeObject): Promise<boolean> {
  const outcome = await client.requestDeletion(resource, live.metadata, { preconditions: { uid: live.metadata.uid } });
  metrics().deletes.inc();
  return outcome !== 'terminating';
}

/** Carries out claims that are `Removing`, and drops them once nothing is left to do. */
export async function remove(context: ApplyContext, entry: Entry, claims: Claim[]): Promise<Verdict> {
  const { inventory } = context;
  const { key, claims: all } = entry;
  const writes = (claim: Claim): boolean =>
    !(claim.standing === 'Wanted' ? inventory.holdings.get(claim.placement)?.policy.sync.dryRun : claim.dryRun);
  const shared = all.some((claim) => !claims.includes(claim) && writes(claim));
  if (!shared && claims.some(writes)) {
    // Stored first, or a restart would bring the object back.
    await inventory.stored(key);
    const verdict = await removeObject(context, entry, claims.filter(writes), () => entry.claims === all);
    if (verdict) return verdict;
    inventory.setRecord(entry, undefined);
    entry.lastRun = undefined;
  }
  // A dry run deletes nothing, not even what the placement wrote before it became one.
  const stranded = !shared && entry.record?.uid !== undefined;
  for (const claim of claims.filter((claim) => entry.claims.includes(claim))) {
    if (stranded) inventory.setClaim(key, { ...claim, standing: 'Orphan', dryRun: false, result: undefined });
    else inventory.dropClaim(entry, claim);
  }
  return {};
}

/** Whether something that referred to the object was released, and still runs. */
async function hasReleasedUser({ client, types, hub }: ApplyContext, claims: readonly Claim[]): Promise<boolean> {
  const users = claims.flatMap(({ usedBy = [], annotated }) => (annotated === 'Delete' ? [] : usedBy));
  for (const key of new Set(users)) {
    const [resource] = types.discovery?.versions(groupKindOfKey(key)) ?? [];
    const live = resource && (await client.get(resource, parseObjectKey(key)).catch(ignoreCodes(403)));
    if (live?.metadata.labels?.[MARKS.releasedBy] === hub && !live.metadata.deletionTimestamp && !ranToEnd(live))
      return true;
  }
  return false;
}

/** `undefined` once the object is no longer ours. */
async function removeObject(
  context: ApplyContext,
  entry: Entry,
  claims: Claim[],
  stillMeant: () => boolean,
): Promise<Verdict | undefined> {
  const { client, types, hub, namespace, log } = context;
  const { key } = entry;
  const id = parseObjectKey(key);
  if (isInNamespace(key, namespace)) return undefined;
  if (!types.discovery) return { again: 'poll' };
  const [resource] = types.discovery.versions(groupKindOfKey(key));
  if (!resource) {
    if (types.discovery.groupFailed(id.group)) {
      return waiting(`it cannot be removed while discovery of ${id.group} fails on the member`);
    }
    // Its objects went with the type, unless an API server that is starting has only not listed it yet.
    if (entry.record?.uid === undefined || (entry.tries ?? 0) >= ABSENT_TYPE_TRIES) return undefined;
    types.refresh();
    return { again: 'poll' };
  }
  const inUse = await hasReleasedUser(context, claims);
  // An object that the agent was never allowed to read is not one that it wrote.
  const live = await client.get(resource, id).catch(ignoreCodes(...(entry.record ? [] : [403])));
  if (!stillMeant()) return { again: 0 };
  const fate = live ? fateOf(key, live, claims, entry.record, hub) : 'forget';
  if (!live || fate === 'forget') return undefined;
  if (fate === 'held' && !inUse)
    return waiting(`it is held on the member: remove the annotation ${ANNOTATIONS.hold} there to let it go`);
  const target = { client, resource, hub };
  if (fate === 'release' || inUse) {
    await release(target, live, claims.find(({ run }) => run)?.run).catch(ignoreCodes(404));
    log.info('released', { object: describeObject(key) });
    return undefined;
  }
  const { deletionTimestamp, finalizers = [] } = live.metadata;
  if (deletionTimestamp) {
    return waiting(
      `it is being deleted${finalizers.length > 0 ? `, and waits for its finalizers: ${listSome(finalizers)}` : ''}`,
    );
  }
  const gone = await deleteObject(target, live);
  log.info('deleted', { object: describeObject(key) });
  return gone ? undefined : { again: 100 };
}
