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
  readonly #busyLevel: number;
  #level = 0;
  #atMs: number;
  #burstFromMs = 0;
  #burstUntilMs = -Infinity;

  constructor(clock: () => number = () => performance.now(), busyLevel: number = BUSY_LEVEL) {
    this.#busyLevel = busyLevel;
    this.#clock = clock;
    this.#atMs = clock();
  }

  note(): void {
    const nowMs = this.#clock();
    this.#level = this.#level * Math.exp((this.#atMs - nowMs) / BURSTS.decayMs) + 1;
    this.#atMs = nowMs;
    if (this.#level <= this.#busyLevel) return;
    if (nowMs >= this.#burstUntilMs) this.#burstFromMs = nowMs;
    const decayMs = BURSTS.decayMs * Math.log(this.#level / this.#busyLevel);
    this.#burstUntilMs = nowMs + decayMs + Math.min((nowMs - this.#burstFromMs) * PAUSE_SHARE, BURSTS.maxPauseMs);
  }

  get busy(): boolean {
    return this.#clock() < this.#burstUntilMs;
  }
}

/** Past this many namespaces, those that are quiet are forgotten. */
const MOST_NAMESPACES = 10_000;

/** Tells whose burst it is, so that one tenant's burst puts off no other's work. */
export class Bursts {
  readonly #clock: (() => number) | undefined;
  readonly #all: BurstDetector;
  /** Counts only the events of namespaces that are not bursting by themselves. */
  readonly #spread: BurstDetector;
  readonly #byNamespace = new Map<string, BurstDetector>();

  constructor(clock?: () => number) {
    this.#clock = clock;
    this.#all = new BurstDetector(clock);
    this.#spread = new BurstDetector(clock);
  }

  note(namespace: string = ''): void {
    const own = this.#byNamespace.get(namespace) ?? this.#add(namespace);
    own.note();
    this.#all.note();
    if (!own.busy) this.#spread.note();
  }

  /** Whether there is a burst that this namespace has a part in, or that is spread over many. Without one: any burst. */
  busyFor(namespace?: string): boolean {
    if (!this.#all.busy) return false;
    return !namespace || this.#spread.busy || this.#byNamespace.get(namespace)?.busy === true;
  }

  #add(namespace: string): BurstDetector {
    if (this.#byNamespace.size >= MOST_NAMESPACES)
      for (const [name, { busy }] of this.#byNamespace) if (!busy) this.#byNamespace.delete(name);
    const own = new BurstDetector(this.#clock, BUSY_LEVEL / 4);
    this.#byNamespace.set(namespace, own);
    return own;
  }
}
