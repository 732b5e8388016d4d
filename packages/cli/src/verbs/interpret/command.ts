import type { Command } from 'commander';
import { examples, filesFlag, outputFlag } from '../../shell/flags.ts';
import type { DataFormat } from '../../shell/output.ts';

export function registerInterpret(program: Command): void {
  program
    .command('interpret')
    .description('try interpreters on objects: one JSON request a line in, one JSON answer a line out')
    .addOption(filesFlag("ResourceInterpreters, CRDs, or Karmada's interpreter documents"))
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
    .description("turn Karmada's interpreter documents into ResourceInterpreters, and name what is left behind")
    .addOption(filesFlag('customizations and webhook configurations').makeOptionMandatory())
    .addOption(outputFlag('yaml', 'json').default('yaml'))
    .addHelpText('after', examples({ 'Convert and apply': 'convert -f customizations.yaml | kubectl apply -f -' }))
    .action(async (options: { filename: string[]; output: DataFormat }) => {
      const { convert } = await import('./convert.ts');
      await convert(options.filename, options.output);
    });
}
