import type { ControlPlane, ControlPlaneOptions } from '../plane/control-plane.ts';
import type { TcpProxy } from './tcp-proxy.ts';
import type { AgentProcess } from './programs.ts';

export interface MemberOptions extends Omit<ControlPlaneOptions, 'signal'> {
  name: string;
  /** Given to its MemberCluster at the join. Default: its {@link EXAMPLE_LABELS}. */
  labels?: Record<string, string>;
  /** Flags for this agent. They come after the fleet's. */
  agentArgs?: string[];
  agentEnv?: NodeJS.ProcessEnv;
  /** False leaves the agent unstarted, with a valid token in its file. */
  join?: boolean;
}

/** A control plane with an agent. */
export interface Member extends ControlPlane {
  readonly agent: AgentProcess;
  readonly tokenFile: string;
  /** Carries the agent's connections to the hub, when the fleet is `proxied`. */
  readonly link: TcpProxy | undefined;
}

export const EXAMPLE_LABELS: Record<string, Record<string, string>> = {
  east: { env: 'prod', region: 'us', 'topology.kubernetes.io/region': 'us-east' },
  west: { env: 'prod', region: 'us', 'topology.kubernetes.io/region': 'us-west' },
  north: { env: 'staging', region: 'eu', 'topology.kubernetes.io/region': 'eu-north' },
};

/** A count gives east, west, north, member-4 and so on. */
export function memberList(members: number | (string | MemberOptions)[]): MemberOptions[] {
  if (typeof members !== 'number') return members.map((each) => (typeof each === 'string' ? { name: each } : each));
  return Array.from({ length: members }, (_, i) => ({ name: Object.keys(EXAMPLE_LABELS)[i] ?? `member-${i + 1}` }));
}
