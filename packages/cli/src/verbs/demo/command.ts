import { Option, type Command } from 'commander';
import { examples } from '../../shell/flags.ts';
import { STORIES, type StoryName } from './stories.ts';

export function registerDemo(program: Command): void {
  program
    .command('demo')
    .description('run a hub and three members on this machine, with simulated pods, until Ctrl-C')
    .addOption(
      new Option('--show <STORY>', 'what to show; the tour runs until Ctrl-C, and the others end by themselves')
        .choices(Object.keys(STORIES))
        .default('tour'),
    )
    .addHelpText(
      'after',
      examples({
        'Try Skein without touching a cluster of yours': 'demo',
        'Watch a bad version be rolled back': 'demo --show rollback',
        'Watch a load fill one cluster and spill into another': 'demo --show spill',
      }),
    )
    .action(async ({ show }: { show: StoryName }) => (await import('./run.ts')).runDemo(show));
}
