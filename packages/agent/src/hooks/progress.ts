// How far the cluster has come with one placement's hooks. All of it is stored before it is acted on or reported.
import { HookReport_State, Hooks_Step, type Hook, type Hooks, type Release } from '@skein/common';

/** Which of a chart's hooks a run takes. `change` is for a placement without a release. */
export type Operation = 'install' | 'upgrade' | 'rollback' | 'delete' | 'change';

export type HeldRelease = Pick<Release, 'installation' | 'origin' | 'rollback' | 'content' | 'uninstalled'>;

export interface HookRecord {
  state: 'Started' | 'Succeeded' | 'Failed';
  /** Of the manifest that it was started with. */
  digest: string;
  /** The hook's object carries this, so that one which was created just before a crash is found and not made again. */
  token: string;
  uid?: string | undefined;
  message?: string | undefined;
  /** In a region: the leaf on which a hook that runs once has succeeded, or that has left with it. */
  leaf?: string | undefined;
}

/** Where a hook stands after one look at the member. */
export type Look = Pick<HookRecord, 'state' | 'uid' | 'message' | 'leaf'>;

export interface Progress {
  run: string;
  /** Chosen when the run begins. Unset when the run takes no hooks on this cluster. */
  operation?: Operation | undefined;
  step: Hooks_Step;
  /** Of the message that `state` answers. */
  digest: string;
  attempt: string;
  state: HookReport_State;
  /** By object key: the hooks of this step. */
  hooks: Record<string, HookRecord>;
  /** The last run whose objects the cluster was sent. */
  applied?: { run: string; release?: HeldRelease | undefined } | undefined;
  finishedRun?: string | undefined;
  /**
   * By object key: the Jobs and Pods that hooks have left on the cluster. `run` is set for those that no chart brought. A
   * region also lists the hook objects that it has deleted, since a leaf may still have them.
   */
  left: Record<string, { uid: string; run?: string | undefined }>;
}

/** `hasObjects`: the cluster runs objects of the release. */
export function operationFor(
  release: HeldRelease | undefined,
  before: Progress | undefined,
  hasObjects: boolean,
): Operation | undefined {
  if (!release) return 'change';
  const had = before?.applied?.release;
  const isSameInstallation = had?.installation === release.installation && !had.uninstalled;
  if (!hasObjects && !isSameInstallation) return release.uninstalled ? undefined : 'install';
  if (release.uninstalled) return 'delete';
  if (!had || !isSameInstallation) return 'upgrade';
  const restoresSame = release.content === had.content && (release.rollback || had.rollback);
  // Helm gives a number out again once its record is deleted.
  const isSame = release.origin === had.origin && (release.rollback || release.content === had.content);
  if (isSame || (restoresSame && (release.rollback || release.origin < had.origin))) {
    // A cluster that the later revision never reached has nothing to roll back.
    return before?.run !== before?.applied?.run && before?.operation ? 'rollback' : undefined;
  }
  return release.origin < had.origin ? 'rollback' : 'upgrade';
}

function heldRelease(release: HeldRelease | undefined): HeldRelease | undefined {
  if (!release) return undefined;
  const { installation, origin, rollback, content, uninstalled } = release;
  return { installation, origin, rollback, content, uninstalled };
}

/** The progress once a message has been taken up, or `before` itself if the message asks for nothing new. */
export function takeUp(before: Progress | undefined, message: Hooks, hasObjects: () => boolean): Progress {
  const { run, step, digest, attempt, release, test } = message;
  const isKnown = before?.run === run;
  if (isKnown && (step < before.step || before.finishedRun === run)) return before;
  if (isKnown && before.digest === digest) return before;
  // The hub goes on describing the cluster's revision while a later run is under way, or has failed.
  if (!isKnown && step !== Hooks_Step.BEFORE && before?.applied?.run === run) return before;

  const begins = !isKnown && step === Hooks_Step.BEFORE;
  const retried = isKnown && before.attempt !== attempt;
  const kept = Object.entries(isKnown && before.step === step ? before.hooks : {});
  return {
    run,
    // A run that is first heard of after its objects is one that the cluster had before the agent kept track.
    operation: isKnown
      ? before.operation
      : begins
        ? test
          ? 'change'
          : operationFor(release, before, hasObjects())
        : undefined,
    step,
    digest,
    attempt,
    state: HookReport_State.RUNNING,
    hooks: Object.fromEntries(kept.filter(([, { state }]) => !retried || state !== 'Failed')),
    applied: step === Hooks_Step.BEFORE ? before?.applied : { run, release: heldRelease(release) },
    finishedRun: before?.finishedRun === run ? undefined : before?.finishedRun,
    left: before?.left ?? {},
  };
}

/** What a region keeps of a placement that has left, until no leaf has its hooks. A later run starts afresh from it. */
export function leavingProgress({ left }: Progress, digest: string): Progress {
  return {
    run: 'leaving',
    step: Hooks_Step.UNSPECIFIED,
    digest,
    attempt: '',
    state: HookReport_State.RUNNING,
    hooks: {},
    left,
  };
}

/** The hooks of a message that this cluster runs. */
export function hooksOf({ operation, step }: Progress, { hooks, test }: Hooks): Hook[] {
  if (!operation) return [];
  const events = step === Hooks_Step.BEFORE ? ['Before', `pre-${operation}`] : ['After', `post-${operation}`];
  return hooks.filter((hook) => test || hook.events.some((event) => events.includes(event)));
}
