import { describeObject, groupKindOfKey, parseObjectKey, type ManifestState } from '@skein/common';
import { isApiError, jsonEqual, type Discovery } from '@skein/kube';
import { lensFor } from '../fields/lens.ts';
import { runDigest } from '../fields/run-once.ts';
import type { Claim, Entry, Holding, Result } from '../inventory/model.ts';
import { metrics } from '../metrics/metrics.ts';
import type { ApplyContext, Verdict } from './context.ts';
import { dryRun } from './dry-run.ts';
import { explainFailure } from './failure.ts';
import { restLeftMs } from './fight.ts';
import { Placing } from './placing.ts';
import { remove } from './remove.ts';
import { resolve } from './resolve.ts';
import { chooseClaim, outvoted } from './sharing.ts';
import { isStale } from './write.ts';

/** How often an object is read when its type cannot be watched. */
const BLIND_POLL_MS = 10_000;
/** Tries, at the start of the back-off, for which a CRD that the agent applies may still be starting to be served. */
const CRD_TRIES = 4;
const STALE_TRIES = 4;
const CRD_KEYS = 'apiextensions.k8s.io/CustomResourceDefinition//';

const REFUSED: readonly (ManifestState | undefined)[] = ['ApplyFailed', 'ImmutableField', 'Forbidden'];

type Again = Verdict['again'];

/** Does all that one object's claims call for, and sets their results. Returns when to look again. */
export async function reconcile(context: ApplyContext, entry: Entry): Promise<Again[]> {
  const { inventory, observer, autoscalers, types } = context;
  const again: Again[] = [];
  const settle = async (claims: Claim[], step: () => Promise<Verdict>): Promise<void> => {
    const verdict = await attempt(context, entry, claims, step);
    again.push(verdict.again);
    if (verdict.result) for (const claim of claims) setResult(context, entry, claim, verdict.result);
  };

  const removing = entry.claims.filter(({ standing }) => standing === 'Removing');
  if (removing.length > 0) await settle(removing, () => remove(context, entry, removing));

  const holdingOf = (claim: Claim): Holding | undefined => inventory.holdings.get(claim.placement);
  const wanted = entry.claims.filter(
    (claim) => claim.standing === 'Wanted' && !claim.unconfirmed && holdingOf(claim)?.rostered,
  );
  const writing = wanted.filter((claim) => !holdingOf(claim)?.policy.sync.dryRun);
  const chosen = chooseClaim(writing, entry.record);
  if (!chosen) observer.unwatch(entry);
  if (wanted.length === 0) autoscalers.release(entry.key);
  const { discovery } = types;
  if (!discovery) return again;

  if (chosen) {
    const agreeing = [chosen, ...writing.filter((claim) => claim !== chosen && claim.digest === chosen.digest)];
    for (const claim of writing)
      if (!agreeing.includes(claim)) setResult(context, entry, claim, outvoted(claim, chosen));
    const holdings = agreeing.flatMap((claim) => holdingOf(claim) ?? []);
    await settle(agreeing, () => place(context, entry, chosen, holdings, discovery));
    if (REFUSED.includes(chosen.result?.state))
      again.push(
        (await attempt(context, entry, [chosen], () => keepLastGood(context, entry, chosen, discovery))).again,
      );
  }
  for (const claim of wanted.filter((other) => !writing.includes(other))) {
    await settle([claim], () => rehearse(context, entry, claim, discovery));
  }
  return again;
}

/** Turns a failure into a verdict. A lost race is tried again at once, from a fresh read. */
async function attempt(
  context: ApplyContext,
  entry: Entry,
  claims: Claim[],
  step: () => Promise<Verdict>,
): Promise<Verdict> {
  for (let tries = 1; ; tries++) {
    try {
      return await step();
    } catch (error) {
      if (isStale(error)) entry.live = undefined;
      if (isStale(error) && tries < STALE_TRIES && claims.every((claim) => entry.claims.includes(claim))) continue;
      if (isApiError(error, 404)) context.types.refresh();
      metrics().applies.inc({ result: 'error' });
      return { result: explainFailure(entry.key, error), again: 'poll' };
    }
  }
}

function setResult({ inventory, log }: ApplyContext, entry: Entry, claim: Claim, result: Result): void {
  const { state, message } = result;
  // A missing type is logged once for the type, not for each object.
  const worthLogging = !['Applied', 'Pending', 'DryRun', 'Leftover', 'TypeMissing'].includes(state);
  if (worthLogging && state !== claim.result?.state) {
    log.warn(`${describeObject(entry.key)}: ${message}`, { state, placement: claim.placement });
  }
  claim.result = result;
  inventory.reportChanged.emit(entry.key);
}

