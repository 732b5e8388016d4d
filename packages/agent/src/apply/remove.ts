import { ANNOTATIONS, describeObject, groupKindOfKey, listSome, parseObjectKey } from '@skein/common';
import { ignoreCodes, type KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import { ranToEnd } from '../fields/run-once.ts';
import type { Owner, Entry } from '../inventory/model.ts';
import { metrics } from '../metrics/metrics.ts';
import { accountOf, asOwner } from './accounts.ts';
import type { ApplyContext, StepOutcome } from './context.ts';
import { removalActionFor } from './removal-action.ts';
import { release } from './handover.ts';
import { isOwnDeployment, releaseOwnImage } from './own-image.ts';
import { isInNamespace } from './resolve.ts';
import type { Target } from './write.ts';

const ABSENT_TYPE_TRIES = 4;

const waiting = (message: string): StepOutcome => ({ result: { state: 'Leftover', message }, requeue: 'poll' });

/** Deletes exactly this object. Returns whether it is gone, rather than waiting for finalizers or a grace period. */
export async function deleteObject({ client, resource }: Target, live: KubeObject): Promise<boolean> {
  const outcome = await client.requestDeletion(resource, live.metadata, { preconditions: { uid: live.metadata.uid } });
  metrics().deletes.inc();
  return outcome !== 'terminating';
}

/** Removes the object for the owners that are `Removing`, and drops those owners when that is done. */
export async function remove(context: ApplyContext, entry: Entry, owners: Owner[]): Promise<StepOutcome> {
  const { inventory } = context;
  const { key, owners: all } = entry;
  const writes = (owner: Owner): boolean =>
    !(owner.phase === 'Wanted' ? inventory.assignments.get(owner.placement)?.policy.sync.dryRun : owner.dryRun);
  const shared = all.some((owner) => !owners.includes(owner) && writes(owner));
  if (!shared && owners.some(writes)) {
    // Store the removal before deleting, or a restart would create the object again.
    await inventory.stored(key);
    const outcome = await removeObject(context, entry, owners.filter(writes), () => entry.owners === all);
    if (outcome) return outcome;
    inventory.setRecord(entry, undefined);
    entry.lastRun = undefined;
  }
  // A dry run deletes nothing, not even what the placement wrote before it became one.
  const stranded = !shared && entry.record?.uid !== undefined;
  for (const owner of owners.filter((owner) => entry.owners.includes(owner))) {
    if (stranded) inventory.setOwner(key, { ...owner, phase: 'Orphan', dryRun: false, result: undefined });
    else inventory.dropOwner(entry, owner);
  }
  return {};
}

/** Whether something that referred to the object was released, and still runs. */
async function hasReleasedUser({ client, types, hub }: ApplyContext, owners: readonly Owner[]): Promise<boolean> {
  const users = owners.flatMap(({ usedBy = [], annotated }) => (annotated === 'Delete' ? [] : usedBy));
  for (const key of new Set(users)) {
    const [resource] = types.discovery?.versions(groupKindOfKey(key)) ?? [];
    const live = resource && (await client.get(resource, parseObjectKey(key)).catch(ignoreCodes(403)));
    if (live?.metadata.labels?.[MARKS.releasedBy] === hub && !live.metadata.deletionTimestamp && !ranToEnd(live))
      return true;
  }
  return false;
}

/** In a region, an object that the agent wrote is gone only when no leaf has it. */
function awaitLeaves({ region }: ApplyContext, { key, record }: Entry): StepOutcome | undefined {
  const cause = record && region?.whyRemains(key, record.uid);
  return cause ? waiting(cause) : undefined;
}

/** Deletes or releases the object. Returns `undefined` once the agent no longer manages it. */
async function removeObject(
  context: ApplyContext,
  entry: Entry,
  owners: Owner[],
  stillMeant: () => boolean,
): Promise<StepOutcome | undefined> {
  const { client, types, hub, namespace, log } = context;
  const { key } = entry;
  const id = parseObjectKey(key);
  if (isOwnDeployment(context, key)) await releaseOwnImage(context);
  if (isInNamespace(key, namespace)) return undefined;
  if (!types.discovery) return { requeue: 'poll' };
  const [resource] = types.discovery.versions(groupKindOfKey(key));
  if (!resource) {
    if (types.discovery.groupFailed(id.group)) {
      return waiting(`it cannot be removed while discovery of ${id.group} fails on the member`);
    }
    // When a type is removed, so are its objects. But a starting API server may not list the type yet, so try a few
    // times.
    if (entry.record?.uid === undefined || (entry.tries ?? 0) >= ABSENT_TYPE_TRIES) return awaitLeaves(context, entry);
    types.refresh();
    return { requeue: 'poll' };
  }
  const inUse = await hasReleasedUser(context, owners);
  // Without a record, a 403 counts as absent: the agent cannot have written an object that it was never allowed to
  // read.
  const live = await client.get(resource, id).catch(ignoreCodes(...(entry.record ? [] : [403])));
  if (!stillMeant()) return { requeue: 0 };
  const action = live ? removalActionFor(key, live, owners, entry.record, hub) : 'forget';
  if (!live) return awaitLeaves(context, entry);
  if (action === 'forget') return undefined;
  if (action === 'held' && !inUse)
    return waiting(`it is held on the member: remove the annotation ${ANNOTATIONS.hold} there to let it go`);
  const target = { client, resource, hub };
  if (action === 'release' || inUse) {
    await release(target, live, owners.find(({ run }) => run)?.run).catch(ignoreCodes(404));
    log.info('released', { object: describeObject(key) });
    return undefined;
  }
  const { deletionTimestamp, finalizers = [] } = live.metadata;
  if (deletionTimestamp) {
    return waiting(
      `it is being deleted${finalizers.length > 0 ? `, and waits for its finalizers: ${listSome(finalizers)}` : ''}`,
    );
  }
  // A crash may have lost the record, which is all that tells a region to wait for its leaves once the object is gone.
  if (context.region && !entry.record) {
    context.inventory.setRecord(entry, {});
    return { requeue: 0 };
  }
  // Only the deletion is the account's. A release changes nothing but Skein's marks, so `Keep` ends a refused removal.
  const [deleter] = owners.every((owner) => accountOf(context, owner)) ? owners : [];
  const gone = await deleteObject({ ...target, client: deleter ? asOwner(context, deleter).client : client }, live);
  log.info('deleted', { object: describeObject(key) });
  return gone ? awaitLeaves(context, entry) : { requeue: 100 };
}
