import { createInterface } from 'node:readline';
import { AnswerIsNo, invalid } from './exit.ts';
import { printable } from './terminal.ts';

/** Returns only if the user agrees, or has passed `--yes`. Show what will happen first, with `note`. */
export async function confirm(question: string, options: { yes?: boolean }): Promise<void> {
  if (options.yes) return;
  if (!process.stdin.isTTY)
    throw invalid('there is no terminal to ask on, so nothing was changed: pass --yes to go ahead');
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    lines.once('close', () => resolve(''));
    lines.question(`${printable(question)} [y/N] `, resolve);
  });
  lines.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new AnswerIsNo('Nothing was changed.');
}
