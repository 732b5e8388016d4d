import { flag } from '@skein/common';
import { KubeClient } from '@skein/kube';
import type { Command } from 'commander';

export const CLI_MANAGER = 'kubectl-skein';

export interface ConnectionFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

/** The hub's API server, reached with the user's own credentials. */
export interface Hub {
  client: KubeClient;
  /** From `-n`, or else the context's. */
  namespace: string;
}

const opened: KubeClient[] = [];

/** These are the program's flags, so they work before or after any verb. */
export function addConnectionFlags(program: Command): void {
  program
    .addOption(flag('--kubeconfig <FILE>', "the hub's kubeconfig (default: KUBECONFIG, then ~/.kube/config)"))
    .addOption(flag('--context <NAME>', 'the kubeconfig context of the hub'))
    // SKEIN_NAMESPACE is not read: for the servers it names their own namespace.
    .option('-n, --namespace <NAME>', "the namespace on the hub (default: the context's)");
}

export function connectionFlags(command: Command): ConnectionFlags {
  return command.optsWithGlobals<ConnectionFlags>();
}

/** The connection is closed when the verb's action ends. */
export function connect(command: Command): Promise<Hub> {
  return connectWith(connectionFlags(command));
}

export async function connectWith({ kubeconfig, context, namespace }: ConnectionFlags): Promise<Hub> {
  const client = await KubeClient.connect({ kubeconfig, context, fieldManager: CLI_MANAGER });
  opened.push(client);
  return { client, namespace: namespace || client.namespace };
}

export function closeHubs(): void {
  for (const client of opened.splice(0)) client.close();
}
