import { once } from 'node:events';
import type { Command } from 'commander';
import { connect } from '../../shell/connection.ts';
import { allNamespacesFlag, examples, parsedBy, selectorFlag } from '../../shell/flags.ts';
import { note, print } from '../../shell/output.ts';

interface Options {
  port: number;
  allNamespaces?: boolean;
  selector?: string;
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new Error('Give a number from 0 to 65535.');
  return Number(text);
}

export function registerUi(program: Command): void {
  program
    .command('ui')
    .description('serve a live, read-only page of the fleet to your browser')
    .addOption(allNamespacesFlag())
    .addOption(selectorFlag())
    .option('--port <PORT>', 'the port on 127.0.0.1; 0 takes a free one', parsedBy(parsePort), 0)
    .addHelpText(
      'after',
      examples({ 'The whole fleet': 'ui -A', 'One namespace, on a fixed port': 'ui -n shop --port 8080' }),
    )
    .action(async (options: Options, command: Command) => {
      const hub = await connect(command);
      const scope = { namespace: options.allNamespaces ? undefined : hub.namespace, labelSelector: options.selector };
      const { serveUi } = await import('./server.ts');
      const ui = await serveUi(hub.client, scope, options.port);
      const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
      note('Open this address. Whoever has it, on this machine, can see what you can. Ctrl-C stops.');
      print(ui.url);
      await interrupted;
      await ui.close();
    });
}
