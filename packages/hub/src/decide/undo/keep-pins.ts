// Lays what is still pinned over the revision that the hub's objects would make. A pin ends when its own object changes.
import {
  compareText,
  formatShards,
  MAX_UNSELECTED,
  parseObjectKey,
  type HubObjects,
  type Override,
} from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import { jsonEqual, parseJson } from '@skein/kube';
import type { Manifest } from '../../model/manifest.ts';
import type { Pins } from '../../model/pins.ts';
import { dataSourcesOf, digestedText, type Content, type Contents } from '../../model/revision.ts';
import type { Draft, OverrideVariants } from '../../model/selection.ts';
import { groupIntoShards } from '../../model/shard.ts';
import type { Steps } from '../../model/steps.ts';
import { manifestsOf, overrideVariants, readDependencies } from '../select/cluster-dependencies.ts';
import { namesInUse } from '../select/data-sources.ts';
import { keysOfDependency } from '../select/dependency-reader.ts';
import { isPlainHook, runOfChange, withSteps } from '../steps/draft-steps.ts';
import type { UndoInput } from './inputs.ts';
import { findPins, plainHooksOf } from './pins.ts';

type Manifests = ReadonlyMap<string, Manifest>;

/** The latest revision, the hub's objects as they were when it was made, and how the two differ. */
export interface Pinned {
  own: Contents;
  hub: Contents;
  pins: Pins;
}

function variantsOf({ placement, clusters }: UndoInput, overrides: string | undefined): OverrideVariants {
  const spec = { ...placement.spec, overrides: parseJson<Override[]>(overrides ?? '[]') };
  const identities = Array.from(clusters.values(), ({ metadata }) => metadata);
  return overrideVariants({ ...placement, spec }, identities);
}

/** What a manifest refers to on any cluster, or `undefined` while an interpreter has not said. */
function referenceReader(
  input: UndoInput,
  overrides: string | undefined,
): (manifest: Manifest) => Dependency[] | undefined {
  const variants = variantsOf(input, overrides);
  return (manifest) => readDependencies(manifest, variants, input.dependencies).value?.is.any;
}

/** The `candidates` that the `users` refer to, directly or through others. If that is not known, all of them. */
function referredTo(
  input: UndoInput,
  overrides: string | undefined,
  users: Manifest[],
  candidates: Manifests,
): Manifests {
  const found = new Map<string, Manifest>();
  const read = referenceReader(input, overrides);
  const queue = candidates.size > 0 ? [...users] : [];
  for (const user of queue) {
    const references = read(user);
    if (!references) return candidates;
    for (const key of references.flatMap((each) => keysOfDependency(each, candidates))) {
      const manifest = candidates.get(key);
      if (!manifest || found.has(key)) continue;
      found.set(key, manifest);
      queue.push(manifest);
    }
  }
  return found;
}

function only(manifests: Manifests, test: (key: string) => boolean): Manifests {
  return new Map(manifests.entries().filter(([key]) => test(key)));
}

/** The hub's own manifest of an object, whether or not the placement selects it. */
function liveManifest({ objects }: UndoInput, { key, apiVersion }: Manifest): Manifest | undefined {
  const object = objects.find(key, apiVersion);
  return object && objects.manifest(object);
}

/** The dependencies of a revision that the hub's objects no longer bring with them, as they are on the hub now. */
export function unselectedOf(input: UndoInput, own: Contents, hub: Contents): HubObjects['unselected'] {
  const [sent, selected] = [manifestsOf(own.shards), manifestsOf(hub.shards)];
  const lacking = only(sent, (key) => !selected.has(key));
  const used = [...referredTo(input, own.overrides, [...sent.values()], lacking).values()];
  const entries = used.slice(0, MAX_UNSELECTED).map((manifest) => {
    const digest = liveManifest(input, manifest)?.digest;
    return { key: manifest.key, digest: digest === manifest.digest ? undefined : digest };
  });
  return entries.length > 0 ? entries : undefined;
}

