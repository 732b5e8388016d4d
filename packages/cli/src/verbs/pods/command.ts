import { parseDurationMs } from '@skein/common';
import type { Command } from 'commander';
import { examples, leafFlag, outputFlag, parsedBy } from '../../shell/flags.ts';
import { printEvents, type EventsFlags } from './events.ts';
import { printLogs, type LogsFlags } from './logs.ts';
import { withScope } from './scope.ts';

function parseLines(text: string): number {
  if (!/^(-1|\d{1,9})$/.test(text)) throw new Error('Give a whole number, or -1 for all.');
  return Number(text);
}

export function registerPods(program: Command): void {
  program
    .command('logs')
    .description("print the logs of an object's pods, from every cluster")
    .argument('[OBJECT...]', 'such as deploy/web, placement/web or pod/NAME.CLUSTER (default: the whole namespace)')
    .option('-l, --selector <LABELS>', 'only pods with these labels')
    .option('-c, --container <NAME>', 'only this container (default: all)')
    .addOption(leafFlag('only this cluster'))
    .option('-f, --follow', 'go on printing, also from pods that start later')
    .option('-p, --previous', "print each container's previous run")
    .option('--tail <LINES>', 'only the last lines of each container', parsedBy(parseLines))
    .option('--since <DURATION>', 'only lines newer than this, such as 5m', parsedBy(parseDurationMs))
    .option('--timestamps', 'begin each line with its time')
    .addHelpText(
      'after',
      examples({
        'Follow a Deployment everywhere': 'logs deploy/web -n shop -f',
        'What it said before it crashed on west': 'logs deploy/web -n shop --cluster-name west --previous',
      }),
    )
    .action((words: string[], flags: LogsFlags, command: Command) =>
      withScope(command, words, flags, (scope) => printLogs(scope, flags)),
    );

  program
    .command('events')
    .description('list the Events of an object and its pods, from the hub and every cluster')
    .argument('[OBJECT...]', 'such as deploy/web or placement/web (default: the whole namespace)')
    .option('-A, --all-namespaces', 'Events of all namespaces')
    .addOption(leafFlag('only this cluster'))
    .option('--warnings', 'leave out Events of the type Normal')
    .addOption(outputFlag('json', 'yaml'))
    .addHelpText(
      'after',
      examples({
        'What happened to a Deployment': 'events deploy/web -n shop',
        'All warnings': 'events -A --warnings',
      }),
    )
    .action((words: string[], flags: EventsFlags, command: Command) =>
      withScope(command, words, flags, (scope) => printEvents(scope, flags)),
    );
}
