import { SkeinError } from './errors.ts';

export const DURATION_PATTERN = '^([0-9]{1,9}(\\.[0-9]{1,9})?(ms|s|m|h|d)){1,4}$';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Milliseconds in a duration such as `90s` or `1h30m`. */
export function parseDurationMs(text: string): number {
  if (!new RegExp(DURATION_PATTERN).test(text)) {
    throw new SkeinError('InvalidInput', `${JSON.stringify(text)} is not a duration: write it like 30s, 10m or 1h30m`);
  }
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+)([a-z]+)/g))
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
  return total;
}
