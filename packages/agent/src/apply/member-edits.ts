// Writes a manifest over an object that the member has edited in a way that a plain apply cannot settle.
//
// An apply only merges. So it is refused when something of the member's contradicts the manifest, such as a port under
// another number or the other one of two alternatives, and when the member has made a change that cannot be undone.
// No kind is known here: dry runs tell which of the member's fields must go, and which of its values must stay.
import { isApiError, joinPointer, jsonEqual, parseJson, quantityOrZero, type KubeObject } from '@skein/kube';
import { adjustedManifest, adjustedPreview, fieldsDropped, isExtra, isMismatch } from '../fields/adjust.ts';
import type { Adjustment } from '../fields/adjust.ts';
import { driftBetween, type DriftedField } from '../fields/differences.ts';
import { addedItems, itemId, withFieldsTaken } from '../fields/field-paths.ts';
import { contentOf, digestOf, ownEntries } from '../fields/owned.ts';
import { previewApply, type Extra, type Mismatch, type Preview } from '../fields/preview.ts';
import type { ApplyRecord, Owner, Entry } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { immutableFields, isAdmissionDenial, objectionsOf } from './failure.ts';
import { withoutFilled } from './filled.ts';
import { Search } from './search.ts';
import { isStale, MARKING_MANAGER, merged, overwrite, type Target } from './write.ts';

const MAX_DRY_RUNS = 200;

export interface Overwrite {
  /** The manifest in the form in which it is sent. */
  manifest: KubeObject;
  live: KubeObject;
  /** The manifest last written to this object, if it is known. */
  previous: KubeObject | undefined;
  /** Pointers to fields that belong to the member, and so are never dropped. */
  ignoredFields: readonly string[];
  entry: Pick<Entry, 'record' | 'unsettled'>;
}

export interface Written {
  object: KubeObject;
  /** Where the member's value stays, because the member refuses the manifest's. */
  kept?: DriftedField[] | undefined;
  /** Pointers to the member's fields that had to go. */
  dropped?: string[];
}

/** The manifest that the live object was last written with, if the agent still has it. */
export function lastWritten(
  record: ApplyRecord | undefined,
  owner: Owner,
  live: Pick<Live, 'uid' | 'digest'>,
): KubeObject | undefined {
  const recorded = record?.uid === live.uid ? record : undefined;
  const json = (recorded?.digest ?? live.digest) === owner.digest ? owner.json : recorded?.json;
  return json === undefined ? undefined : parseJson<KubeObject>(json);
}

class TooManyDryRuns extends Error {}

/** Sends the dry runs for one object, and limits their number. */
class DryRuns {
  readonly #target: Target;
  readonly #preview: Preview;
  #count = 0;

  constructor(target: Target, preview: Preview) {
    this.#target = target;
    this.#preview = preview;
  }

