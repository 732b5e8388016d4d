// The inventory as stored items, and back. A crash can leave any mix of older and newer items.
import { withSyncDefaults, type AgentPolicy } from '@skein/common';
import { isRecord } from '@skein/kube';
import { metrics } from '../metrics/metrics.ts';
import type { Item } from '../store/page.ts';
import { storeKeys, type Inventory } from './inventory.ts';
import { STANDINGS, type ApplyRecord, type Claim, type Holding, type Listing, type Revision } from './model.ts';

function splitOnce(text: string): [string, string] {
  const space = text.indexOf(' ');
  return [text.slice(0, space), text.slice(space + 1)];
}

export function storedItem(inventory: Inventory, storeKey: string): unknown {
  const [kind, name] = splitOnce(storeKey);
  if (kind === 'object') {
    const entry = inventory.entries.get(name);
    const claims = entry?.claims.map((claim) => ({ ...claim, result: undefined, unconfirmed: undefined }));
    return entry && { claims, record: entry.record };
  }
  if (kind === 'work') {
    const [placement, digest] = splitOnce(name);
    return inventory.holdings.get(placement)?.works.get(digest);
  }
  const holding = kind === 'holding' ? inventory.holdings.get(name) : undefined;
  if (!holding) return undefined;
  const { digest, revision, policy, withdrawn, rostered, works, knowsFilled } = holding;
  return { digest, revision, policy, withdrawn, rostered, works: [...works.keys()], knowsFilled };
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const isListing = (value: unknown): value is Listing => isTexts(value) && value.length === 3;

function isClaim(value: unknown): value is Claim {
  if (!isRecord(value) || !STANDINGS.some((standing) => standing === value['standing'])) return false;
  return isTexts([value['placement'], value['digest'], value['sourceDigest'], value['json']]);
}

/** Fills in what a hub of another release leaves out. */
export function toPolicy(value: unknown): AgentPolicy {
  const { sync, statusPaths = {} } = (isRecord(value) ? value : {}) as Partial<AgentPolicy>;
  return { sync: withSyncDefaults(sync), statusPaths };
}

function restoreObject(inventory: Inventory, key: string, value: unknown): boolean {
  const { claims, record } = isRecord(value) ? value : {};
  if (!Array.isArray(claims) || claims.length === 0 || !claims.every(isClaim)) return false;
  inventory.entries.set(key, { key, claims, record: isRecord(record) ? (record as ApplyRecord) : undefined });
  for (const claim of claims) if (claim.standing !== 'Orphan') inventory.holdingFor(claim.placement).keys.add(key);
  return true;
}

function restoreHolding(holding: Holding, value: unknown, items: Map<string, unknown>): boolean {
  const { digest, revision, policy, withdrawn, rostered, works, knowsFilled } = isRecord(value) ? value : {};
  if (!isText(digest) || !isTexts(works) || !isRecord(policy)) return false;
  holding.digest = digest;
  holding.knowsFilled = knowsFilled === true;
  holding.revision = isRecord(revision) ? (revision as unknown as Revision) : undefined;
  holding.policy = toPolicy(policy);
  holding.withdrawn = withdrawn === true;
  holding.rostered = rostered !== false;
  for (const work of works) {
    const listings = items.get(storeKeys.work(holding.placement, work));
    if (Array.isArray(listings) && listings.every(isListing)) holding.works.set(work, listings);
    else holding.digest = '';
  }
  return true;
}

/** An assignment counts as held only if its works and the wanted claims agree exactly. */
function crossCheck(inventory: Inventory, holding: Holding): void {
  const listed = new Map([...holding.works.values()].flat().map(([key, digest]) => [key, digest]));
  for (const key of new Set([...holding.keys, ...listed.keys()])) {
    const claim = inventory.claimOf(key, holding.placement);
    const wanted = claim?.standing === 'Wanted' ? claim : undefined;
    if (wanted?.digest === listed.get(key)) continue;
    holding.digest = '';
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
    if (kind === 'holding' && !restoreHolding(inventory.holdingFor(name), value, byKey)) damaged++;
  }
  for (const holding of inventory.holdings.values()) crossCheck(inventory, holding);
  metrics().objects.set(inventory.entries.size);
  return damaged;
}
