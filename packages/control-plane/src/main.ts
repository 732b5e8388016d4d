// The skein-hub chart's helper. It ships in the image and is no command for people.
import { createLog, flag, LOG_LEVELS, parseAddress, parseDurationMs, runServer, type Address } from '@skein/common';
import { KubeClient, messageOf, type Log } from '@skein/kube';
import { Command } from 'commander';
import { Authorizer } from './authorizer.ts';
import { installRoles, waitUntilReady } from './install.ts';
import { CertificateKeeper } from './keeper.ts';

const MANAGER = 'skein-control-plane';

interface SharedFlags {
  kubeconfig?: string;
  logLevel: string;
}

interface CertificateFlags {
  namespace: string;
  name: string;
  etcdMembers: string;
  hosts: string[];
  lifetime: number;
  httpListen: Address;
}

const program = new Command(MANAGER)
  .addOption(flag('--kubeconfig <FILE>', "default: KUBECONFIG, then the pod's service account"))
  .addOption(flag('--log-level <LEVEL>', 'how much to log', undefined, 'info').choices(LOG_LEVELS));

function connect(): Promise<KubeClient> {
  return KubeClient.connect({
    kubeconfig: program.opts<SharedFlags>().kubeconfig,
    inClusterFirst: true,
    fieldManager: MANAGER,
  });
}

program
  .command('certificates')
  .description("create a dedicated control plane's keys, and keep its certificates renewed")
  .addOption(flag('--namespace <NAME>', 'where the control plane runs').makeOptionMandatory())
  .addOption(flag('--name <NAME>', 'what its names start with').makeOptionMandatory())
  .addOption(flag('--etcd-members <COUNT>', 'fixed at the first start', undefined, '1').choices(['1', '3']))
  .addOption(flag('--hosts <LIST>', 'more names of the API server', (text) => text.split(',').filter(Boolean), ''))
  .addOption(flag('--lifetime <DURATION>', 'of each certificate', parseDurationMs, '365d'))
  .addOption(flag('--http-listen <HOST:PORT>', 'for probes and metrics', parseAddress, ':8080'))
  .action(async ({ httpListen, lifetime, etcdMembers, ...rest }: CertificateFlags) => {
    const log = createLog(program.opts<SharedFlags>().logLevel);
    const plane = { ...rest, etcdMembers: Number(etcdMembers), lifetimeMs: lifetime };
    await runServer(httpListen, log, new CertificateKeeper(await connect(), plane, log));
  });

program
  .command('authorizer')
  .description('deny every request of a service account that is not meant for the hub')
  .addOption(flag('--listen <HOST:PORT>', 'for the API server in the same pod', parseAddress, '127.0.0.1:8081'))
  .addOption(flag('--http-listen <HOST:PORT>', 'for probes and metrics', parseAddress, ':8080'))
  .action(async ({ listen, httpListen }: { listen: Address; httpListen: Address }) => {
    const log = createLog(program.opts<SharedFlags>().logLevel);
    await runServer(httpListen, log, new Authorizer(await connect(), listen, log));
  });

/** Runs the task of an init container. */
async function once(task: (client: KubeClient, log: Log) => Promise<void>): Promise<void> {
  // A container's first process gets no default signal handling.
  process.on('SIGTERM', () => process.exit(143));
  const client = await connect();
  await task(client, createLog(program.opts<SharedFlags>().logLevel));
  client.close();
}

program
  .command('wait')
  .description("wait until the hub's API server is ready")
  .action(() => once(waitUntilReady));

program
  .command('install-roles')
  .description("wait for the hub's API server, and apply roles and bindings there")
  .argument('<FILE>', 'a JSON list')
  .action((path: string) => once((client, log) => installRoles(client, path, log)));

await program.parseAsync().catch((error: unknown) => {
  createLog('error').error(messageOf(error));
  process.exit(1);
});
