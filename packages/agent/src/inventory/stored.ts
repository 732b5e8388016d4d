// The inventory as stored items, and back. A crash can leave any mix of older and newer items.
import { withSyncDefaults, type AgentPolicy } from '@skein/common';
import { isRecord } from '@skein/kube';
import { metrics } from '../metrics/metrics.ts';
import type { Item } from '../store/page.ts';
import { storeKeys, type Inventory } from './inventory.ts';
import {
  OWNER_PHASES,
  type ApplyRecord,
  type Owner,
  type OwnerPhase,
  type AcceptedAssignment,
  type ManifestRef,
  type Revision,
} from './model.ts';

/** The stored format has its own names: `claims` for owners, `standing` for a phase, and `holding` for an assignment. */
type StoredOwner = Omit<Owner, 'phase'> & { standing: OwnerPhase };

function toStoredOwner({ phase, ...owner }: Owner): StoredOwner {
  return { ...owner, standing: phase, result: undefined, unconfirmed: undefined };
}

function splitOnce(text: string): [string, string] {
  const space = text.indexOf(' ');
  return [text.slice(0, space), text.slice(space + 1)];
}

export function storedItem(inventory: Inventory, storeKey: string): unknown {
  const [kind, name] = splitOnce(storeKey);
  if (kind === 'object') {
    const entry = inventory.entries.get(name);
    return entry && { claims: entry.owners.map(toStoredOwner), record: entry.record };
  }
  if (kind === 'work') {
    const [placement, digest] = splitOnce(name);
    return inventory.assignments.get(placement)?.works.get(digest);
  }
  const accepted = kind === 'holding' ? inventory.assignments.get(name) : undefined;
  if (!accepted) return undefined;
  const { digest, revision, policy, withdrawn, rostered, works, knowsFilled } = accepted;
  return { digest, revision, policy, withdrawn, rostered, works: [...works.keys()], knowsFilled };
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const isManifestRef = (value: unknown): value is ManifestRef => isTexts(value) && value.length === 3;

function isStoredOwner(value: unknown): value is StoredOwner {
  if (!isRecord(value) || !OWNER_PHASES.some((phase) => phase === value['standing'])) return false;
  return isTexts([value['placement'], value['digest'], value['sourceDigest'], value['json']]);
}

/** Fills in what a hub of another release leaves out. */
export function toPolicy(value: unknown): AgentPolicy {
  const { sync, statusPaths = {}, precedes, podSecurity } = (isRecord(value) ? value : {}) as Partial<AgentPolicy>;
  return { sync: withSyncDefaults(sync), statusPaths, precedes, podSecurity };
}

function restoreObject(inventory: Inventory, key: string, value: unknown): boolean {
  const { claims, record } = isRecord(value) ? value : {};
  if (!Array.isArray(claims) || claims.length === 0 || !claims.every(isStoredOwner)) return false;
  const owners = claims.map(({ standing, ...owner }): Owner => ({ ...owner, phase: standing }));
  inventory.entries.set(key, { key, owners, record: isRecord(record) ? (record as ApplyRecord) : undefined });
  for (const owner of owners) if (owner.phase !== 'Orphan') inventory.assignmentFor(owner.placement).keys.add(key);
  return true;
}

function restoreAssignment(accepted: AcceptedAssignment, value: unknown, items: Map<string, unknown>): boolean {
  const { digest, revision, policy, withdrawn, rostered, works, knowsFilled } = isRecord(value) ? value : {};
  if (!isText(digest) || !isTexts(works) || !isRecord(policy)) return false;
  accepted.digest = digest;
  accepted.knowsFilled = knowsFilled === true;
  accepted.revision = isRecord(revision) ? (revision as unknown as Revision) : undefined;
  accepted.policy = toPolicy(policy);
  accepted.withdrawn = withdrawn === true;
  accepted.rostered = rostered !== false;
  for (const work of works) {
    const refs = items.get(storeKeys.work(accepted.placement, work));
    if (Array.isArray(refs) && refs.every(isManifestRef)) accepted.works.set(work, refs);
    else accepted.digest = '';
  }
  return true;
}

/**
 * Clears the assignment's digest, so that the hub sends it again, unless its works and the wanted owners agree exactly.
 */
function crossCheck(inventory: Inventory, accepted: AcceptedAssignment): void {
  const listed = new Map([...accepted.works.values()].flat().map(([key, digest]) => [key, digest]));
  for (const key of new Set([...accepted.keys, ...listed.keys()])) {
    const owner = inventory.ownerOf(key, accepted.placement);
    const wanted = owner?.phase === 'Wanted' ? owner : undefined;
    if (wanted?.digest === listed.get(key)) continue;
    accepted.digest = '';
    if (wanted) wanted.unconfirmed = true;
  }
}

/** Returns how many items were damaged and left out. */
export function restoreItems(inventory: Inventory, items: readonly Item[]): number {
  const byKey = new Map(items);
  let damaged = 0;
  for (const [storeKey, value] of byKey) {
    const [kind, name] = splitOnce(storeKey);
    if (kind === 'object' && !restoreObject(inventory, name, value)) damaged++;
    if (kind === 'holding' && !restoreAssignment(inventory.assignmentFor(name), value, byKey)) damaged++;
  }
  for (const accepted of inventory.assignments.values()) crossCheck(inventory, accepted);
  metrics().objects.set(inventory.entries.size);
  return damaged;
}
