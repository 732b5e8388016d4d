import {
  flag,
  LOG_LEVELS,
  parseAddress,
  parseDnsLabel,
  parseDurationMs,
  TENANT_RULES,
  type Address,
  type PodAccess,
  type TenantRule,
} from '@skein/common';
import type { Command } from 'commander';
import { RECORD_WORKS, type RecordWorks } from '../model/inline-works.ts';

/** Durations are in milliseconds. */
export interface HubFlags {
  kubeconfig?: string;
  grpcListen: Address;
  httpListen: Address;
  advertise?: Address | '';
  peerAddress?: Address | '';
  proxyListen?: Address | '';
  proxyAdvertise?: Address | '';
  parent?: Address | '';
  parentClusterName?: string;
  parentTokenFile?: string;
  parentPodAccess?: PodAccess;
  statusGrace: number;
  statusKinds?: string[];
  recordWorks: RecordWorks;
  shardGrace: number;
  historyBytes: number;
  historyBytesPerPlacement: number;
  /** Empty means that they are on only if the hub was installed with them. */
  tenantRules?: readonly TenantRule[] | '';
  namespaceBytes: number;
  namespaceOverrideBytes: number;
  certificateLifetime: number;
  joinFailuresPerMinute: number;
  leaseDuration: number;
  leaseRenewDeadline: number;
  leaseRenewPeriod: number;
  logLevel: string;
}

/** An empty value, as from a variable that a template left blank, is the same as none. */
function parseReachable(text: string): Address | '' {
  if (text === '') return '';
  const address = parseAddress(text);
  if (['', '0.0.0.0', '::'].includes(address.host) || address.port === 0)
    throw new Error('others must be able to connect to it: give a host and a port');
  return address;
}

function parseOptional(text: string): Address | '' {
  return text === '' ? '' : parseAddress(text);
}

function parseOptionalName(text: string): string {
  return text === '' ? '' : parseDnsLabel(text);
}

function parseKinds(text: string): string[] {
  const kinds = text.split(/[\s,]+/).filter(Boolean);
  const wrong = kinds.find((kind) => !/^[A-Za-z][-A-Za-z0-9]*(\.[a-z0-9][-a-z0-9.]*)?$/.test(kind));
  if (wrong) throw new Error(`${JSON.stringify(wrong)} is not a kind: write Kind or Kind.group, like Deployment.apps`);
  return kinds;
}

function parseTenantRules(text: string): readonly TenantRule[] | '' {
  const names = text.split(/[\s,]+/).filter(Boolean);
  if (names.length === 0) return '';
  if (names.join() === 'all') return TENANT_RULES;
  if (names.join() === 'none') return [];
  const wrong = names.find((name) => !TENANT_RULES.some((rule) => rule === name));
  if (wrong)
    throw new Error(`${JSON.stringify(wrong)} is not a rule: write all, none, or some of ${TENANT_RULES.join()}`);
  return TENANT_RULES.filter((rule) => names.includes(rule));
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error('write a whole number, 1 or more');
  return Number(text);
}

const BYTE_UNITS: Record<string, number> = { '': 1, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 };

function parseBytes(text: string): number {
  const [, count, unit = ''] = /^(\d{1,12})([KMG]i|[kMG])?$/.exec(text) ?? [];
  if (count === undefined) throw new Error('write a whole number of bytes, like 1048576, 500M or 64Mi');
  return Number(count) * (BYTE_UNITS[unit] ?? 1);
}

function durationBetween(least: string, most: string): (text: string) => number {
  return (text) => {
    const timeMs = parseDurationMs(text);
    if (timeMs < parseDurationMs(least) || timeMs > parseDurationMs(most))
      throw new Error(`it must be between ${least} and ${most}`);
    return timeMs;
  };
}

