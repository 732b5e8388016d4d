import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KubeClient, messageOf, NAMESPACES } from '@skein/kube';
import { binaryPath } from '../binaries/find.ts';
import { ManagedProcess } from '../process/managed-process.ts';
import { LOOPBACK, reservePort } from '../process/ports.ts';
import { answersOk } from '../process/probe.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { createPlaneCertificates, issueUser, type PlaneCertificates } from './certificates.ts';
import { startLoopbackEgress, type LoopbackEgress } from './egress.ts';
import { apiServerFlags, canSkipFsync, etcdFlags } from './flags.ts';
import { writeKubeconfig } from './kubeconfig.ts';
import type { KeyedCertificate } from '@skein/common/pki';

export interface ApiServerOptions {
  name: string;
  /** The admission plugins to turn off. */
  disabledAdmission: string[];
  args?: string[] | undefined;
  fsync?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** How to reach an API server. It is plain data, so that a pool can hand it to another process. */
export interface ApiServerAddress extends PlaneCertificates {
  port: number;
  etcdUrl: string;
  admin: KeyedCertificate;
}

/** A kube-apiserver and its etcd, without any controller. */
export interface ApiServer {
  readonly address: ApiServerAddress;
  /** Holds data, keys and logs. Removed by `stop`. */
  readonly directory: string;
  readonly etcd: ManagedProcess;
  readonly apiServer: ManagedProcess;
  readonly egress: LoopbackEgress;
  stop(): Promise<void>;
}

export function serverUrl({ port }: ApiServerAddress): string {
  return `https://${LOOPBACK}:${port}`;
}

/** Resolves when the API server is ready and has its default namespace. */
export async function startApiServer(options: ApiServerOptions): Promise<ApiServer & { client: KubeClient }> {
  for (let attempt = 1; ; attempt++) {
    const made = await assemble(options);
    const { etcd, apiServer, client } = made;
    try {
      await etcd.start();
      await apiServer.start();
      await apiServer.waitFor(`the default namespace of ${options.name}`, () =>
        client.get(NAMESPACES, { name: 'default' }),
      );
      return made;
    } catch (error) {
      await made.stop();
      // A program other than a sandbox may have taken a reserved port.
      if (attempt === 3 || !messageOf(error).includes('address already in use')) throw error;
    }
  }
}

async function assemble(options: ApiServerOptions): Promise<ApiServer & { client: KubeClient }> {
  const { name, disabledAdmission, args = [], signal } = options;
  const directory = scratchDirectory(name);
  const [port, etcdPort, peerPort] = await Promise.all([reservePort(), reservePort(), reservePort()]);
  const etcdUrl = `http://${LOOPBACK}:${etcdPort}`;
  const { authority, files } = await createPlaneCertificates(name, directory);
  const admin = await issueUser(authority, 'admin', 'system:masters');
  const address = { port, etcdUrl, authority, files, admin };
  const access = { name, server: serverUrl(address), caPem: authority.certificatePem, user: admin };
  const kubeconfig = writeKubeconfig(join(directory, 'probe.kubeconfig'), [access]);
  const client = await KubeClient.connect({ kubeconfig, fieldManager: 'skein-sandbox' });
  const egress = await startLoopbackEgress();
  const fsync = options.fsync === true || !canSkipFsync(binaryPath('etcd'));

  const etcd = new ManagedProcess({
    name: `${name}/etcd`,
    command: binaryPath('etcd'),
    args: etcdFlags({ dataDirectory: join(directory, 'etcd'), url: etcdUrl, peerPort, fsync }),
    env: egress.env,
    logFile: join(directory, 'etcd.log'),
    ready: () => answersOk(`${etcdUrl}/health`),
    signal,
  });
  const apiServer = new ManagedProcess({
    name: `${name}/kube-apiserver`,
    command: binaryPath('kube-apiserver'),
    args: [...apiServerFlags({ port, etcdUrl, files, disabledAdmission }), ...egress.args, ...args],
    env: egress.env,
    logFile: join(directory, 'kube-apiserver.log'),
    ready: async () => (await client.text('GET', '/readyz', { silenceMs: 5000 })) === 'ok',
    signal,
  });
  async function stop(): Promise<void> {
    await Promise.all([etcd.dispose(), apiServer.dispose()]);
    client.close();
    egress.stop();
    await rm(directory, { recursive: true, force: true });
  }
  return { address, directory, client, etcd, apiServer, egress, stop };
}
