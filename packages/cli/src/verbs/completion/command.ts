import { Argument, type Command } from 'commander';
import { examples } from '../../shell/flags.ts';
import { print } from '../../shell/output.ts';
import { SCRIPTS } from './scripts.ts';

export function registerCompletion(program: Command): void {
  program
    .command('completion')
    .description('print a script that completes verbs, flags and names')
    .addArgument(new Argument('<SHELL>', 'a shell, or kubectl').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      examples({
        'For "kubectl skein", in any shell that completes kubectl: put this on PATH':
          'completion kubectl > ~/bin/kubectl_complete-skein && chmod +x ~/bin/kubectl_complete-skein',
        'For "kubectl-skein" in bash': 'completion bash >> ~/.bashrc',
      }),
    )
    .action((shell: string) => print(SCRIPTS[shell] ?? ''));
}
