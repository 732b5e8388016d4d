const DECAY_MS = 500;
/** About 60 events a second, kept up. */
const BUSY_LEVEL = 30;

/** Tells a lone change from a burst. The first is handled at once; under the second, what can wait does. */
export class Pace {
  #level = 0;
  #atMs = performance.now();

  note(): void {
    this.#level = this.#now() + 1;
    this.#atMs = performance.now();
  }

  get busy(): boolean {
    return this.#now() > BUSY_LEVEL;
  }

  #now(): number {
    return this.#level * Math.exp((this.#atMs - performance.now()) / DECAY_MS);
  }
}
