// A revision that an undo made, or that follows one, names two contents: its own, and that of the hub's objects when it
// was made. Whatever differs between them is pinned. So pins have no record of their own, and last as long as the revision.
import { compareText, objectKey, type ResourceSnapshot } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { Pins } from '../../model/pins.ts';
import { dataSourcesOf, type Contents } from '../../model/revision.ts';
import type { Hook, Steps } from '../../model/steps.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import type { Revisions } from '../snapshot/revisions.ts';
import { isPlainHook } from '../steps/draft-steps.ts';

/** By key: the Jobs that have `skein.dev/hook`. */
export function plainHooksOf(steps: Steps | undefined): Map<string, Hook> {
  return new Map(steps?.hooks.filter(isPlainHook).map((hook) => [objectKey(hook.object), hook]));
}

function pinnedRelease(own: Steps | undefined, hub: Steps | undefined): Pins['release'] {
  const releases = [hub?.release, own?.release].filter((each) => each !== undefined);
  if (!releases[0] || own?.release?.id === hub?.release?.id) return undefined;
  const keys = new Set(releases.flatMap(({ documents, crds }) => [...Object.keys(documents), ...crds]));
  return { name: releases[0].name, id: hub?.release?.id, keys };
}

export function findPins(own: Contents, hub: Contents): Pins {
  const [sent, held] = [manifestsOf(own.shards), manifestsOf(hub.shards)];
  const [sentHooks, heldHooks] = [plainHooksOf(own.steps), plainHooksOf(hub.steps)];
  const objects = [...new Set([...sent.keys(), ...held.keys()])]
    .filter((key) => sent.get(key)?.digest !== held.get(key)?.digest)
    .sort(compareText);
  const heldSources = dataSourcesOf(hub);
  const sources = dataSourcesOf(own)
    .values()
    .filter(({ key, digest }) => heldSources.get(key)?.digest !== digest);
  return {
    dataSources: new Map(sources.map(({ key }) => [key, heldSources.get(key)?.digest])),
    objects: new Map(objects.map((key) => [key, held.get(key)?.digest])),
    hooks: [...new Set([...sentHooks.keys(), ...heldHooks.keys()])].filter(
      (key) => !jsonEqual(sentHooks.get(key), heldHooks.get(key)),
    ),
    overrides: own.overrides !== hub.overrides,
    release: pinnedRelease(own.steps, hub.steps),
  };
}

const known = new WeakMap<ResourceSnapshot, Pins>();

/** The pins of the latest revision. `undefined` if it has none, or if part of what they follow from cannot be read. */
export function latestPins(revisions: Revisions): Pins | undefined {
  const [latest] = revisions.snapshots;
  if (latest?.spec.pinnedOver === undefined) return undefined;
  if (!known.has(latest)) {
    const held = revisions.ofHubObjects();
    const [own, hub] = [revisions.read(latest.spec), revisions.read(held)];
    if (own && hub && held !== latest.spec) known.set(latest, findPins(own, hub));
  }
  return known.get(latest);
}
