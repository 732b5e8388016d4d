import { readHubInfo, VERSION } from '@skein/common';
import { messageOf } from '@skein/kube';
import type { Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { examples, outputFlag } from '../../shell/flags.ts';
import { print, printData, warn } from '../../shell/output.ts';

export function registerVersion(program: Command): void {
  program
    .command('version')
    .description('print the versions of the plugin and the hub')
    .option('--client', 'do not ask the hub')
    .addOption(outputFlag('json', 'yaml'))
    .addHelpText('after', examples({ 'Print both versions': 'version' }))
    .action(async (options: { client?: boolean; output?: 'json' | 'yaml' }, command: Command) => {
      const hub = options.client ? undefined : await hubVersion(command);
      if (options.output) return printData({ plugin: VERSION, hub }, options.output);
      print(`Plugin: ${VERSION}`);
      if (hub) print(`Hub:    ${hub}`);
    });
}

/** The plugin's own version is worth printing even with no hub in reach. */
async function hubVersion(command: Command): Promise<string | undefined> {
  try {
    const { client } = await connect(command);
    const info = await readHubInfo(client);
    if (!info) warn(`no Skein hub has started against ${client.server}`);
    return info?.version;
  } catch (error) {
    warn(`the hub's version is unknown: ${messageOf(error)}`);
    return undefined;
  }
}
