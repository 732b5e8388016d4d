const DECAY_MS = 500;
/** About 60 events a second, kept up. */
const BUSY_LEVEL = 30;
/** A burst outlasts a pause of this share of its length. */
const PAUSE_SHARE = 1 / 20;
const PAUSE_AT_MOST_MS = 2000;
const WAIT_AT_MOST_MS = 120_000;

/** Tells a lone change from a burst. The first is handled at once; under the second, what can wait does. */
export class Pace {
  readonly #clock: () => number;
  #level = 0;
  #atMs: number;
  #burstFromMs = 0;
  #burstUntilMs = -Infinity;

  constructor(clock: () => number = () => performance.now()) {
    this.#clock = clock;
    this.#atMs = clock();
  }

  note(): void {
    const nowMs = this.#clock();
    this.#level = this.#level * Math.exp((this.#atMs - nowMs) / DECAY_MS) + 1;
    this.#atMs = nowMs;
    if (this.#level <= BUSY_LEVEL) return;
    if (nowMs >= this.#burstUntilMs) this.#burstFromMs = nowMs;
    const decayMs = DECAY_MS * Math.log(this.#level / BUSY_LEVEL);
    this.#burstUntilMs = nowMs + decayMs + Math.min((nowMs - this.#burstFromMs) * PAUSE_SHARE, PAUSE_AT_MOST_MS);
  }

  get busy(): boolean {
    return this.#clock() < this.#burstUntilMs;
  }
}

// What waits during a burst is still written now and then. The more of it there is, the longer the burst lasts too, so
// with a fixed interval the writes would grow with the square of the size.

/** How long a placement with this many Works may leave them unwritten. */
export function worksWaitMs(works: number): number {
  return Math.min(Math.max(works * 150, 10_000), WAIT_AT_MOST_MS);
}

/** How long a status that only shows progress may wait, when this many do. */
export function progressWaitMs(waiting: number): number {
  return Math.min(Math.max(waiting * 15, 30_000), WAIT_AT_MOST_MS);
}
