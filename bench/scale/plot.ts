// Draws time and memory against size, as SVG on standard output, from files that `bench:scale --results` has written.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { count } from '../measure/output.ts';
import type { Results, SizeResult } from './results.ts';

interface Panel {
  title: string;
  /** `undefined` where the measure failed. */
  value: (size: SizeResult) => number | undefined;
  target?: number;
}

const over = (value: number | undefined, unit: number): number | undefined => value && value / unit;

const PANELS: Panel[] = [
  {
    title: 'A new Placement is Ready, slowest (s)',
    value: ({ readyMs }) => over(readyMs && Math.max(...readyMs), 1000),
    target: 2,
  },
  { title: 'In step after a restart (s)', value: ({ restartMs }) => over(restartMs, 1000), target: 120 },
  { title: 'In step after a takeover (s)', value: ({ takeoverMs }) => over(takeoverMs, 1000), target: 30 },
  { title: "The page's first view (s)", value: ({ firstViewMs }) => over(firstViewMs, 1000), target: 3 },
  { title: 'Peak memory of skein-hub (GiB)', value: ({ hubMiB }) => over(hubMiB, 1024), target: 2 },
  { title: 'Peak memory of kube-apiserver (GiB)', value: ({ apiServerMiB }) => over(apiServerMiB, 1024) },
];
const COLUMNS = 3;
const [WIDTH, HEIGHT, LEGEND_HEIGHT] = [300, 230, 34];
const PLOT = { left: 40, right: 276, top: 34, bottom: 184 };

// The picture has its own background, since a page's theme need not be the one that the browser reports.
const STYLE = `
svg { --paper: #fff; --ink: #1f2328; --faint: #59636e; --rule: #d8dee4; --failing: #0969da; --all: #bc4c00; font: 12px system-ui, sans-serif }
@media (prefers-color-scheme: dark) { svg { --paper: #0d1117; --ink: #e6edf3; --faint: #9198a1; --rule: #30363d; --failing: #58a6ff; --all: #f0883e } }
rect { fill: var(--paper) }
text { fill: var(--faint) }
.title { fill: var(--ink); font-weight: 600 }
.rule { stroke: var(--rule) }
.target { stroke: var(--faint); stroke-dasharray: 5 4 }
.failing { color: var(--failing) }
.all { color: var(--all) }
polyline { fill: none; stroke: currentColor; stroke-width: 2 }
circle { fill: currentColor; stroke: currentColor; stroke-width: 2 }
.all circle { fill: var(--paper) }
`;

/** Round values from zero up to `most` or just past it, and where each value lies between two coordinates. */
function axis(most: number, from: number, to: number): { ticks: number[]; at: (value: number) => number } {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power * 5 >= most) ?? 10);
  const steps = Math.ceil(most / step);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => Number((index * step).toPrecision(3)));
  return { ticks, at: (value) => Math.round(from + ((to - from) * value) / (steps * step)) };
}

function text(x: number, y: number, words: string | number, anchor: string = 'start'): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;
}

function level(y: number, style: string, left: number = PLOT.left, right: number = PLOT.right): string {
  return `<path class="${style}" d="M${left} ${y}H${right}"/>`;
}

function series(mode: string, points: number[][]): string {
  const marks = points.map(([x, y]) => `<circle cx="${x}" cy="${y}" r="3"/>`);
  return `<g class="${mode}"><polyline points="${points.join(' ')}"/>${marks.join('')}</g>`;
}

function panel({ title, value, target }: Panel, index: number, runs: Results[]): string[] {
  const bindings = runs.flatMap(({ sizes, clusters }) => sizes.map(({ placements }) => placements * clusters));
  const values = runs.flatMap(({ sizes }) => sizes.flatMap((size) => value(size) ?? []));
  const x = axis(Math.max(...bindings) / 1000, PLOT.left, PLOT.right);
  const y = axis(Math.max(target ?? 0.1, ...values), PLOT.bottom, PLOT.top);
  const pointsOf = ({ sizes, clusters }: Results): number[][] =>
    sizes.flatMap((size) => {
      const measured = value(size);
      return measured === undefined ? [] : [[x.at((size.placements * clusters) / 1000), y.at(measured)]];
    });
  return [
    `<g transform="translate(${(index % COLUMNS) * WIDTH} ${LEGEND_HEIGHT + Math.floor(index / COLUMNS) * HEIGHT})">`,
    `<text class="title" x="12" y="16">${title}</text>`,
    ...y.ticks.map((tick) => level(y.at(tick), 'rule') + text(PLOT.left - 6, y.at(tick) + 4, tick, 'end')),
    ...x.ticks.map((tick) => text(x.at(tick), PLOT.bottom + 16, count(tick), 'middle')),
    text((PLOT.left + PLOT.right) / 2, PLOT.bottom + 32, 'Thousands of bindings', 'middle'),
    ...(target ? [level(y.at(target), 'target')] : []),
    ...runs.map((run) => series(run.recordWorks, pointsOf(run))),
    '</g>',
  ];
}

function legend(runs: Results[]): string[] {
  const left = (index: number): number => 16 + index * 190;
  return [
    ...runs.map(
      ({ recordWorks }, index) =>
        series(recordWorks, [
          [left(index), 18],
          [left(index) + 24, 18],
        ]) + text(left(index) + 34, 22, `--record-works ${recordWorks}`),
    ),
    level(18, 'target', left(runs.length), left(runs.length) + 24) + text(left(runs.length) + 34, 22, 'Target'),
  ];
}

const { args } = new Command('node bench/scale/plot.ts').argument('<results...>', 'one file for each mode').parse();
const runs = args.map((file) => JSON.parse(readFileSync(file, 'utf8')) as Results);
const [width, height] = [COLUMNS * WIDTH, LEGEND_HEIGHT + Math.ceil(PANELS.length / COLUMNS) * HEIGHT];
const lines = [
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
  '<title>Time and memory of one hub, against the number of bindings</title>',
  `<style>${STYLE}</style>`,
  '<rect width="100%" height="100%" rx="6"/>',
  ...legend(runs),
  ...PANELS.flatMap((each, index) => panel(each, index, runs)),
  '</svg>',
];
console.log(lines.join('\n'));
