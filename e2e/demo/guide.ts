// Reads the steps of docs/guide.md: each `sh` block is a script, and a `text` block right after it is what it prints.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/index.ts';

export interface GuideStep {
  script: string;
  /** Matches all that the script prints, after {@link withoutWhatVaries}. A line `...` on the page stands for any lines. */
  output: RegExp;
  onlyReads: boolean;
}

/** For a step whose output the page does not show. */
export const ANY_OUTPUT = /^/;

const STEP = /^```sh\n([^]*?)^```\n(?:\n```text\n([^]*?)^```\n)?/gm;
const READ = /^kubectl (--context \S+ )?(get|skein (why|status|rollout history)) .*\n$/;

/** Hides ages, versions, generated pod names, restart counts and the width of columns. */
export function withoutWhatVaries(output: string): string {
  return output
    .replaceAll(/-[a-z0-9]{6,10}-[a-z0-9]{5}\b/g, '-POD')
    .replaceAll(/\b(\d+[ms])+\b/g, 'AGE')
    .replaceAll(/\bv1\.\d+\.\d+\S*/g, 'VERSION')
    .replaceAll(/\d+ restarts?/g, 'RESTARTS')
    .replaceAll(/ +/g, ' ');
}

function patternOf(output: string): RegExp {
  const lines = withoutWhatVaries(output).trimEnd().split('\n');
  const literal = (line: string) => line.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${lines.map((line) => (line === '...' ? '(.*\\n)*' : `${literal(line)}\\n`)).join('')}$`);
}

export function guideSteps(): GuideStep[] {
  const page = readFileSync(join(ROOT, 'docs/guide.md'), 'utf8');
  if (page.replaceAll(STEP, '').includes('```')) throw new Error('the guide has a code block that is part of no step');
  return [...page.matchAll(STEP)].map(([, script = '', output]) => ({
    script,
    output: output === undefined ? ANY_OUTPUT : patternOf(output),
    onlyReads: READ.test(script),
  }));
}
