import { join } from 'node:path';
import type { ControlPlane } from '../plane/control-plane.ts';
import { withLoopbackOnly } from '../process/loopback-only.ts';
import { ManagedProcess } from '../process/managed-process.ts';
import { LOOPBACK, reservePort } from '../process/ports.ts';
import { answersOk } from '../process/probe.ts';

export interface ProgramOptions {
  /** The path of the built bundle. */
  bundle: string;
  /** Extra flags. They come after the sandbox's own, and so override them. */
  args?: string[] | undefined;
  env?: NodeJS.ProcessEnv | undefined;
  signal?: AbortSignal | undefined;
}

/** `httpUrl` serves `/healthz`, `/readyz` and `/metrics`. */
export type AgentProcess = ManagedProcess & { httpUrl: string };
export type HubProcess = AgentProcess & { grpcAddress: string; proxyAddress: string | undefined };

async function program(
  plane: ControlPlane,
  name: string,
  flags: string[],
  readyPath: string,
  { bundle, args = [], env, signal }: ProgramOptions,
): Promise<AgentProcess> {
  const port = await reservePort();
  const httpUrl = `http://${LOOPBACK}:${port}`;
  const made = new ManagedProcess({
    name: `${plane.name}/${name}`,
    command: process.execPath,
    args: [bundle, '--kubeconfig', plane.kubeconfig, '--http-listen', `${LOOPBACK}:${port}`, ...flags, ...args],
    // A proxy for the internet cannot reach our loopback.
    env: withLoopbackOnly({ NO_PROXY: LOOPBACK, no_proxy: LOOPBACK, ...env }),
    logFile: join(plane.directory, `${name}-${port}.log`),
    ready: () => answersOk(httpUrl + readyPath),
    signal,
  });
  return Object.assign(made, { httpUrl });
}

/** A hub for a control plane, not yet started. Its `start` waits until it is ready. */
export async function createHubProcess(
  plane: ControlPlane,
  options: ProgramOptions & { apiProxy?: boolean | undefined },
): Promise<HubProcess> {
  const grpcAddress = `${LOOPBACK}:${await reservePort()}`;
  const flags = ['--grpc-listen', grpcAddress, '--advertise', grpcAddress];
  const proxyAddress = options.apiProxy ? `${LOOPBACK}:${await reservePort()}` : undefined;
  if (proxyAddress) flags.push('--proxy-listen', proxyAddress, '--proxy-advertise', proxyAddress);
  return Object.assign(await program(plane, 'skein-hub', flags, '/readyz', options), { grpcAddress, proxyAddress });
}

/** An agent for a control plane, not yet started. Its `start` waits only until it is alive: the hub may be away. */
export function createAgentProcess(
  plane: ControlPlane,
  options: ProgramOptions & { hubAddress: string; tokenFile: string; clusterName: string },
): Promise<AgentProcess> {
  const flags = ['--hub', options.hubAddress, '--token-file', options.tokenFile, '--cluster-name', options.clusterName];
  return program(plane, 'skein-agent', flags, '/healthz', options);
}
