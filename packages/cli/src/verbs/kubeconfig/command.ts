import { Option, type Command } from 'commander';
import { durationFlag, examples, outputFlag, parsedBy } from '../../shell/flags.ts';
import type { KubeconfigFlags } from './kubeconfig.ts';

export function registerKubeconfig(program: Command): void {
  program
    .command('kubeconfig')
    .summary('print a kubeconfig for the hub')
    .description(
      'Print a kubeconfig for the hub. Run it against the cluster where the skein-hub chart is installed, with -n if ' +
        'that is not in skein-system. Without --user or --service-account it makes you an administrator of the hub. ' +
        "With --service-account it also runs against the hub's own API server, in any mode. " +
        "With --proxy it runs against the hub, and prints your own context with the API proxy's address.",
    )
    .addOption(
      new Option('--proxy', "your own credentials, for the API proxy, which also shows members' pods").conflicts([
        'user',
        'group',
        'serviceAccount',
        'ttl',
        'release',
      ]),
    )
    .option('--user <NAME>', 'for this person, who has the rights that you bind to the name')
    .addOption(
      new Option('--group <NAME>', "the person's group; skein:admins may do everything").conflicts('serviceAccount'),
    )
    .addOption(
      new Option('--service-account <NAMESPACE/NAME>', 'for this service account on the hub').conflicts('user'),
    )
    .addOption(durationFlag('--ttl <DURATION>', 'how long it works', '24h'))
    .option(
      '--server <URL>',
      "where the hub's API server or proxy is reached (default: as the chart exposes it)",
      parsedBy(parseServer),
    )
    .option('--release <NAME>', 'the Helm release, if the namespace has several')
    .option('--output-file <FILE>', 'write a new file that only you can read, instead of printing')
    .addOption(outputFlag('yaml', 'json'))
    .addHelpText(
      'after',
      examples({
        'Sign in as an administrator': 'kubeconfig --output-file hub.kubeconfig',
        'See pods and logs with kubectl, stern or k9s': 'kubeconfig --proxy --output-file proxy.kubeconfig',
        'For a colleague, for a week': 'kubeconfig --user alice --group shop-team --ttl 7d',
        'For a pipeline; deleting the account revokes it': 'kubeconfig --service-account shop/ci --ttl 90d',
      }),
    )
    .action(async (flags: KubeconfigFlags, command: Command) => {
      const { writeKubeconfig } = await import('./kubeconfig.ts');
      await writeKubeconfig(flags, command);
    });
}

function parseServer(text: string): string {
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  if (url?.protocol !== 'https:' || url.username || url.search) throw new Error('write it as https://HOST:PORT');
  return url.href.replace(/\/$/, '');
}
