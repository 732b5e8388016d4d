import { create } from '@bufbuild/protobuf';
import { expect, test } from '@jest/globals';
import { HookReport_State, Hooks_Step, HooksSchema } from '@skein/common';
import * as fc from 'fast-check';
import { takeUp, type Progress } from './progress.ts';

const { BEFORE, OBJECTS, AFTER } = Hooks_Step;

/** `3` is revision 3, `4<2` is revision 4 as a rollback to 2, and `gone` is an uninstallation. `!` ends a run before its objects. */
function message(word: string, step: Hooks_Step, attempt = '') {
  const run = word.replace('!', '');
  const [version, target] = run.split('<');
  const origin = Number(target ?? version) || 0;
  // Revision 3 is itself a rollback to 1 wherever a later one restores it.
  const content = `content ${target === '3' ? 1 : origin}`;
  const release = {
    installation: 'first',
    origin,
    rollback: target !== undefined,
    content,
    uninstalled: run === 'gone',
  };
  return create(HooksSchema, { run, step, attempt, digest: `${run} ${step} ${attempt}`, release });
}

function operations(words: string) {
  let [progress, hasObjects] = [undefined as Progress | undefined, false];
  return words.split(' ').map((word) => {
    progress = takeUp(progress, message(word, BEFORE), () => hasObjects);
    const { operation = 'none' } = progress;
    if (word.endsWith('!')) return operation;
    progress = takeUp(progress, message(word, AFTER), () => hasObjects);
    hasObjects = word !== 'gone';
    return operation;
  });
}

test.each([
  ['a late cluster installs', '5', 'install'],
  ['missed upgrades are one', '1 4', 'install upgrade'],
  ['an installation that failed is made again', '1! 2', 'install install'],
  ['a rollback undoes an upgrade', '1 2 3<1', 'install upgrade rollback'],
  ['a rollback undoes hooks that ran without their objects', '1 2! 3<1', 'install upgrade rollback'],
  ['a cluster that the upgrade never reached has nothing to roll back', '1 3<1 5<3', 'install none none'],
  ['a rollback to a revision that the cluster missed is an upgrade', '1 4<2', 'install upgrade'],
  ['an undo is a rollback', '1 2 1', 'install upgrade rollback'],
  ['an uninstallation deletes, and the next revision installs', '1 gone 2', 'install delete install'],
  ['a cluster that never had the release does not delete it', 'gone', 'none'],
])('%s', (_, words, expected) => {
  expect(operations(words).join(' ')).toBe(expected);
});

test('runs nothing for a revision that the cluster had before the agent heard of its hooks', () => {
  expect(takeUp(undefined, message('2', AFTER), () => true).operation).toBeUndefined();
});

test('upgrades to other content under the number of a revision that Helm has lost', () => {
  const again = message('2', BEFORE);
  Object.assign(again, { run: 'again', release: { ...again.release, content: 'other' } });
  const had = takeUp(undefined, message('2', AFTER), () => true);
  expect(takeUp(had, again, () => true).operation).toBe('upgrade');
});

test('a retry forgets only the failures', () => {
  const record = { digest: '', token: '' };
  const hooks = { a: { ...record, state: 'Succeeded' as const }, b: { ...record, state: 'Failed' as const } };
  const failed = { ...takeUp(undefined, message('1', BEFORE), () => false), state: HookReport_State.FAILED, hooks };
  expect(takeUp(failed, message('1', BEFORE), () => false)).toBe(failed);
  expect(takeUp(failed, message('1', BEFORE, 'again'), () => false).hooks).toEqual({ a: hooks.a });
});

test("no repeated or late message takes a run back a step, or lets the cluster's revision displace it", async () => {
  const late = fc.oneof(
    fc.constantFrom(BEFORE, OBJECTS, AFTER).map((step) => message('2', step)),
    fc.constantFrom(OBJECTS, AFTER).map((step) => message('1', step)),
  );
  const property = fc.property(fc.array(late), (messages) => {
    let progress = takeUp(
      takeUp(undefined, message('1', AFTER), () => true),
      message('2', BEFORE),
      () => true,
    );
    for (const each of messages) {
      // Once the objects of 2 are sent, the hub describes 1 again only for an undo, which begins with its first step.
      if (each.run === '1' && progress.step !== BEFORE) continue;
      const next = takeUp(progress, each, () => true);
      expect([next.run, next.operation, next.step >= progress.step]).toEqual(['2', 'upgrade', true]);
      progress = next;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
