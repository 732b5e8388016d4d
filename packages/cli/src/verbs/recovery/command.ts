import type { Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { collect, durationFlag, examples, yesFlag } from '../../shell/flags.ts';
import { prune, type PruneOptions } from './prune.ts';
import { rewind, type RewindOptions } from './rewind.ts';

export function registerRecovery(program: Command): void {
  program
    .command('backup')
    .description("save the hub's identity, members, Placements and objects; the file holds keys and Secrets")
    .argument('[FILE]', 'where to save it; - is standard output', '-')
    .addHelpText(
      'after',
      examples({
        'Save to a file that only you can read': 'backup hub.backup',
        'Encrypt it on the way': 'backup | gpg --symmetric --output hub.backup.gpg',
      }),
    )
    .action(async (path: string, _: unknown, command: Command) => {
      const { backup } = await import('./backup.ts');
      await backup((await connect(command)).client, path);
    });

  program
    .command('restore')
    .description('load a backup into a new hub; objects that exist there are left as they are')
    .argument('<FILE>', 'from "backup"; - is standard input')
    .addOption(yesFlag())
    .addHelpText('after', examples({ 'Restore into another hub': 'restore hub.backup --context new-hub' }))
    .action(async (path: string, options: { yes?: boolean }, command: Command) => {
      const { restore } = await import('./restore.ts');
      await restore((await connect(command)).client, path, options);
    });

  program
    .command('rewind')
    .description("after a restore, replace what members hold with the hub's older content")
    .argument('[PLACEMENT...]', 'placement/NAME or clusterplacement/NAME (default: all in the namespace)')
    .option('-A, --all-namespaces', 'every Placement and ClusterPlacement')
    .option('--cluster-name <NAME>', 'only on this cluster (repeatable)', collect)
    .addOption(yesFlag())
    .addHelpText(
      'after',
      examples({
        'Rewind one Placement that reports HubBehind': 'rewind placement/web -n shop',
        'Rewind everything on one cluster': 'rewind -A --cluster-name east',
      }),
    )
    .action(async (words: string[], options: RewindOptions, command: Command) =>
      rewind(await connect(command), words, options),
    );

  program
    .command('prune')
    .description('remove from members the objects that Skein placed and the hub has no record of')
    .argument('[CLUSTER...]', 'only on these clusters (default: all)')
    .option('--cluster-name <NAME>', 'only on this cluster, like CLUSTER (repeatable)', collect)
    .option('--dry-run', 'only list the orphans')
    .addOption(durationFlag('--timeout <DURATION>', 'how long to wait for the members', '1m'))
    .addOption(yesFlag())
    .addHelpText(
      'after',
      examples({ 'List all orphans': 'prune --dry-run', "Remove one cluster's orphans": 'prune east' }),
    )
    .action(async (names: string[], options: PruneOptions, command: Command) =>
      prune((await connect(command)).client, [...names, ...(options.clusterName ?? [])], options),
    );
}
