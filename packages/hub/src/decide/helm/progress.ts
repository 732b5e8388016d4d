// One Helm revision becomes one revision of its placement, at the moment when Helm has applied its last object. Helm
// stores nothing at that moment, and with --wait it stores nothing more until members are healthy. So the hub compares
// its objects with the last revision: each one that the chart rendered differently must have changed.
import { describeObject, groupKindOfKey, listSome, runsOnce } from '@skein/common';
import type { Fault } from '../../model/fault.ts';
import type { HelmRecord, SelectedRelease } from '../../model/release.ts';
import type { Hook, ReleaseRevision, Steps } from '../../model/steps.ts';
import { hasReachedPostHooks, hooksFor } from './record.ts';

export interface ProgressInput {
  release: SelectedRelease;
  /** The steps of the revision that the hub's objects last made. */
  last: Steps | undefined;
  /** Whether the hub's object differs from that revision's, and whether any does. */
  hasChanged: (key: string) => boolean;
  anyChanged: boolean;
  /** An undo or a rollback keeps that revision's release from the clusters. */
  pinned?: boolean;
  /** Neither the objects nor the record have changed for a while. */
  quiet: boolean;
  /** Keys the digests, which cover Secret values. */
  digest: (text: string) => string;
}

export interface ReleaseProgress {
  /** The release that a revision made now would hold. */
  steps?: Steps | undefined;
  /** Why no revision may be made now. */
  hold?: Fault;
  /** The hold ends by itself once nothing has changed for a while. */
  untilQuiet?: boolean;
  /** Helm waits in the hooks before this revision's objects, so the first clusters must run them now. */
  early?: Steps | undefined;
  fault?: Fault;
}

/** Helm does not record `--no-hooks`. It shows in that Helm has gone past hooks without starting any. */
function skippedHooks(record: HelmRecord): boolean {
  const [pre, post] = [hooksFor(record, 'pre'), hooksFor(record, 'post')];
  const isPast = pre.length > 0 || ['deployed', 'superseded', 'uninstalled'].includes(record.status);
  return isPast && ![...pre, ...post].some(({ phase }) => phase);
}

/** A cluster that is late or new runs other hooks than Helm did, so a revision holds those of every operation. */
function hooksToKeep(record: HelmRecord): Hook[] {
  const { operation } = record;
  const operations = operation === 'delete' ? ['delete'] : ['install', 'upgrade', 'rollback'];
  // A cluster that never had the revision that a rollback restores would run its upgrade hooks.
  const skipped = skippedHooks(record) ? [operation, ...(operation === 'rollback' ? ['upgrade'] : [])] : [];
  const wanted = operations
    .filter((each) => !skipped.includes(each))
    .flatMap((each) => [`pre-${each}`, `post-${each}`]);
  return record.hooks
    .map(({ object, events, deletePolicies }) => ({
      object,
      events: events.filter((event) => wanted.includes(event)),
      deletePolicies,
    }))
    .filter(({ events }) => events.length > 0);
}

function keyed({ release, digest }: ProgressInput): ReleaseRevision['documents'] {
  return Object.fromEntries(Object.entries(release.documents).map(([key, text]) => [key, digest(text)]));
}

function stepsOf(input: ProgressInput, record: HelmRecord): Steps {
  const { name, namespace, crds } = input.release;
  const { id, installation, version, rollbackTo } = record;
  const uninstalled = record.operation === 'delete' || undefined;
  const [content, documents] = [input.digest(record.content), uninstalled ? {} : keyed(input)];
  const release = { name, namespace, id, installation, version, rollbackTo, uninstalled, content, documents, crds };
  return { run: id, hooks: hooksToKeep(record), release };
}

/** The keys of the objects that Helm has yet to apply or delete. */
function unapplied(input: ProgressInput): string[] {
  const { release, last, hasChanged } = input;
  const before = last?.release?.documents ?? {};
  const documents = keyed(input);
  const isOld = (key: string): boolean =>
    !(key in documents) || (key in before && before[key] !== documents[key] && !hasChanged(key));
  return [...release.absent, ...release.unseen, ...release.present.filter(isOld)];
}

/** Whether Helm has applied all objects of a revision that is still pending, as far as the hub can be sure. */
function hasApplied(input: ProgressInput, record: HelmRecord): boolean {
  const { release, last, anyChanged } = input;
  // After a revision that failed halfway, an object may have changed for that one.
  const followsLast = record.operation === 'install' || release.previous === last?.release?.id;
  return anyChanged && followsLast && unapplied(input).length === 0;
}

/** Whether the hook that Helm waits for is one that follows the objects. A hook may be among those before them too. */
export function awaitsPostHook(input: ProgressInput): boolean {
  const { record, awaited } = input.release;
  if (!record || !awaited || !hooksFor(record, 'post').includes(awaited.hook)) return false;
  if (hasReachedPostHooks(record) || record.id === input.last?.run) return true;
  return record.operation === 'delete' ? input.release.present.length === 0 : hasApplied(input, record);
}

