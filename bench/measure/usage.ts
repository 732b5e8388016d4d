// What processes use, as Linux accounts for it.
import { readFileSync } from 'node:fs';

/** The unit of the times in /proc. */
const TICKS_PER_SECOND = 100;

export interface Process {
  readonly pid: number | undefined;
}

function readProc({ pid }: Process, file: string): string {
  if (process.platform !== 'linux') throw new Error('the benchmarks read /proc, so they need Linux');
  if (pid === undefined) throw new Error('a process that is being measured has ended');
  return readFileSync(`/proc/${pid}/${file}`, 'utf8');
}

function statusMiB(of: Process, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+) kB$`, 'm').exec(readProc(of, 'status'))?.[1]) / 1024;
}

/** The most memory that the process has had resident since it started. */
export function peakMiB(of: Process): number {
  return statusMiB(of, 'VmHWM');
}

export function residentMiB(of: Process): number {
  return statusMiB(of, 'VmRSS');
}

/** What is resident and the process's own: its heaps and stacks, without the files that it maps. */
export function ownMiB(of: Process): number {
  return statusMiB(of, 'RssAnon');
}

/** The resident part of the files that it maps, Node above all. It depends on how the kernel has cached them. */
export function mappedMiB(of: Process): number {
  return statusMiB(of, 'RssFile');
}

function cpuSeconds(of: Process): number {
  const stat = readProc(of, 'stat');
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Starts counting. The result gives the CPU seconds that each group of processes has used since. */
export function countCpu(groups: Record<string, (Process | undefined)[]>): () => Record<string, number> {
  const total = (name: string): number => (groups[name] ?? []).reduce((sum, of) => sum + (of ? cpuSeconds(of) : 0), 0);
  const before = Object.keys(groups).map((name) => [name, total(name)] as const);
  return () => Object.fromEntries(before.map(([name, seconds]) => [name, total(name) - seconds]));
}
