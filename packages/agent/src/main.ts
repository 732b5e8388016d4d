import { setFlagsFromString } from 'node:v8';
import {
  AGENT_MANAGER,
  AGENT_NAMESPACE,
  createLog,
  flag,
  LOG_LEVELS,
  parseAddress,
  parseDnsLabel,
  POD_ACCESS,
  runServer,
  SERVICE_ACCOUNT_PATTERN,
  VERSION,
  type Address,
} from '@skein/common';
import { Command } from 'commander';
import { Agent, type AgentOptions } from './agent.ts';
import { parsePrometheusUrl } from './checks/prometheus.ts';
import { TENANT_ACCESS } from './checks/runner.ts';

// On a machine with much memory V8 lets garbage grow to several times the live heap before it collects.
setFlagsFromString('--heap-growing-percent=30');

/** An empty value, as from a variable that a template left blank, is the same as none. */
function accountName(text: string): string {
  if (text === '' || (text.length <= 253 && SERVICE_ACCOUNT_PATTERN.test(text))) return text;
  throw new Error("write a service account's name, without its namespace");
}

function commaList(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

const flags = new Command(AGENT_MANAGER)
  .description("Applies what a Skein hub places on this cluster, repairs drift, and reports the objects' status.")
  .version(VERSION)
  .addOption(flag('--kubeconfig <file>', "the member's kubeconfig (default: KUBECONFIG, in-cluster, the home file)"))
  .addOption(flag('--hub <host:port>', "the hub's gRPC address", parseAddress).makeOptionMandatory())
  .addOption(flag('--cluster-name <name>', "this cluster's name in the fleet", parseDnsLabel).makeOptionMandatory())
  .addOption(flag('--token-file <file>', 'a file with a join token; needed only to join, or to join again'))
  .addOption(flag('--namespace <name>', 'where the agent keeps its identity and state', parseDnsLabel, AGENT_NAMESPACE))
  .addOption(
    flag(
      '--default-service-account <name>',
      'the service account that a Placement writes as, unless it names another',
      accountName,
    ),
  )
  .addOption(
    flag('--pod-access <level>', "what the hub's users may do with placed pods", undefined, 'none').choices(POD_ACCESS),
  )
  .addOption(flag('--prometheus-url <url>', "the Prometheus that rollouts' checks ask", parsePrometheusUrl))
  .addOption(flag('--prometheus-token-file <file>', 'a file with a bearer token for Prometheus'))
  .addOption(
    flag('--prometheus-ca-file <file>', 'a file with the CAs to trust for Prometheus (default: the public ones)'),
  )
  .addOption(
    flag(
      '--prometheus-tenant-access <level>',
      "which series a Placement's checks may read",
      undefined,
      'namespace',
    ).choices(TENANT_ACCESS),
  )
  .addOption(
    flag(
      '--upgrade-deployment <name>',
      "the agent's own Deployment, whose image a ClusterPlacement may then change",
      parseDnsLabel,
    ),
  )
  .addOption(
    flag(
      '--upgrade-repositories <list>',
      "the repositories that the agent's new image may be from, separated by commas",
      commaList,
    ),
  )
  .addOption(flag('--http-listen <host:port>', 'where to serve /healthz, /readyz and /metrics', parseAddress, ':8080'))
  .addOption(flag('--log-level <level>', 'the least severe level to log', undefined, 'info').choices(LOG_LEVELS))
  .parse()
  .opts<AgentOptions & { httpListen: Address; logLevel: string }>();

const log = createLog(flags.logLevel);
await runServer(flags.httpListen, log, new Agent(flags, log));
