import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KubeClient, messageOf, NAMESPACES } from '@skein/kube';
import { ensureBinaries } from '../binaries/ensure.ts';
import { binaryPath } from '../binaries/find.ts';
import type { Tool } from '../binaries/releases.ts';
import { SimulatedNode } from '../node/simulated-node.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { ManagedProcess } from '../process/managed-process.ts';
import { LOOPBACK, reservePort } from '../process/ports.ts';
import { answersOk } from '../process/probe.ts';
import { createPlaneCertificates, issueUser } from './certificates.ts';
import { startLoopbackEgress, type LoopbackEgress } from './egress.ts';
import {
  apiServerFlags,
  canSkipFsync,
  controllerManagerFlags,
  etcdFlags,
  schedulerFlags,
  type Controllers,
} from './flags.ts';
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
  /** Follow the sandbox's own flags, so they win. */
  apiServerArgs?: string[];
  /** Makes etcd wait for the disk, as in production. Without it data survives a kill, but not a power cut. */
  fsync?: boolean;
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
  await ensureBinaries(CONTROL_PLANE_TOOLS[options.controllers ?? 'none'], { signal: options.signal });
  for (let attempt = 1; ; attempt++) {
    const plane = await assemble(options);
    try {
      await boot(plane);
      return plane;
    } catch (error) {
      await plane.stop();
      // A program other than a sandbox may have taken a reserved port.
      if (attempt === 3 || !messageOf(error).includes('address already in use')) throw error;
    }
  }
}

async function boot(plane: ControlPlane): Promise<void> {
  const { name, client, etcd, apiServer, controllerManager, scheduler, node } = plane;
  await etcd.start();
  await apiServer.start();
  await apiServer.waitFor(`the default namespace of ${name}`, () => client.get(NAMESPACES, { name: 'default' }));
  await scheduler?.start();
  await controllerManager?.start();
  if (node) await apiServer.waitFor(`the node of ${name}`, async () => node.ready);
}

async function assemble(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { name = 'cluster', controllers = 'none', admissionWebhooks = true, apiServerArgs = [], signal } = options;
  const directory = scratchDirectory(name);
  const [port, etcdPort, peerPort] = await Promise.all([reservePort(), reservePort(), reservePort()]);
  const [server, etcdUrl] = [`https://${LOOPBACK}:${port}`, `http://${LOOPBACK}:${etcdPort}`];
  const { authority, files } = await createPlaneCertificates(name, directory);
  const admin = await issueUser(authority, 'admin', 'system:masters');
  const access = { name, server, caPem: authority.certificatePem, user: admin };
  const kubeconfig = writeKubeconfig(join(directory, 'kubeconfig'), [access]);
  const client = await KubeClient.connect({ kubeconfig, fieldManager: 'skein-sandbox' });
  const egress = await startLoopbackEgress();

  const processes: ManagedProcess[] = [];
  const program = (tool: Tool, args: string[], ready?: () => Promise<boolean>): ManagedProcess => {
    const logFile = join(directory, `${tool}.log`);
    const made = new ManagedProcess({
      name: `${name}/${tool}`,
      command: binaryPath(tool),
      args,
      env: egress.env,
      logFile,
      ready,
      signal,
    });
    processes.push(made);
    return made;
  };
  const fsync = options.fsync === true || !canSkipFsync(binaryPath('etcd'));
  const node = (options.simulatedNode ?? controllers === 'workloads') ? new SimulatedNode(client) : undefined;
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
    etcd: program('etcd', etcdFlags({ dataDirectory: join(directory, 'etcd'), url: etcdUrl, peerPort, fsync }), () =>
      answersOk(`${etcdUrl}/health`),
    ),
    apiServer: program(
      'kube-apiserver',
      [...apiServerFlags({ port, etcdUrl, files, controllers, admissionWebhooks }), ...egress.args, ...apiServerArgs],
      async () => (await client.text('GET', '/readyz', { silenceMs: 5000 })) === 'ok',
    ),
    egress,
    controllerManager:
      controllers === 'none'
        ? undefined
        : program('kube-controller-manager', controllerManagerFlags(kubeconfig, files, controllers), async () =>
            Boolean(await client.get(SERVICE_ACCOUNTS, { namespace: 'default', name: 'default' })),
          ),
    scheduler: controllers === 'workloads' ? program('kube-scheduler', schedulerFlags(kubeconfig)) : undefined,
    node,
    async kubeconfigFor(user, { group, namespace, server: through = server } = {}) {
      const other = { ...access, server: through, namespace, user: await issueUser(authority, user, group) };
      return writeKubeconfig(join(directory, `kubeconfig-${++users}`), [other]);
    },
    async stop() {
      await Promise.all([node?.stop(), ...processes.map((each) => each.dispose())]);
      client.close();
      egress.stop();
      await rm(directory, { recursive: true, force: true });
    },
  };
}
