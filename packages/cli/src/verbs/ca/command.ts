import type { Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { examples, yesFlag } from '../../shell/flags.ts';

export function registerCa(program: Command): void {
  const ca = program
    .command('ca')
    .description("replace the hub's certificate authority, without any cluster joining again")
    .addHelpText(
      'after',
      examples({
        'Begin a rotation': 'ca rotate',
        'See what still needs the old CA': 'ca status',
        'End the rotation': 'ca finish',
      }),
    );

  ca.command('status')
    .description('show the CAs, and what a rotation waits for')
    .addHelpText('after', examples({ 'See which clusters still need the old CA': 'ca status' }))
    .action(async (_: unknown, command: Command) => {
      const { showAuthorities } = await import('./rotation.ts');
      await showAuthorities((await connect(command)).client);
    });

  ca.command('rotate')
    .description('add a new CA, which agents take up as they connect; the old one goes on working')
    .addHelpText('after', examples({ 'Begin a rotation': 'ca rotate' }))
    .action(async (_: unknown, command: Command) => {
      const { beginRotation } = await import('./rotation.ts');
      await beginRotation((await connect(command)).client);
    });

  ca.command('finish')
    .description('drop the old CA, once no cluster or token needs it')
    .option('--force', 'drop it anyway: those clusters must join again, and those tokens stop working')
    .addOption(yesFlag())
    .addHelpText('after', examples({ 'End a rotation': 'ca finish', 'End it now, after a leak': 'ca finish --force' }))
    .action(async (options: { force?: boolean; yes?: boolean }, command: Command) => {
      const { finishRotation } = await import('./rotation.ts');
      await finishRotation((await connect(command)).client, options);
    });
}
