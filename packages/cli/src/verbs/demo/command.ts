import type { Command } from 'commander';
import { examples } from '../../shell/flags.ts';

export function registerDemo(program: Command): void {
  program
    .command('demo')
    .description('run a hub and three members on this machine, with simulated pods, until Ctrl-C')
    .addHelpText('after', examples({ 'Try Skein without touching a cluster of yours': 'demo' }))
    .action(async () => (await import('./run.ts')).runDemo());
}
