import { expect, test } from '@jest/globals';
import type { SelectedRelease } from '../../model/release.ts';
import { releaseProgress, type ProgressInput } from './progress.ts';
import { recordWith, type RecordOptions } from './record.fixture.ts';

const [A, B] = ['/ConfigMap/shop/a', '/ConfigMap/shop/b'];

interface Case extends RecordOptions {
  /** The objects that differ from the last revision. Revision 2 renders both differently. */
  changed?: string[];
  quiet?: boolean;
  release?: Partial<SelectedRelease>;
}

function inputOf(
  { changed = [], quiet = false, release, ...options }: Case,
  last?: ProgressInput['last'],
): ProgressInput {
  const record = recordWith(options);
  const hook = record.hooks.find(({ phase }) => phase === 'Running');
  return {
    release: {
      name: 'shop',
      namespace: 'shop',
      record,
      abandoned: undefined,
      previous: last?.run,
      unreadable: undefined,
      documents: { [A]: `a${record.version}`, [B]: `b${record.version}` },
      crds: [],
      present: [A, B],
      absent: [],
      unseen: [],
      awaited: hook && { key: '', uid: '', hook },
      watched: new Set(),
      ...release,
    },
    last,
    hasChanged: (key) => changed.includes(key),
    anyChanged: changed.length > 0,
    quiet,
    digest: (text) => text,
  };
}

const first = releaseProgress(inputOf({})).steps;

function describeProgress(given: Case): string {
  const { steps, hold, early, fault } = releaseProgress(
    inputOf({ version: 2, status: 'pending-upgrade', ...given }, first),
  );
  const release = steps?.release?.uninstalled ? 'uninstalled' : `revision ${steps?.release?.version}`;
  const events = steps?.hooks.flatMap((hook) => hook.events) ?? [];
  return [hold?.reason ?? release, early && 'early', fault?.reason, ...events].filter(Boolean).join(' ');
}

const both = [A, B];
const pre = (phase?: string): Case['hooks'] => ({ migrate: ['pre-install,pre-upgrade', phase] });
const finished = { awaited: undefined };

test.each<[string, Case, string]>([
  ['waits for the first object', {}, 'Progressing'],
  ['waits for the last object', { changed: [A] }, 'Progressing'],
  ['waits for a new object', { changed: both, release: { absent: ['/Secret/shop/c'] } }, 'Progressing'],
  ['waits for a dropped object to go', { changed: both, release: { documents: { [A]: 'a2' } } }, 'Progressing'],
  ['goes ahead while Helm waits for health', { changed: both }, 'revision 2'],
  [
    'does not wait for an object whose text is the same',
    { changed: [A], release: { documents: { [A]: 'a2', [B]: 'b1' } } },
    'revision 2',
  ],
  ['goes ahead after quiet when an object stays the same', { changed: [A], quiet: true }, 'revision 2'],
  ['never goes ahead on quiet alone', { quiet: true }, 'Progressing'],
  [
    'distrusts changes after a revision that failed halfway',
    { changed: both, release: { previous: 'other' } },
    'Progressing',
  ],
  [
    'has the first clusters run a hook that Helm waits for',
    { hooks: pre('Running'), changed: [A], quiet: true },
    'Progressing early',
  ],
  [
    'goes ahead after the hooks',
    { hooks: pre('Running'), changed: both, release: finished },
    'revision 2 pre-install pre-upgrade',
  ],
  ['takes no early change for --no-hooks', { hooks: pre(), changed: both }, 'Progressing'],
  [
    'keeps only the install hooks under --no-hooks',
    { hooks: pre(), changed: both, status: 'deployed' },
    'revision 2 pre-install',
  ],
  [
    'goes ahead once Helm is in its post hooks',
    { hooks: { smoke: ['post-upgrade', 'Running'] } },
    'revision 2 post-upgrade',
  ],
  ['holds back half a release', { status: 'failed', changed: [A], quiet: true }, 'ReleaseIncomplete'],
  ['takes a whole release that timed out', { status: 'failed', changed: both }, 'revision 2'],
  [
    'holds back a release that cannot be seen whole',
    { status: 'deployed', release: { unseen: [B] } },
    'ReleaseIncomplete',
  ],
  [
    'holds back when the record cannot be read',
    { release: { record: undefined, present: [], unreadable: 'no' } },
    'ReleaseIncomplete',
  ],
  ['removes nothing for a missing record', { release: { record: undefined } }, 'revision 1 ReleaseIncomplete'],
  [
    'removes nothing that it cannot see',
    { release: { record: undefined, present: [], unseen: [A] } },
    'revision 1 ReleaseIncomplete',
  ],
  ['notices an uninstallation afterwards', { release: { record: undefined, present: [] } }, 'uninstalled'],
  [
    'runs pre-delete hooks while the objects stay',
    { status: 'uninstalling', hooks: { drain: ['pre-delete', 'Running'] } },
    'Progressing early',
  ],
  [
    'uninstalls when the last object has gone',
    { status: 'uninstalling', hooks: { sweep: ['post-delete'] }, release: { present: [] } },
    'uninstalled post-delete',
  ],
])('%s', (_, given, expected) => {
  expect(describeProgress(given)).toBe(expected);
});
