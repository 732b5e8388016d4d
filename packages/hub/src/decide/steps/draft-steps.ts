// Adds the hooks, and the Helm release, to the revision that the hub's objects would make.
import { ANNOTATIONS, compareText, describeObject, isSameRelease } from '@skein/common';
import { canonicalJson, parseJson, type KubeObject } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Fault } from '../../model/fault.ts';
import { dataSourcesOf, digestedText, type Content } from '../../model/revision.ts';
import type { Draft, Selection } from '../../model/selection.ts';
import { toStepsShard, type Hook, type ReleaseRevision, type Steps } from '../../model/steps.ts';
import { PLANNING } from '../../model/timing.ts';
import { awaitsPostHook, releaseProgress, type ProgressInput, type ReleaseProgress } from '../helm/progress.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import { withPinsOf } from '../snapshot/next-revision.ts';
import type { Revisions } from '../snapshot/revisions.ts';

const PLAIN_EVENTS = ['Before', 'After'];

export interface DraftStepsInput {
  key: string;
  revisions: Revisions;
  digester: Digester;
  nowMs: number;
}

export interface DraftSteps extends Pick<ReleaseProgress, 'hold' | 'early'> {
  /** What becomes a revision, if it differs from the last. Unset when nothing may, and there is no revision yet. */
  draft: Draft | undefined;
  faults: Fault[];
  /** The hook that Helm waits for follows the objects. */
  awaitsPostHook: boolean;
  wakeAtMs: number;
}

/** Differs whenever a hook changes or Helm takes a step, so that those count as changes to a draft. Empty without either. */
export function progressOf({ hooks, release }: Selection): string {
  const { id, status, hooks: helmHooks = [] } = release?.record ?? {};
  const helm = release ? [id, status, release.awaited?.uid, ...helmHooks.map(({ phase }) => phase)] : [];
  return [...helm, ...[...hooks.values()].map(({ digest }) => digest).sort()].join();
}

export function isPlainHook({ events }: Hook): boolean {
  return events.some((event) => PLAIN_EVENTS.includes(event));
}

/** The Jobs that have `skein.dev/hook`, by name. While Jobs cannot be listed, they stay as they were. */
function plainHooks({ selection }: Draft, last: Steps | undefined): { hooks: Hook[]; invalid?: Fault | undefined } {
  if (selection.unseenTypes.has('batch/Job')) return { hooks: last?.hooks.filter(isPlainHook) ?? [] };
  const hooks: Hook[] = [];
  for (const [key, { json }] of [...selection.hooks].sort(([a], [b]) => compareText(a, b))) {
    const object = parseJson<KubeObject>(json);
    const value = object.metadata.annotations?.[ANNOTATIONS.hook]?.trim().toLowerCase();
    const event = PLAIN_EVENTS.find((each) => each.toLowerCase() === value);
    const message = `clusters keep what they have, since ${ANNOTATIONS.hook} on ${describeObject(key)} must be Before or After`;
    if (!event) return { hooks: [], invalid: { reason: 'HookFailed', message } };
    hooks.push({ object, events: [event], deletePolicies: ['before-hook-creation'] });
  }
  return { hooks };
}

/** Without a release, hooks run for each change. Dependencies that come and go with clusters are none. */
export function runOfChange({ selection, content }: Draft, hooks: Hook[], digester: Digester): string {
  const common = [...selection.manifests.values()].filter(({ key }) => !selection.clusterDependencies.includes(key));
  return digester.digest(canonicalJson([common.map(({ digest }) => digest).sort(), content.overrides ?? '', hooks]));
}