export function addFlags(command: Command): Command {
  const grace = durationBetween('0s', '7d');
  const leaseTime = durationBetween('100ms', '1h');
  const lifetime = durationBetween('2s', '3650d');
  const options = [
    flag(
      '--kubeconfig <file>',
      "the kubeconfig of the hub's API server; default: KUBECONFIG, in-cluster, then ~/.kube/config",
    ),
    flag('--grpc-listen <host:port>', 'where to listen for agents', parseAddress, ':8443'),
    flag('--http-listen <host:port>', 'where to serve /healthz, /readyz and /metrics', parseAddress, ':8080'),
    flag('--advertise <host:port>', 'where agents reach the hub; "token create" prints it', parseReachable),
    flag('--peer-address <host:port>', 'where other replicas reach this one; default: --grpc-listen', parseReachable),
    flag('--proxy-listen <host:port>', "serve the API proxy, which shows members' pods; default: off", parseOptional),
    flag('--proxy-advertise <host:port>', 'where people reach the API proxy; the plugin uses it', parseReachable),
    flag('--parent <host:port>', 'the gRPC address of a hub to join as a region; default: none', parseReachable),
    flag('--parent-cluster-name <name>', "this region's name on the parent hub", parseOptionalName),
    flag('--parent-token-file <file>', 'a file with a join token of the parent; needed only to join'),
    flag(
      '--parent-pod-access <level>',
      "what the parent's users may do with the pods that it places",
      undefined,
      'none',
    ).choices(['none', 'logs']),
    flag('--status-grace <duration>', "how long a silent cluster's last status counts", grace, '40s'),
    flag('--status-kinds <kinds>', 'the only kinds that get status, as Kind or Kind.group, with commas', parseKinds),
    flag(
      '--record-works <mode>',
      'which Works are stored; "failing" halves the writes of a large fleet',
      undefined,
      'all',
    ).choices(RECORD_WORKS),
    flag('--shard-grace <duration>', 'how long stored content outlives its last revision', grace, '1h'),
    flag('--history-bytes <size>', 'the most history that is kept, beyond the revisions in use', parseBytes, '256Mi'),
    flag('--history-bytes-per-placement <size>', 'the most history that is kept for one Placement', parseBytes, '32Mi'),
    flag(
      '--tenant-rules <rules>',
      'the rules that keep teams apart: all, none, or some of precedence, pod-security, service-accounts and limits; default: all, but none on a hub from a release without them',
      parseTenantRules,
    ),
    flag('--namespace-bytes <size>', "the most that one namespace's Placements may place", parseBytes, '128Mi'),
    flag(
      '--namespace-override-bytes <size>',
      "the most work that one namespace's overrides may cause",
      parseBytes,
      '64Mi',
    ),
    flag(
      '--certificate-lifetime <duration>',
      "the lifetime of agents' certificates and the hub's own",
      lifetime,
      '90d',
    ),
    flag(
      '--join-failures-per-minute <count>',
      'the rate of refused joins beyond which they are throttled',
      parseCount,
      '60',
    ),
    flag('--lease-duration <duration>', 'how long a standby waits for a silent leader', leaseTime, '15s'),
    flag(
      '--lease-renew-deadline <duration>',
      'a leader pauses if it cannot renew its Lease for this long',
      leaseTime,
      '10s',
    ),
    flag('--lease-renew-period <duration>', 'how often the leader renews its Lease', leaseTime, '2s'),
    flag('--log-level <level>', 'the least severe level to log', undefined, 'info').choices(LOG_LEVELS),
  ];
  for (const option of options) command.addOption(option);
  return command;
}

/** What is wrong with the flags taken together, if anything. */
export function checkFlags(flags: HubFlags): string | undefined {
  const { leaseDuration, leaseRenewDeadline, leaseRenewPeriod } = flags;
  if (flags.proxyAdvertise && !flags.proxyListen) return '--proxy-advertise needs --proxy-listen';
  if (!flags.parent !== !flags.parentClusterName) return '--parent and --parent-cluster-name go together';
  if (leaseRenewDeadline >= leaseDuration)
    return '--lease-renew-deadline must be shorter than --lease-duration, or two hubs could lead at once';
  if (leaseRenewPeriod >= leaseRenewDeadline) return '--lease-renew-period must be shorter than --lease-renew-deadline';
  return undefined;
}