/** Those of the latest revision's unselected dependencies that have changed on the hub, such as a rotated Secret. */
export function changedUnselected(input: UndoInput, own: Contents): Manifests {
  const sent = manifestsOf(own.shards);
  const changed = input.revisions.snapshots[0]?.spec.hubObjects?.unselected?.flatMap(({ key, digest }) => {
    const manifest = sent.get(key);
    const live = manifest && liveManifest(input, manifest);
    return live && ![digest, manifest.digest].includes(live.digest) ? [[key, live] as const] : [];
  });
  return new Map(changed);
}

/** Whether some cluster needs a data source that the hub has, and that is younger than the revision's content. */
export function lacksSource(input: UndoInput, own: Contents, { selection }: Draft): boolean {
  const younger = [...selection.dataSources.keys()].filter((key) => !dataSourcesOf(own).has(key));
  const needed = younger.length > 0 ? namesInUse(variantsOf(input, own.overrides)) : undefined;
  return younger.some((key) => needed?.has(parseObjectKey(key).name));
}

function keptManifests(
  input: UndoInput,
  { own, pins }: Pinned,
  drafted: Manifests,
  { overrides, keepsRelease }: { overrides: string | undefined; keepsRelease: boolean },
): Manifests {
  const sent = manifestsOf(own.shards);
  // A release is one unit: only Helm's next revision ends the pins of its objects, and it ends all of them.
  const isOfRelease = (key: string): boolean => pins.release?.keys.has(key) ?? false;
  const stays = (key: string): boolean =>
    pins.objects.has(key) && (isOfRelease(key) ? keepsRelease : pins.objects.get(key) === drafted.get(key)?.digest);
  const kept = new Map([...only(drafted, (key) => !stays(key)), ...only(sent, stays)]);
  const add = (found: Manifests): void => found.forEach((manifest, key) => kept.set(key, manifest));

  // An object that the undo took away comes back with the first change that refers to it, which could not run without.
  const changed = [...kept.values()].filter(
    ({ key, digest }) => overrides !== own.overrides || digest !== sent.get(key)?.digest,
  );
  const absent = only(drafted, (key) => !kept.has(key) && !isOfRelease(key));
  const read = referenceReader(input, overrides);
  add(referredTo(input, overrides, changed.filter(read), absent));

  // A dependency that the hub's objects have dropped stays for as long as it is used.
  const lacking = only(sent, (key) => !drafted.has(key) && !(keepsRelease && isOfRelease(key)));
  const used = new Map(referredTo(input, own.overrides, [...sent.values()], lacking));
  for (const key of used.keys()) kept.delete(key);
  for (const [key, live] of changedUnselected(input, own)) if (used.has(key)) used.set(key, live);
  const keepsOverrides = pins.overrides && overrides === own.overrides;
  const pinnedUsers = [...kept.values()].filter(({ key }) => keepsOverrides || stays(key));
  add(referredTo(input, overrides, pinnedUsers, used));
  add(referredTo(input, overrides, [...kept.values()], only(used, stays)));
  return kept;
}

function keptSources({ own, pins }: Pinned, drafted: Manifests, keepsRelease: boolean): Manifests {
  const stays = (key: string): boolean =>
    pins.dataSources.has(key) &&
    (pins.release?.keys.has(key) ? keepsRelease : pins.dataSources.get(key) === drafted.get(key)?.digest);
  return new Map([...drafted, ...only(dataSourcesOf(own), stays)]);
}

function keptHooks({ own, hub, pins }: Pinned, drafted: Steps | undefined, keepsRelease: boolean): Steps['hooks'] {
  const [plain, sent, held] = [plainHooksOf(drafted), plainHooksOf(own.steps), plainHooksOf(hub.steps)];
  for (const key of pins.hooks.filter((each) => jsonEqual(plain.get(each), held.get(each)))) {
    const hook = sent.get(key);
    if (hook) plain.set(key, hook);
    else plain.delete(key);
  }
  const helm = (keepsRelease ? own.steps : drafted)?.hooks.filter((hook) => !isPlainHook(hook)) ?? [];
  return [...helm, ...[...plain].sort(([a], [b]) => compareText(a, b)).map(([, hook]) => hook)];
}

