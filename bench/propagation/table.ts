import { count, mebibytes, milliseconds, seconds, verdict } from '../measure/output.ts';
import { PAYLOAD_MIB, ROUND_TRIP_MS, type LinkFigures } from './delayed-link.ts';
import type { Figures } from './scenario.ts';

/** The size that the targets for writes and memory are set for. They grow in proportion above it. */
const TARGET_OBJECTS = 1000;

type Compared = Exclude<keyof Figures, 'lateTypeMs'>;
type Format = (value: number) => string;

/** The results beside their targets. Where a side was not run, what depends on it is left blank. */
export function resultRows(objects: number, floor: Figures | undefined, skein: Figures | undefined): string[][] {
  const shown = (figures: Figures | undefined, key: Compared, format: Format): string =>
    figures ? format(figures[key]) : '';

  const relative = (title: string, key: Compared, format: Format, most: number): string[] => {
    const ratio = floor && skein && skein[key] / floor[key];
    const result = shown(skein, key, format) + (ratio === undefined ? '' : ` (${ratio.toFixed(2)}×)`);
    const met = ratio === undefined ? '' : verdict(ratio <= most);
    return [title, shown(floor, key, format), result, `${most}× or less`, met];
  };
  const absolute = (title: string, key: Compared, format: Format, target: number): string[] => {
    const most = target * Math.max(1, objects / TARGET_OBJECTS);
    const base = format === mebibytes ? undefined : floor;
    const met = skein ? verdict(skein[key] <= most) : '';
    return [title, shown(base, key, format), shown(skein, key, format), `${format(most)} or less`, met];
  };

  const late = skein?.lateTypeMs;

  return [
    ['', 'Floor', 'Skein', 'Target', ''],
    relative(`Place ${count(objects)} on 3 members`, 'placeMs', seconds, 1.4),
    absolute('Hub writes for that, Events included', 'placeWrites', count, 3000),
    relative(`Aggregate ${count(3 * objects)} status changes`, 'aggregateMs', seconds, 2),
    absolute('Hub writes for that', 'aggregateWrites', count, 2500),
    relative('One change reaches all members, median', 'changeMs', milliseconds, 1.8),
    relative('One status change reaches the hub, median', 'statusMs', milliseconds, 2),
    relative('One drift repaired, median', 'driftMs', milliseconds, 1.25),
    absolute("An agent's own memory (RssAnon) at the end", 'agentOwnMiB', mebibytes, 40),
    ['  Its peak', '', shown(skein, 'agentOwnPeakMiB', mebibytes), '', ''],
    absolute('Peak memory of an agent (VmHWM)', 'agentMiB', mebibytes, 120),
    ['  Of that, mapped files', '', shown(skein, 'agentMappedMiB', mebibytes), '', ''],
    absolute('Peak memory of skein-hub', 'hubMiB', mebibytes, 250),
    ...(late
      ? [['An object follows its new CRD, slowest', '', seconds(late), '2 s or less', verdict(late <= 2000)]]
      : []),
  ];
}

export function linkRows({ nearMs, farMs }: LinkFigures): string[][] {
  return [
    ['', 'No delay', `Round trip of ${ROUND_TRIP_MS} ms`],
    [`Place ${PAYLOAD_MIB} MiB on one member, median`, seconds(nearMs), seconds(farMs)],
  ];
}
