import type { Command } from 'commander';
import { examples, filesFlag, outputFlag } from '../../shell/flags.ts';
import type { DataFormat } from '../../shell/output.ts';

export function registerInterpret(program: Command): void {
  program
    .command('interpret')
    .description('try interpreters on objects: one JSON request a line in, one JSON answer a line out')
    .addOption(filesFlag('ResourceInterpreters, CRDs, or whatever convert takes'))
    .requiredOption(
      '--requests <FILE>',
      'lines with operation, object, and aggregatedStatus or replicas; - for standard input',
    )
    .addHelpText(
      'after',
      examples({
        'Try an interpreter before applying it': 'interpret -f database.yaml --requests requests.jsonl',
        'Ask the built-in rules': 'interpret --requests - < requests.jsonl',
      }),
    )
    .action(async (options: { filename?: string[]; requests: string }) => {
      const { interpret } = await import('./interpret.ts');
      await interpret(options.filename ?? [], options.requests);
    });

  program
    .command('convert')
    .description('make ResourceInterpreters from the checks of Argo CD, Flux or Karmada, and name what is left behind')
    .addOption(
      filesFlag(
        "Argo CD's argocd-cm or resource_customizations, Flux's Kustomizations and HelmReleases, or Karmada's interpreter documents",
      ).makeOptionMandatory(),
    )
    .addOption(outputFlag('yaml', 'json').default('yaml'))
    .addHelpText(
      'after',
      examples({
        "Convert and apply the health scripts in Argo CD's ConfigMap": 'convert -f argocd-cm.yaml | kubectl apply -f -',
        'Convert the scripts that come with Argo CD, for one API group':
          'convert -f argo-cd/resource_customizations/cert-manager.io',
        "Convert Flux's healthCheckExprs": 'convert -f kustomizations.yaml',
        "Convert Karmada's customizations": 'convert -f customizations.yaml',
      }),
    )
    .action(async (options: { filename: string[]; output: DataFormat }) => {
      const { convert } = await import('./convert.ts');
      await convert(options.filename, options.output);
    });
}
