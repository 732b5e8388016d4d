import { readFileSync } from 'node:fs';

/** Whether a spec starts API servers, as far as its text tells. */
const STARTS_SERVERS = /@skein\/sandbox|\/support\/|useEngine/;

/** These take long for their length. */
const LONG = /\/e2e\/(faults|scale|demo|operate)\//;

function weightOf({ path }) {
  const text = readFileSync(path, 'utf8');
  const tier = [STARTS_SERVERS.test(text), path.includes('/e2e/'), LONG.test(path)].filter(Boolean).length;
  return tier * 1e6 + text.length;
}

/** Runs the long files first, so that no worker ends the run alone. A fresh clone has no timings for jest to go by. */
export default class LongestFirst {
  sort(specs) {
    const weights = new Map(specs.map((spec) => [spec, weightOf(spec)]));
    return specs.toSorted((a, b) => weights.get(b) - weights.get(a));
  }

  cacheResults() {}
}
