/** A token bucket that allows this many events a minute, all at once if need be. */
export class Throttle {
  readonly #perMinute: number;
  #allowance: number;
  #countedAt = -Infinity;

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
    this.#allowance = perMinute;
  }

  /** False when the allowance is spent. */
  take(nowMs: number = performance.now()): boolean {
    const earned = ((nowMs - this.#countedAt) / 60_000) * this.#perMinute;
    this.#allowance = Math.min(this.#perMinute, this.#allowance + earned);
    this.#countedAt = nowMs;
    if (this.#allowance < 1) return false;
    this.#allowance--;
    return true;
  }
}