  update(object: KubeObject): Promise<KubeObject> {
    const { client, resource } = this.#target;
    if (++this.#count > MAX_DRY_RUNS) throw new TooManyDryRuns();
    return client.update(resource, object, { dryRun: true });
  }

  readonly ask = (chosen: readonly Adjustment[]): Promise<string[]> =>
    objectionsTo(this.update(adjustedPreview(this.#preview, chosen)));
}

function objectionsTo(request: Promise<unknown>): Promise<string[]> {
  return request.then(
    () => [],
    (error: unknown) => objectionsOf(error) ?? Promise.reject(error),
  );
}

/** The member's reasons for refusing the manifest as a new object. Conflicts with the live object do not count. */
async function objectionsToManifest({ client, resource }: Target, manifest: KubeObject): Promise<string[]> {
  const objections = await objectionsTo(client.create(resource, manifest, { dryRun: true })).catch((error: unknown) => {
    // The API server checks quota and the name last, so these errors mean that the content is valid.
    if (isApiError(error, 403, 409)) return [];
    throw error;
  });
  return objections.filter((objection) => !objection.includes('already allocated'));
}

function previewOf({ live, manifest, previous }: Overwrite): Preview {
  if (!ownEntries(live).some(({ operation }) => operation === 'Update')) return previewApply(live, manifest, previous);
  // An object that is written by update has its lists replaced whole, so its preview ignores `managedFields`.
  const untracked = (object: KubeObject): KubeObject => ({
    ...object,
    metadata: { ...object.metadata, managedFields: undefined },
  });
  const { mismatches } = previewApply(untracked(live), manifest, previous);
  const preview = previewApply(untracked(merged(live, manifest)), manifest, previous);
  preview.object.metadata.managedFields = live.metadata.managedFields;
  return { ...preview, mismatches };
}

/** The list items on the member that are items of the manifest with a changed merge key, such as a renumbered port. */
function renamedItems(write: Overwrite): Extra[] {
  const { live, previous, entry } = write;
  // An item that existed beside the manifest's item is an addition and no rename, however alike the two are.
  const ids =
    addedItems(live)
      ?.split(' ')
      .filter((id) => !entry.record?.added?.includes(id)) ?? [];
  if (!previous || ids.length === 0) return [];
  // Compare without the defaults, which would make any two containers look alike.
  const { extras } = previewOf({ ...write, previous: withoutFilled(previous, entry.record?.filled) });
  return extras.filter(({ resemblesLostItem, path }) => resemblesLostItem && ids.includes(itemId(path)));
}

/** The extras in the field that each objection names, or else nearest to it. They are the likeliest cause. */
function nearest(extras: readonly Extra[], error: unknown): Extra[] {
  const causes = isApiError(error) ? (error.details.causes ?? []) : [];
  const near = causes.flatMap(({ field = '' }) => {
    const steps = field.split(/[.[\]]+/);
    const shared = extras.map((extra) =>
      [...extra.steps, undefined].findIndex((step, i) => step === undefined || step !== steps[i]),
    );
    const most = shared.reduce((a, b) => Math.max(a, b), 0);
    return extras.filter((_, i) => shared[i] === most);
  });
  return [...new Set(near)];
}

/**
 * Whether the member's value may be kept in place of the manifest's. It must not hide a change on the hub, unless it is
 * a quantity that already exceeds the new one, as with a PersistentVolumeClaim that was expanded further.
 */
function mayStay({ wanted, found, previous }: Mismatch, known: boolean, immutable: boolean): boolean {
  if (known && jsonEqual(wanted, previous)) return true;
  const [asked, has] = [quantityOrZero(wanted), quantityOrZero(found)];
  return !immutable && asked > 0 && has > asked && has !== quantityOrZero(previous);
}

/** The adjustments with which the member accepts the manifest, or `undefined` if the refusal is not the member's doing. */
async function settle(
  target: Target,
  write: Overwrite,
  { extras, mismatches }: Pick<Preview, 'extras' | 'mismatches'>,
  dryRuns: DryRuns,
  refusal: unknown,
): Promise<Search<Adjustment> | undefined> {
  const immutable = immutableFields(refusal) !== undefined;
  const keepable = mismatches.filter((mismatch) => mayStay(mismatch, write.previous !== undefined, immutable));
  if (extras.length + keepable.length === 0) return undefined;
  const alone = await objectionsToManifest(target, write.manifest);
  if (objectionsOf(refusal)?.some((objection) => alone.includes(objection))) return undefined;
  // If admission also refuses the unchanged live object, it objects to the member's own fields. That is no conflict
  // with the manifest, so nothing is dropped.
  if (isAdmissionDenial(refusal) && (await objectionsTo(dryRuns.update(write.live))).length > 0) return undefined;
  const objections = await dryRuns.ask([]);
  if (objections.length === 0) return undefined;

  const near = new Set(nearest(extras, refusal));
  let search = new Search(dryRuns.ask, objections);
  await search.add([...near]);
  if (!search.accepted && near.size < extras.length) {
    search = new Search(dryRuns.ask, objections);
    await search.add(extras);
  }
  if (!search.accepted) {
    if (alone.length > 0) return undefined;
    search = new Search(dryRuns.ask, objections);
    await search.add(keepable);
    if (search.chosen.length === 0) return undefined;
    // Drop the extras too, so that a member's value is kept only where no repair can undo it.
    if (!search.accepted || search.chosen.length > 1) await search.add(extras);
    if (!search.accepted) return undefined;
    await search.takeBack(keepable);
  }
  // When dropping either of two fields would do, drop the default and keep the one that someone set.
  await search.takeBack(extras.toSorted((a, b) => Number(b.owned) - Number(a.owned)));
  return search;
}

/** Writes only `managedFields`, so that the following apply is the only change of values and pods roll once. */
function setManagedFields({ client, resource }: Target, live: KubeObject, managedFields: unknown): Promise<KubeObject> {
  const metadata = { resourceVersion: live.metadata.resourceVersion, managedFields };
  return client.patch(resource, live.metadata, 'merge', { metadata }, { fieldManager: MARKING_MANAGER });
}

async function writeAdjusted(
  target: Target,
  write: Overwrite,
  preview: Preview,
  chosen: readonly Adjustment[],
): Promise<KubeObject> {
  const { live } = write;
  const { dropped, unownedNeighbours } = fieldsDropped(preview, chosen);
  const taken = dropped.map(({ path }) => path);
  const object =
    taken.length > 0 ? await setManagedFields(target, live, withFieldsTaken(live, taken, unownedNeighbours)) : live;
  try {
    return await overwrite(target, adjustedManifest(write.manifest, chosen), { uid: live.metadata.uid ?? '', object });
  } catch (error) {
    // Give the fields back to their managers, or the next apply would remove them. A conflict is retried at once
    // instead.
    if (object !== live && !isStale(error))
      await setManagedFields(target, object, live.metadata.managedFields).catch(() => undefined);
    throw error;
  }
}

/**
 * Like {@link overwrite}, but resolves conflicts with the member's edits. It rethrows a refusal that has another cause.
 */
export async function overwriteEdited(target: Target, write: Overwrite, dryRun: boolean): Promise<Written> {
  const { manifest, live, ignoredFields, entry } = write;
  const plainly = (dry: boolean): Promise<KubeObject> =>
    overwrite(target, manifest, { uid: live.metadata.uid ?? '', object: live }, dry);
  const droppable = ({ steps }: Extra): boolean =>
    !ignoredFields.some((pointer) => `${joinPointer(steps)}/`.startsWith(`${pointer}/`));
  const renamed = renamedItems(write)
    .filter(droppable)
    .map(({ path }) => itemId(path));

  let refusal: unknown;
  try {
    const object = await plainly(dryRun || renamed.length > 0);
    if (renamed.length === 0) return { object };
  } catch (error) {
    if (!objectionsOf(error)) throw error;
    refusal = error;
  }
  const question =
    refusal === undefined ? undefined : digestOf([manifest, contentOf(live), objectionsOf(refusal), ignoredFields]);
  if (question !== undefined && question === entry.unsettled) throw refusal;

  const preview = previewOf(write);
  const extras = preview.extras.filter(droppable);
  const dryRuns = new DryRuns(target, preview);
  let chosen: readonly Adjustment[] | undefined;
  try {
    const search =
      refusal === undefined
        ? new Search(dryRuns.ask, [])
        : await settle(target, write, { extras, mismatches: preview.mismatches }, dryRuns, refusal);
    await search?.add(extras.filter((extra) => renamed.includes(itemId(extra.path)) && !search.chosen.includes(extra)));
    chosen = search?.chosen;
  } catch (error) {
    if (isStale(error)) throw error;
    // Any other failure of a dry run may be transient, so the next try searches again.
    if (!(error instanceof TooManyDryRuns)) throw refusal ?? error;
  }
  if (!chosen?.length) {
    if (refusal === undefined) return { object: await plainly(dryRun) };
    entry.unsettled = question;
    throw refusal;
  }

  const adjusted = adjustedPreview(preview, chosen);
  const object = dryRun
    ? await target.client.update(target.resource, adjusted, { dryRun })
    : await writeAdjusted(target, write, preview, chosen);
  const kept = chosen.some(isMismatch)
    ? driftBetween(adjustedPreview(preview, chosen.filter(isExtra)), adjusted, {
        earlier: entry.record?.kept,
        owned: true,
      }).drift
    : undefined;
  return { object, kept, dropped: fieldsDropped(preview, chosen).dropped.map(({ steps }) => joinPointer(steps)) };
}