/** By a holding's works, which each assignment replaces. */
const crdGroups = new WeakMap<Holding['works'], Set<string>>();

/** Whether the placement also brings a CRD of the object's group. */
function bringsCrd(key: string, { keys, works }: Holding): boolean {
  const crds = keys.values().filter((other) => other.startsWith(CRD_KEYS));
  const groups = crdGroups.get(works) ?? new Set(crds.map((crd) => crd.slice(crd.indexOf('.', CRD_KEYS.length) + 1)));
  crdGroups.set(works, groups);
  return groups.has(parseObjectKey(key).group);
}

/** While the member refuses a newer manifest, drift is repaired with the last one that it took. */
async function keepLastGood(
  context: ApplyContext,
  entry: Entry,
  refused: Claim,
  discovery: Discovery,
): Promise<Verdict> {
  const { key, lens, record: { digest, json, filled } = {} } = entry;
  const sync = context.inventory.holdings.get(refused.placement)?.policy.sync;
  if (!json || !digest || digest === refused.digest || !lens || sync?.whenDrifted !== 'Repair') return {};
  const resolved = resolve(key, json, discovery, context.namespace);
  if ('state' in resolved || runDigest(resolved.manifest) !== undefined) return {};
  const restMs = restLeftMs(entry.fight, Date.now());
  if (restMs > 0) return { again: restMs };
  await new Placing(context, {
    ...resolved,
    entry,
    lens,
    claim: { ...refused, digest, json, filled },
    standsInFor: refused,
    sync: { ...sync, whenAlreadyExists: 'Refuse', whenImmutable: 'Report' },
    current: false,
  }).run(false);
  return {};
}

async function place(
  context: ApplyContext,
  entry: Entry,
  claim: Claim,
  holdings: Holding[],
  discovery: Discovery,
): Promise<Verdict> {
  const { inventory, observer, autoscalers } = context;
  const [holding] = holdings as [Holding];
  const resolved = resolve(entry.key, claim.json, discovery, context.namespace);
  if ('state' in resolved) {
    observer.unwatch(entry);
    const arriving =
      resolved.state === 'TypeMissing' && (entry.tries ?? 0) < CRD_TRIES && bringsCrd(entry.key, holding);
    if (!arriving) return { result: resolved };
    return {
      result: { state: 'Pending', message: `waiting for ${groupKindOfKey(entry.key)} to be served` },
      again: 'poll',
    };
  }
  const { manifest, resource } = resolved;
  const scalingKnown = autoscalers.knows(entry.key, resource);
  const policies = holdings.map(({ policy }) => policy);
  const lens = lensFor(manifest, policies, await autoscalers.replicasPath(entry.key, resource));
  if (!entry.lens || !jsonEqual(lens, entry.lens)) {
    // The record was taken over other fields, so a mismatch would not mean drift. Before the first result the
    // lens is only provisional: after a restart, autoscalers are not known at once.
    if (claim.result && entry.record && !jsonEqual(lens.yielded, entry.lens?.yielded ?? lens.yielded)) {
      inventory.setRecord(entry, { ...entry.record, owned: undefined });
    }
    entry.lens = lens;
    entry.live = undefined;
  }
  const sight = observer.watch(entry, resource);
  // Each watch makes the object due when it has synced. A new object needs neither.
  if (!entry.fresh && (!scalingKnown || (sight === 'syncing' && entry.record?.uid && !entry.live))) return {};
  const current = inventory.hubInStep || holding.current === true;
  const intent = { entry, claim, manifest, resource, lens: entry.lens, sync: holding.policy.sync, current };
  const verdict = await new Placing(context, intent).run(sight !== 'blind');
  return sight === 'blind' ? { ...verdict, again: verdict.again ?? BLIND_POLL_MS } : verdict;
}

async function rehearse(context: ApplyContext, entry: Entry, claim: Claim, discovery: Discovery): Promise<Verdict> {
  const { inventory, autoscalers } = context;
  const resolved = resolve(entry.key, claim.json, discovery, context.namespace);
  if ('state' in resolved) return { result: resolved };
  if (!autoscalers.knows(entry.key, resolved.resource)) return {};
  const replicasPath = await autoscalers.replicasPath(entry.key, resolved.resource);
  const policy = inventory.holdings.get(claim.placement)?.policy;
  return dryRun(context, entry, claim, resolved, lensFor(resolved.manifest, policy ? [policy] : [], replicasPath));
}
