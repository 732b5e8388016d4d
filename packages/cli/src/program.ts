import { VERSION } from '@skein/common';
import { Command } from 'commander';
import { addConnectionFlags } from './shell/connection.ts';
import { printable } from './shell/terminal.ts';
import { VERBS } from './verbs/index.ts';

export function buildProgram(): Command {
  const program = new Command('kubectl skein')
    .description('See and steer what a Skein hub runs on its clusters.')
    .version(VERSION, '--version', "print the plugin's version")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride();
  addConnectionFlags(program);
  for (const [heading, families] of Object.entries(VERBS)) {
    program.commandsGroup(`${heading}:`);
    for (const register of families) register(program);
  }
  return program.helpCommand('help [VERB]', 'show help for a verb');
}
