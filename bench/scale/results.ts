import { count, mebibytes, milliseconds, seconds, verdict } from '../measure/output.ts';
import { median } from '../measure/timing.ts';
import type { Sizes } from './estate.ts';

/** What counts as no slower: medians of a few samples differ by this much from noise alone. */
const NOISE = 1.25;

/** What was measured at one size. A measure that failed is absent. */
export interface SizeResult {
  placements: number;
  /** Of growing to this size from the one before. */
  fill?: { placements: number; tookMs: number; writes: number; writesPerBinding: number };
  readyMs?: number[];
  changeMs?: number[];
  changeWrites?: number[];
  /** By subject. */
  whyMs?: Record<string, number>;
  firstViewMs?: number;
  stall?: { stalledMs: number; readingMs: number };
  restartMs?: number;
  takeoverMs?: number;
  /** Over the restart and the takeover. */
  resent?: { manifests: number; bytes: number };
  rest?: { seconds: number; writes: number };
  /** The highest of all the processes that ran at this size. */
  hubMiB?: number;
  apiServerMiB?: number;
  /** The file never shrinks, and etcd's quota counts all of it. */
  etcdFileMiB?: number;
}

export interface Results extends Sizes {
  machine: string;
  recordWorks: string;
  joinMs: number;
  sizes: SizeResult[];
}

type Cells = [result: string, target?: string, met?: boolean];

function row<T>(title: string, value: T | undefined, cells: (value: T) => Cells): string[] {
  if (value === undefined) return [title, 'FAILED'];
  const [result, target = '', met] = cells(value);
  return [title, result, target, met === undefined ? '' : verdict(met)];
}

function within(targetSeconds: number): (tookMs: number) => Cells {
  return (tookMs) => [seconds(tookMs), `${targetSeconds} s or less`, tookMs <= targetSeconds * 1000];
}

function medianAndMost(samples: number[], format: (value: number) => string): string {
  return `${format(median(samples))}, ${format(Math.max(...samples))}`;
}

/** One size's results beside their targets. */
export function tableOf({ recordWorks, clusters }: Results, size: SizeResult, withStall: boolean): string[][] {
  const stall = row(
    'One change reaches the others while an agent does not read',
    size.stall,
    ({ stalledMs, readingMs }) => [
      `${milliseconds(stalledMs)}, against ${milliseconds(readingMs)}`,
      `no slower (${NOISE}×)`,
      stalledMs <= NOISE * readingMs,
    ],
  );
  return [
    [`${count(size.placements * clusters)} bindings`, `--record-works ${recordWorks}`, 'Target', ''],
    row('Grow to this size', size.fill, ({ placements, tookMs, writes }) => [
      `${count(placements)} Placements, ${seconds(tookMs)}, ${count(writes)} writes`,
    ]),
    row('Writes of bindings and Works for each new binding', size.fill, ({ writesPerBinding }) => [
      writesPerBinding.toFixed(3),
      '2 or fewer',
      writesPerBinding <= 2,
    ]),
    row('Hub writes for one change: median, most', size.changeWrites, (writes) => [
      medianAndMost(writes, count),
      `${count(clusters + 10)} or fewer`,
      Math.max(...writes) <= clusters + 10,
    ]),
    row('One change is Ready: median, slowest', size.changeMs, (times) => [medianAndMost(times, seconds)]),
    row('A new Placement is Ready: median, slowest', size.readyMs, (times) => [
      medianAndMost(times, seconds),
      '2 s or less',
      Math.max(...times) <= 2000,
    ]),
    row('why: slowest of a Placement, an object and a cluster', size.whyMs, (times) =>
      within(2)(Math.max(...Object.values(times))),
    ),
    row("The page's first view, without drawing it", size.firstViewMs, within(3)),
    ...(withStall ? [stall] : []),
    row('All in step after a hub restart', size.restartMs, within(120)),
    row('All in step after a standby takes over', size.takeoverMs, within(30)),
    row('Manifests resent after those', size.resent, ({ manifests, bytes }) => [
      `${count(manifests)} (${count(bytes)} bytes)`,
      'none',
      manifests + bytes === 0,
    ]),
    row('Hub writes at rest', size.rest, (rest) => [
      `${count(rest.writes)} in ${rest.seconds} s`,
      'none',
      rest.writes === 0,
    ]),
    row('Peak memory of skein-hub', size.hubMiB, (peak) => [mebibytes(peak), '2,048 MiB or less', peak <= 2048]),
    row('Peak memory of kube-apiserver', size.apiServerMiB, (peak) => [mebibytes(peak)]),
    row("The size of etcd's file", size.etcdFileMiB, (file) => [mebibytes(file)]),
  ];
}
