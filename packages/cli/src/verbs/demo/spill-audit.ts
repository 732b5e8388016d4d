// Whether what kubectl says on the hub agrees with what the members' own API servers say.

/** The hub may be this far behind the members. It may be as far ahead, since it counts pods once it has sent for them. */
export const LAG_MS = 5000;
/** Each autoscaler rounds its load down to a whole percent, and the hub rounds their average. */
const ROUNDING_PERCENT = 2;

/** The members as a whole, from `atMs` until the next of these. */
export interface Truth {
  atMs: number;
  replicas: number;
  /** The CPU that their ready pods use, as a part of what those request. */
  percent: number;
  /** Each member has exactly its replicas, all of them available. */
  rolledOut: boolean;
}

/** What `kubectl get hpa` and `kubectl rollout status` said on the hub, some time between `fromMs` and `atMs`. */
export interface Reading extends Truth {
  fromMs: number;
}

/** What is untrue in a reading, if anything. `history` is in order of time. */
export function untruthIn(reading: Reading, history: readonly Truth[]): string | undefined {
  const near = history.filter(
    ({ atMs }, index) =>
      atMs <= reading.atMs + LAG_MS && (history[index + 1]?.atMs ?? Infinity) > reading.fromMs - LAG_MS,
  );
  for (const [field, slack] of [
    ['replicas', 0],
    ['percent', ROUNDING_PERCENT],
  ] as const) {
    const values = near.map((truth) => truth[field]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    if (!(reading[field] >= least - slack && reading[field] <= most + slack))
      return `kubectl get hpa showed ${reading[field]} ${field}, while the members had ${least} to ${most}`;
  }
  if (reading.rolledOut)
    return near.some(({ atMs, rolledOut }) => rolledOut && atMs <= reading.atMs)
      ? undefined
      : 'kubectl rollout status reported success, while some pods were not available';
  return near.every(({ rolledOut, replicas }) => rolledOut && replicas === near[0]?.replicas)
    ? 'kubectl rollout status was waiting, while every pod was available'
    : undefined;
}
