import { parseDnsLabel } from '@skein/common';
import { Argument, type Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { examples, parsedBy, timeoutFlag, yesFlag } from '../../shell/flags.ts';
import { drain, type DrainOptions } from './drain.ts';
import { setFrozen, type FreezeOptions } from './freeze.ts';
import { leave, type LeaveOptions } from './leave.ts';
import { cordon, uncordon } from './taints.ts';

function clusterArgument(): Argument {
  const parse = (text: string): string =>
    parseDnsLabel(text.replace(/^(cluster|member|membercluster)s?(\.skein\.dev)?\//, ''));
  return new Argument('<CLUSTER>', 'a member cluster').argParser(parsedBy(parse));
}

export function registerClusters(program: Command): void {
  program
    .command('cordon')
    .description('keep new Placements off a cluster; those on it stay and are updated')
    .addArgument(clusterArgument())
    .addHelpText('after', examples({ 'Place nothing new on east': 'cordon east' }))
    .action(async (name: string, _: object, command: Command) => cordon(await connect(command), name));

  program
    .command('uncordon')
    .description('undo cordon and drain')
    .addArgument(clusterArgument())
    .addHelpText('after', examples({ 'Let Placements choose east again': 'uncordon east' }))
    .action(async (name: string, _: object, command: Command) => uncordon(await connect(command), name));

  program
    .command('freeze')
    .description('hold every revision and removal for a cluster; drift repair, status and scaling go on')
    .addArgument(clusterArgument())
    .addOption(timeoutFlag('1m'))
    .addHelpText('after', examples({ 'Change nothing on east during a sale': 'freeze east' }))
    .action(async (name: string, options: FreezeOptions, command: Command) =>
      setFrozen(await connect(command), name, true, options),
    );

  program
    .command('thaw')
    .description('undo freeze; what was held goes on')
    .addArgument(clusterArgument())
    .addOption(timeoutFlag('1m'))
    .addHelpText('after', examples({ 'Let changes reach east again': 'thaw east' }))
    .action(async (name: string, options: FreezeOptions, command: Command) =>
      setFrozen(await connect(command), name, false, options),
    );

  program
    .command('drain')
    .description('take the Placements off a cluster, and keep new ones away')
    .addArgument(clusterArgument())
    .addOption(yesFlag())
    .addOption(timeoutFlag('10m'))
    .addHelpText('after', examples({ 'Empty east before an upgrade': 'drain east' }))
    .action(async (name: string, options: DrainOptions, command: Command) =>
      drain(await connect(command), name, options),
    );

  program
    .command('leave')
    .description('take a cluster out of the fleet; its workloads keep running')
    .addArgument(clusterArgument())
    .option('--delete-workloads', 'delete what Skein placed there')
    .option('--force', 'do not wait for the cluster, which may be dead; everything on it stays behind')
    .addOption(yesFlag())
    .addOption(timeoutFlag('5m'))
    .addHelpText(
      'after',
      examples({
        'Let east go, with its workloads running': 'leave east',
        'Give up on a cluster that is gone': 'leave west --force',
      }),
    )
    .action(async (name: string, options: LeaveOptions, command: Command) =>
      leave(await connect(command), name, options),
    );
}
