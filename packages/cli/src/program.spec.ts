import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { buildProgram } from './program.ts';
import { locate } from './verbs/completion/position.ts';

const leaves = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];

test.each(leaves(buildProgram()).map((verb) => [`${verb.parent?.name()} ${verb.name()}`, verb] as const))(
  '%s has a description and an example',
  (_, verb) => {
    let help = '';
    verb.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(verb.summary() || verb.description()).toMatch(/^[a-z].*[^.]$/);
    expect(help).toContain('\nExamples:\n  # ');
  },
);

test('completion finds the verb, its operands and the flag that wants a value', () => {
  const at = locate(buildProgram(), [
    '-n',
    'status',
    'rollout',
    '--context=hub',
    'undo',
    '--yes',
    'placement',
    '--to-revision',
  ]);
  expect([at.command.name(), at.operands, at.flags, at.pendingFlag?.long]).toEqual([
    'undo',
    ['placement'],
    { namespace: 'status', context: 'hub' },
    '--to-revision',
  ]);
});