function progressInput(input: DraftStepsInput, draft: Draft, quietAtMs: number): ProgressInput | undefined {
  const { revisions, digester, nowMs } = input;
  const { release, manifests, dataSources } = draft.selection;
  if (!release) return undefined;
  const content = revisions.ofHubObjects();
  const read = revisions.read(content);
  const [before, sourcesBefore] = [manifestsOf(read?.shards ?? []), dataSourcesOf(read ?? {})];
  const stored = revisions.stepsOf(content);
  const last = isSameRelease(release, stored?.release) ? stored : undefined;
  const hasChanged = (key: string): boolean =>
    before.get(key)?.digest !== manifests.get(key)?.digest ||
    sourcesBefore.get(key)?.digest !== dataSources.get(key)?.digest;
  return {
    release,
    last,
    hasChanged,
    anyChanged: [...release.present, ...Object.keys(last?.release?.documents ?? {})].some(hasChanged),
    pinned: revisions.stepsOf(revisions.snapshots[0]?.spec)?.release?.id !== stored?.release?.id,
    quiet: quietAtMs <= nowMs,
    digest: (text) => digester.digest(text),
  };
}

/** Content that makes no revision, so that an undo still works while the hub's objects are held back. */
function unchanged({ revisions }: DraftStepsInput, draft: Draft): Draft | undefined {
  const latest = revisions.snapshots[0]?.spec;
  return latest && { ...draft, content: withPinsOf(latest), unrevised: undefined };
}

function summaryOf({ name, version, content, rollbackTo, uninstalled }: ReleaseRevision): Content['release'] {
  return { name, version, content, rollbackTo, uninstalled };
}

export function withSteps({ key, revisions, digester }: DraftStepsInput, draft: Draft, steps: Steps): Content {
  const shard = toStepsShard(key, steps, digester);
  revisions.use([shard]);
  const { usage } = draft.content;
  const release = steps.release && summaryOf(steps.release);
  const digest = digester.digest(`${digestedText(draft.content)}\n${shard.name}`);
  const kiB = Math.ceil(Buffer.byteLength(shard.manifests[0]?.json ?? '') / 1024);
  return {
    ...draft.content,
    digest,
    steps: shard.name,
    release,
    usage: usage && { ...usage, objectKiB: usage.objectKiB + kiB },
  };
}

/** `undefined` for a placement that names no release, and has had no hooks of late. */
export function draftSteps(input: DraftStepsInput, draft: Draft): DraftSteps | undefined {
  const { revisions, digester, nowMs } = input;
  const { selection } = draft;
  if (!selection.release && selection.hooks.size === 0 && !revisions.snapshots.some(({ spec }) => spec.steps))
    return undefined;
  const last = revisions.stepsOf(revisions.ofHubObjects());
  const quietAtMs = (draft.unrevised?.lastAtMs ?? 0) + PLANNING.helmQuietMs;
  const helm = progressInput(input, draft, quietAtMs);
  const progress = helm ? releaseProgress(helm) : {};
  const plain = plainHooks(draft, last);
  const result = {
    early: progress.early,
    faults: progress.fault ? [progress.fault] : [],
    awaitsPostHook: helm !== undefined && awaitsPostHook(helm),
    wakeAtMs: progress.untilQuiet && quietAtMs > nowMs ? quietAtMs : Infinity,
  };
  // A release that is misspelt, or is yet to be restored, must take nothing off clusters.
  const dropsObjects = (): boolean =>
    revisions
      .latestContent()
      .manifests.keys()
      .some((key) => !selection.manifests.has(key));
  const isMissing = progress.fault && !progress.steps && (selection.manifests.size === 0 || dropsObjects());
  const hold = plain.invalid ?? progress.hold ?? (isMissing ? progress.fault : undefined);
  if (hold) return { ...result, hold, draft: unchanged(input, draft) };

  const { release, hooks = [] } = progress.steps ?? {};
  const all = [...hooks.filter((hook) => !isPlainHook(hook)), ...(release?.uninstalled ? [] : plain.hooks)];
  const run = release?.id ?? (all.length > 0 ? runOfChange(draft, all, digester) : undefined);
  // The draft's own digest also covers how far Helm has come, which is no part of a revision.
  const digest = digester.digest(digestedText(draft.content));
  if (run === undefined) return { ...result, draft: { ...draft, content: { ...draft.content, digest } } };
  const content = withSteps(input, draft, { run, hooks: all, release });
  // Helm has marked the end of its change, so that needs no time to settle.
  const unrevised = release && release.id !== last?.release?.id ? undefined : draft.unrevised;
  return { ...result, draft: { ...draft, content, unrevised } };
}
