import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { quantile } from './timing.ts';

export const count = (value: number): string => Math.round(value).toLocaleString('en-US');
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
export const milliseconds = (ms: number): string => `${ms.toFixed(1)} ms`;
export const mebibytes = (value: number): string => `${count(value)} MiB`;
export const verdict = (met: boolean): string => (met ? 'met' : 'MISSED');

/** Largest first: `PUT deployments/status 1,000, POST works 48`. */
export function breakdown(parts: Record<string, number>, format: (value: number) => string = count): string {
  const sorted = Object.entries(parts).sort(([, a], [, b]) => b - a);
  return sorted.map(([name, value]) => `${name} ${format(value)}`).join(', ') || 'none';
}

export function cpuBreakdown(cpuSeconds: Record<string, number>): string {
  return breakdown(cpuSeconds, (value) => seconds(value * 1000));
}

/** Progress and details go to standard error, and the results to standard output. */
export function note(message: string): void {
  console.error(`${seconds(performance.now()).padStart(8)}  ${message}`);
}

/** Call it before starting anything, so that the load is that of other programs. */
export function describeMachine(): string {
  const processor = `${availableParallelism()} cores (${cpus()[0]?.model})`;
  const memory = `${count(totalmem() / 2 ** 30)} GiB`;
  return `${processor}, ${memory}, Node ${process.versions.node}, load average ${loadavg()[0]?.toFixed(2)} at the start`;
}

/** A Markdown table. The first row is its heading. */
export function printTable(rows: readonly string[][]): void {
  const [heading = [], ...body] = rows;
  const widths = heading.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of [heading, widths.map((width) => '-'.repeat(width)), ...body])
    console.log(`| ${widths.map((width, column) => (row[column] ?? '').padEnd(width)).join(' | ')} |`);
}

export function spread(samplesMs: number[]): string {
  const marks = [0, 0.5, 0.9, 1].map((fraction) => milliseconds(quantile(samplesMs, fraction)));
  return `least, median, 90th percentile, most: ${marks.join(', ')}`;
}
