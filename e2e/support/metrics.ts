import { eventually } from '@skein/sandbox';

/** A hub or an agent. */
export interface Exporter {
  httpUrl: string;
}

/** A whole series as it is printed, such as `skein_joins_total{result="joined"}`, or a pattern for the sum of several. */
export type Series = string | RegExp;

/** Both ends count as inside. */
export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

export async function metricsText({ httpUrl }: Exporter): Promise<string> {
  return (await fetch(`${httpUrl}/metrics`)).text();
}

/**
 * The value at this moment, for a baseline or to show that a counter stood still. Use {@link expectMetric} for a value
 * that a change brings about. A missing series gives `NaN`, and a pattern that matches none gives 0.
 */
export async function metric(exporter: Exporter, series: Series): Promise<number> {
  const samples = [...(await metricsText(exporter)).matchAll(/^([^#\n].*) (\S+)$/gm)];
  if (typeof series === 'string') return Number(samples.find(([, name]) => name === series)?.[2]);
  return samples.reduce((sum, [, name = '', value]) => sum + (series.test(name) ? Number(value) : 0), 0);
}

/** Waits for a value, since a metric may be set after the status, object or Event that a test has just seen. */
export async function expectMetric(exporter: Exporter, series: Series, expected: number | Bounds): Promise<void> {
  const { atLeast = -Infinity, atMost = Infinity } =
    typeof expected === 'number' ? { atLeast: expected, atMost: expected } : expected;
  await eventually(async () => {
    const value = await metric(exporter, series);
    if (value >= atLeast && value <= atMost) return;
    throw new Error(`${series} is ${Number.isNaN(value) ? 'missing' : value}, and not ${JSON.stringify(expected)}`);
  });
}
