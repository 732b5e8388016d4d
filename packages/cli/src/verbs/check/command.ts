import { counted } from '@skein/common';
import { isApiError, messageOf, requireSupportedVersion } from '@skein/kube';
import type { Command } from 'commander';
import { connect, type Hub } from '../../shell/connection.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { examples, outputFlag } from '../../shell/flags.ts';
import { printData, printTable, type DataFormat } from '../../shell/output.ts';
import { paint } from '../../shell/terminal.ts';
import { checkApiServices, checkWebhooks, checkWorkloadControllers } from './control-plane.ts';
import { checkHelmHooks, checkHelmReleases } from './helm-hooks.ts';
import { checkAgentCertificates, checkAgents, checkAuthority, checkCrds, checkLeader, checkVersions } from './skein.ts';
import { failure, type Check, type CheckResult } from './result.ts';
import { checkHelmRecords, checkHubSecrets, checkTenantRules } from './tenants.ts';

const TONES = { pass: 'good', warn: 'busy', fail: 'bad', skip: 'faint' } as const;

function runChecks({ client, namespace }: Hub): Promise<({ check: string } & CheckResult)[]> {
  const checks: Record<string, Check> = {
    versions: checkVersions,
    crds: checkCrds,
    leader: checkLeader,
    'hub-certificate': checkAuthority,
    'agent-certificates': checkAgentCertificates,
    agents: checkAgents,
    'workload-controllers': checkWorkloadControllers,
    webhooks: checkWebhooks,
    'api-services': checkApiServices,
    'tenant-rules': checkTenantRules,
    'hub-secrets': checkHubSecrets,
    'helm-hooks': checkHelmHooks(namespace),
    'helm-releases': checkHelmReleases(namespace),
    'helm-records': checkHelmRecords,
  };
  const couldNotLook = (error: unknown): CheckResult =>
    isApiError(error, 403)
      ? { result: 'skip', message: `You may not read ${error.details.kind ?? 'what it needs'}.` }
      : failure(messageOf(error));
  return Promise.all(
    Object.entries(checks).map(async ([check, run]) => ({ check, ...(await run(client).catch(couldNotLook)) })),
  );
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('look for faults in the hub and its agents; exit with 1 if a check fails')
    .addOption(outputFlag('json', 'yaml'))
    .addHelpText('after', examples({ 'After an install or an upgrade': 'check' }))
    .action(async (options: { output?: DataFormat }, command: Command) => {
      const hub = await connect(command);
      // An API server that does not answer, or is too old, is one error, not ten failed checks.
      await requireSupportedVersion(hub.client);
      const checks = await runChecks(hub);
      if (options.output) printData({ checks }, options.output);
      else
        printTable(
          ['CHECK', 'RESULT', 'DETAIL'],
          checks.map(({ check, result, message }) => [check, paint(TONES[result], result), message]),
        );
      const failed = checks.filter(({ result }) => result === 'fail').length;
      if (failed > 0) throw new AnswerIsNo(`${counted(failed, 'check')} failed.`);
    });
}
