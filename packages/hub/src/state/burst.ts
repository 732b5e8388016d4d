import { BURSTS } from '../model/timing.ts';

/** About 60 events a second, kept up. */
const BUSY_LEVEL = 30;
/** A burst outlasts a pause of this share of its length. */
const PAUSE_SHARE = 1 / 20;

/**
 * Tells a lone change from a burst. A lone change is handled at once, and during a burst work of low priority waits.
 */
export class BurstDetector {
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
    this.#level = this.#level * Math.exp((this.#atMs - nowMs) / BURSTS.decayMs) + 1;
    this.#atMs = nowMs;
    if (this.#level <= BUSY_LEVEL) return;
    if (nowMs >= this.#burstUntilMs) this.#burstFromMs = nowMs;
    const decayMs = BURSTS.decayMs * Math.log(this.#level / BUSY_LEVEL);
    this.#burstUntilMs = nowMs + decayMs + Math.min((nowMs - this.#burstFromMs) * PAUSE_SHARE, BURSTS.maxPauseMs);
  }

  get busy(): boolean {
    return this.#clock() < this.#burstUntilMs;
  }
}
