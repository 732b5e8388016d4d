import { sleep } from '@skein/kube';

const SAMPLE_GAP_MS = 400;

export async function timeMs(action: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await action();
  return performance.now() - startedAt;
}

/** Times the action for each item, one at a time and with a pause before each, so that each is a lone change. */
export async function sampleMs<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<number[]> {
  const samples: number[] = [];
  for (const item of items) {
    await sleep(SAMPLE_GAP_MS);
    samples.push(await timeMs(() => action(item)));
  }
  return samples;
}

/** Interpolates between the two nearest samples. */
export function quantile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  const [below = NaN, above = NaN] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

export function median(samples: readonly number[]): number {
  return quantile(samples, 0.5);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