/** What pins bring back counts on top of what they hold back, since both are stored. */
function keptUsage(input: UndoInput, { content, selection }: Draft, manifests: Manifests): Content['usage'] {
  const { usage } = content;
  const pinned = manifests.values().filter((each) => each.digest !== selection.manifests.get(each.key)?.digest);
  const kiB = Math.ceil(pinned.reduce((all, { json }) => all + Buffer.byteLength(json), 0) / 1024);
  const overrideKiB = input.revisions.snapshots[0]?.spec.usage?.overrideKiB ?? 0;
  return usage && { objectKiB: usage.objectKiB + kiB, overrideKiB: Math.max(usage.overrideKiB, overrideKiB) };
}

/** The draft with the pins that still hold, or `draft` itself if none does. */
export function keepPins(input: UndoInput, draft: Draft, pinned: Pinned): Draft {
  const { key, revisions, digester } = input;
  const { own, hub, pins } = pinned;
  const latest = revisions.snapshots[0]?.spec;
  // A preview drafts no steps, so there they count as unchanged.
  const steps = input.others ? revisions.stepsOf(draft.content) : hub.steps;
  const now: Contents = {
    shards: draft.shards,
    dataShards: draft.dataShards,
    overrides: draft.content.overrides,
    steps,
  };
  const keepsRelease = pins.release !== undefined && steps?.release?.id === pins.release.id;
  const overrides = now.overrides === hub.overrides ? own.overrides : now.overrides;
  const manifests = keptManifests(input, pinned, draft.selection.manifests, { overrides, keepsRelease });
  const shards = groupIntoShards(key, manifests, digester, own.shards);
  const sources = keptSources(pinned, draft.selection.dataSources, keepsRelease);
  const dataShards = groupIntoShards(key, sources, digester, own.dataShards);
  const hooks = keptHooks(pinned, steps, keepsRelease);
  const release = (keepsRelease ? own.steps : steps)?.release;
  const kept: Contents = { shards, dataShards, overrides, steps: { run: '', hooks, release } };
  const left = findPins(kept, now);
  if (left.objects.size + left.dataSources.size + left.hooks.length === 0 && !left.overrides && !left.release)
    return draft;

  revisions.use([...shards, ...dataShards]);
  const forSome = [
    ...draft.selection.clusterDependencies.filter((each) => manifests.has(each)),
    ...(latest?.clusterDependencies ?? []).filter(
      (each) => manifests.has(each) && !draft.selection.manifests.has(each),
    ),
  ].sort();
  const { digest: pinnedOver, dataSources, steps: stepsName, clusterDependencies } = draft.content;
  const hubObjects = {
    shards: draft.content.shards,
    overrides: now.overrides,
    dataSources,
    steps: stepsName,
    clusterDependencies,
  };
  const parts = { shards: formatShards(shards), overrides, dataSources: formatShards(dataShards) || undefined };
  const content: Content = {
    digest: digester.digest(digestedText(parts)),
    objects: manifests.size,
    ...parts,
    clusterDependencies: overrides === undefined && forSome.length === 0 ? undefined : forSome,
    usage: keptUsage(input, draft, manifests),
    pinnedOver,
    hubObjects: { ...hubObjects, unselected: unselectedOf(input, kept, now) },
    rollback: latest?.rollback,
  };
  const next = {
    ...draft,
    shards,
    dataShards,
    content,
    selection: { ...draft.selection, manifests, dataSources: sources, clusterDependencies: forSome },
  };
  const run = release?.id ?? (hooks.length > 0 ? runOfChange(next, hooks, digester) : undefined);
  return run === undefined ? next : { ...next, content: withSteps(input, next, { run, hooks, release }) };
}