function withoutRecord({ release, last }: ProgressInput): ReleaseProgress {
  const { name, namespace, present, unseen } = release;
  if (!last?.release) {
    const message = `Helm has no release ${name} in ${namespace} on the hub; install it there, or correct spec.resources`;
    return { fault: { reason: 'NothingSelected', message } };
  }
  if (last.release.uninstalled) return { steps: last };
  if (present.length + unseen.length > 0) {
    const message = `Helm's record of the release ${name} is missing, so its remaining objects stay placed; restore the record, or delete them`;
    return { steps: last, fault: { reason: 'ReleaseIncomplete', message } };
  }
  // Helm waits for a hook that is a Job or Pod. It can have finished unnoticed only if it ran none.
  const id = `${last.release.id}/uninstall`;
  return {
    steps: { run: id, hooks: [], release: { ...last.release, id, uninstalled: true, documents: {}, crds: [] } },
  };
}

/** Whether a later record has existed. The hub's objects are then that one's, and this record does not list them all. */
function isOutdated({ status, operation, installation, version }: HelmRecord, last: Steps | undefined): boolean {
  const isEarlier = last?.release?.installation === installation && version < last.release.version;
  return status === 'superseded' || (isEarlier && operation !== 'delete');
}

function progressOfHelm(input: ProgressInput): ReleaseProgress {
  const { release, last, anyChanged, quiet } = input;
  const { name, record, unreadable, awaited, present, unseen } = release;
  const incomplete = (message: string): ReleaseProgress => ({
    hold: { reason: 'ReleaseIncomplete', message: `clusters keep what they have, since ${message}` },
  });
  if (unreadable) return incomplete(`the release ${name} is not known: ${unreadable}`);
  if (!record) return withoutRecord(input);
  // Helm goes on changing a record, as `helm test` does. The revision keeps what the record said when it was made.
  if (record.id === last?.release?.id) return { steps: last };

  const { status, version, operation } = record;
  if (isOutdated(record, last))
    return incomplete(
      `Helm's record of what followed revision ${version} of ${name} is missing; restore it, or upgrade the release or roll it back`,
    );
  const steps = stepsOf(input, record);
  const what = operation === 'delete' ? `uninstall ${name}` : `apply revision ${version} of ${name}`;
  if (status === 'failed') {
    const left = listSome(unapplied(input).map(describeObject), 3);
    return left
      ? incomplete(`Helm failed to ${what}, and left out ${left}; upgrade it again, or roll it back`)
      : { steps };
  }
  const underWay = status.startsWith('pending') || status === 'uninstalling';
  if (!underWay || hasReachedPostHooks(record) || awaitsPostHook(input)) {
    const names = listSome(unseen.map(describeObject), 3);
    return names ? incomplete(`the hub cannot read ${names}; restore its type, or the hub's access to it`) : { steps };
  }

  const pre = hooksFor(record, 'pre');
  const started = pre.filter(({ phase }) => phase).length;
  const early = started > 0 ? steps : undefined;
  const hold: Fault = { reason: 'Progressing', message: `waiting for Helm to ${what}` };
  if (operation === 'delete') {
    const skipsOrStarted = pre.length === 0 || started > 0 || quiet;
    if (present.length + unseen.length > 0) return { hold, early };
    return skipsOrStarted ? { steps } : { hold, untilQuiet: true };
  }
  // The same release again changes no object. Helm then waits for objects that only this revision can unpin.
  const repeats = input.pinned && !anyChanged && unapplied(input).length === 0;
  if (repeats && pre.length === 0) return { steps };
  if (awaited || !(anyChanged || repeats) || (started > 0 && started < pre.length)) return { hold, early };
  if (started === pre.length && hasApplied(input, record)) return { steps };
  if (release.absent.length > 0) return { hold, early };
  // Helm may have skipped its hooks, or an object may be the same although its text is not.
  return quiet ? { steps } : { hold, early, untilQuiet: true };
}

/** The record's objects that the hub lacks. A Job or Pod may go when it has finished, so those do not count. */
function missingObjects({ record, absent }: SelectedRelease): string[] {
  return record?.operation === 'delete' ? [] : absent.filter((key) => !runsOnce(groupKindOfKey(key)));
}

/** An object that is deleted on the hub leaves clusters as any other does, and the release is not whole without it. */
export function releaseProgress(input: ProgressInput): ReleaseProgress {
  const { release, quiet } = input;
  const progress = progressOfHelm(input);
  const names = listSome(missingObjects(release).map(describeObject), 3);
  if (!names || !progress.steps) return progress;
  const lacks = `Helm's record of ${release.name} lists ${names}, which the hub lacks or has without the release's annotations`;
  // The hub may see Helm delete an object before it sees the record that says why.
  if (!quiet) return { ...progress, untilQuiet: true, fault: { reason: 'Progressing', message: lacks } };
  const message = `${lacks}; upgrade the release to bring that back, or leave it out of the chart`;
  return { ...progress, fault: { reason: 'ReleaseIncomplete', message } };
}
