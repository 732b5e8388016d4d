import { join } from 'node:path';
import { KubeClient } from '@skein/kube';
import { ensureBinaries } from '../binaries/ensure.ts';
import { binaryPath } from '../binaries/find.ts';
import type { Tool } from '../binaries/releases.ts';
import { SimulatedNode } from '../node/simulated-node.ts';
import { borrowApiServer } from './borrow.ts';
import { ManagedProcess } from '../process/managed-process.ts';
import { testFile } from '../process/test-file.ts';
import { waitFor } from '../process/wait.ts';
import { serverUrl, startApiServer, type ApiServer } from './api-server.ts';
import { issueUser } from './certificates.ts';
import { NO_OTHER_PROXY, type LoopbackEgress } from './egress.ts';
import { admissionToDisable, controllerManagerFlags, schedulerFlags, type Controllers } from './flags.ts';
import { writeKubeconfig, type Access } from './kubeconfig.ts';

export interface ControlPlaneOptions {
  /** Names its context and its processes. Default `cluster`. */
  name?: string;
  /** Default `none`. */
  controllers?: Controllers;
  /** Whether a simulated node takes the pods that are scheduled. Default: with the `workloads` controllers. */
  simulatedNode?: boolean;
  /** Default true. */
  admissionWebhooks?: boolean;
  /** Extra flags. They come after the sandbox's own, and so override them. */
  apiServerArgs?: string[];
  controllerManagerArgs?: string[];
  /** Makes etcd wait for the disk, as in production. Without it data survives a kill, but not a power cut. */
  fsync?: boolean;
  /**
   * In a test, asks for an API server of its own, which it may break through `etcd` and `apiServer`. Without it, and
   * without `apiServerArgs` or `fsync`, a test borrows an emptied one from the pool.
   */
  exclusive?: boolean;
  /** In a test, lets a borrowed API server come with Skein's CRDs, which take it seconds to install. */
  forHub?: boolean;
  /** Aborts the start, which then leaves nothing running. */
  signal?: AbortSignal | undefined;
}

export interface UserOptions {
  group?: string;
  /** The context's namespace. */
  namespace?: string;
  /** Another way to the API server, such as a proxy. */
  server?: string;
}

/** A real etcd and kube-apiserver on loopback, with RBAC. Each process restarts on the same port and data. */
export interface ControlPlane {
  readonly name: string;
  /** Holds data, keys and logs. Removed by `stop`. */
  readonly directory: string;
  /** `https://127.0.0.1:PORT`. */
  readonly server: string;
  readonly port: number;
  readonly etcdUrl: string;
  /** The administrator's credentials, and the path of a kubeconfig that holds them. */
  readonly access: Access;
  readonly kubeconfig: string;
  /** The administrator's client. */
  readonly client: KubeClient;
  readonly etcd: ManagedProcess;
  readonly apiServer: ManagedProcess;
  /** The proxy through which the API server dials, and which keeps it on loopback. */
  readonly egress: LoopbackEgress;
  readonly controllerManager: ManagedProcess | undefined;
  readonly scheduler: ManagedProcess | undefined;
  readonly node: SimulatedNode | undefined;
  /** The path of a new kubeconfig for a user, who has no rights until a role is bound. */
  kubeconfigFor(user: string, options?: UserOptions): Promise<string>;
  stop(): Promise<void>;
}

export const CONTROL_PLANE_TOOLS: Record<Controllers, Tool[]> = {
  none: ['etcd', 'kube-apiserver'],
  housekeeping: ['etcd', 'kube-apiserver', 'kube-controller-manager'],
  workloads: ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
};

const SERVICE_ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts', namespaced: true };

/** Resolves when the API server is ready and its controllers, if any, are at work. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { name = 'cluster', controllers = 'none', signal } = options;
  await ensureBinaries(CONTROL_PLANE_TOOLS[controllers], { signal });
  const apiServer = await obtainApiServer(name, controllers, options);
  let plane: ControlPlane | undefined;
  try {
    plane = await assemble(apiServer, name, controllers, options);
    const { scheduler, controllerManager, node } = plane;
    await scheduler?.start();
    await controllerManager?.start();
    if (node) await waitFor(`the node of ${name}`, async () => node.ready, { signal });
    return plane;
  } catch (error) {
    await (plane ?? apiServer).stop();
    throw error;
  }
}

function obtainApiServer(name: string, controllers: Controllers, options: ControlPlaneOptions): Promise<ApiServer> {
  const { admissionWebhooks = true, apiServerArgs: args = [], fsync, exclusive, forHub = false, signal } = options;
  const disabledAdmission = admissionToDisable(controllers, admissionWebhooks);
  const file = testFile();
  if (file?.pool && !exclusive && !fsync && args.length === 0)
    return borrowApiServer(file, name, { disabledAdmission, forHub });
  return startApiServer({ name, disabledAdmission, args, fsync, signal });
}

async function assemble(
  base: ApiServer,
  name: string,
  controllers: Controllers,
  { simulatedNode = controllers === 'workloads', controllerManagerArgs = [], signal }: ControlPlaneOptions,
): Promise<ControlPlane> {
  const { address, directory, etcd, apiServer, egress } = base;
  const { port, etcdUrl, authority, files, admin } = address;
  const server = serverUrl(address);
  const access = { name, server, caPem: authority.certificatePem, user: admin };
  const kubeconfig = writeKubeconfig(join(directory, 'kubeconfig'), [access]);
  const client = await KubeClient.connect({ kubeconfig, fieldManager: 'skein-sandbox' });

  const program = (tool: Tool, args: string[], ready?: () => Promise<boolean>): ManagedProcess => {
    const logFile = join(directory, `${tool}.log`);
    const command = binaryPath(tool);
    return new ManagedProcess({ name: `${name}/${tool}`, command, args, env: NO_OTHER_PROXY, logFile, ready, signal });
  };
  const controllerManager =
    controllers === 'none'
      ? undefined
      : program(
          'kube-controller-manager',
          [...controllerManagerFlags(kubeconfig, files, controllers), ...controllerManagerArgs],
          async () => Boolean(await client.get(SERVICE_ACCOUNTS, { namespace: 'default', name: 'default' })),
        );
  const scheduler = controllers === 'workloads' ? program('kube-scheduler', schedulerFlags(kubeconfig)) : undefined;
  const node = simulatedNode ? new SimulatedNode(client) : undefined;
  let users = 0;

  return {
    name,
    directory,
    server,
    port,
    etcdUrl,
    access,
    kubeconfig,
    client,
    etcd,
    apiServer,
    egress,
    controllerManager,
    scheduler,
    node,
    async kubeconfigFor(user, { group, namespace, server: through = server } = {}) {
      const other = { ...access, server: through, namespace, user: await issueUser(authority, user, group) };
      return writeKubeconfig(join(directory, `kubeconfig-${++users}`), [other]);
    },
    async stop() {
      await Promise.all([node?.stop(), controllerManager?.dispose(), scheduler?.dispose(), base.stop()]);
      client.close();
    },
  };
}
