import { messageOf, sleep } from '@skein/kube';
import type { Fleet, ManagedProcess } from '@skein/sandbox';
import type { Dice } from './dice.ts';
import { FAULT_KINDS, Missed, type FaultKind } from './faults.ts';
import type { Ledger } from './ledger.ts';

const LONGEST_FAULT_MS = 1200;
/** Faults come in bursts, with this much time on average for each, so that work gets done in between. */
const CALM_MS_PER_FAULT = 200;
const LARGEST_BURST = 8;

/** Breaks the fleet, and does for it what Kubernetes would: restarts a program that exits, and routes to a live hub. */
export class Injector {
  /** Faults that really happened, by kind. */
  readonly counts = new Map(FAULT_KINDS.map(({ name }) => [name, 0]));
  readonly #fleet: Fleet;
  readonly #ledger: Ledger;
  readonly #dice: Dice;
  readonly #trace: (line: string) => void;
  /** By target. A target has one fault at a time. */
  readonly #active = new Map<string, Promise<void>>();
  readonly #keeper = setInterval(() => this.#keep(), 100);
  /** Each kind comes once before chance decides, so that a short run has them all. */
  readonly #untried = FAULT_KINDS.toReversed();

  constructor(fleet: Fleet, ledger: Ledger, dice: Dice, trace: (line: string) => void) {
    this.#fleet = fleet;
    this.#ledger = ledger;
    this.#dice = dice;
    this.#trace = trace;
  }

  get total(): number {
    return this.counts.values().reduce((sum, count) => sum + count);
  }

  /** Resolves when there have been this many faults in all, and every target is usable again. */
  async strikeUntil(total: number): Promise<void> {
    for (let bursts = 0; this.total < total; bursts++) {
      if (bursts > 10 * total) throw new Error('the faults find nothing to strike');
      const size = Math.min(1 + this.#dice.below(LARGEST_BURST), total - this.total);
      for (let i = 0; i < size; i++) {
        this.#strike(this.#untried[0] ?? this.#dice.weighted(FAULT_KINDS));
        await sleep(this.#dice.below(40));
      }
      await sleep(this.#dice.below(2 * size * CALM_MS_PER_FAULT));
      if (this.total >= total) await Promise.all(this.#active.values());
    }
  }

  stop(): void {
    clearInterval(this.#keeper);
  }

  #strike(kind: FaultKind): void {
    const strike = kind.aim(this.#fleet, this.#dice);
    const forMs = this.#dice.below(LONGEST_FAULT_MS);
    if (this.#active.has(strike.target)) return;
    if (this.#untried[0] === kind) this.#untried.shift();
    const count = (by: number) => this.counts.set(kind.name, (this.counts.get(kind.name) ?? 0) + by);
    count(1);
    this.#trace(`${kind.name}: ${strike.target}, ${forMs} ms`);
    this.#track(strike.target, strike.run(forMs), () => count(-1));
  }

  #track(target: string, work: Promise<void>, onMiss?: () => void): void {
    // A program that ends while it starts is left to the keeper, which judges why it ended.
    const failed = (error: unknown) => (error instanceof Missed ? onMiss?.() : this.#trace(messageOf(error)));
    this.#active.set(
      target,
      work.catch(failed).then(() => void this.#active.delete(target)),
    );
  }

  #keep(): void {
    const { hub, hubs, members } = this.#fleet;
    const serving = hubs.find(({ running, logFile }) => running && !this.#active.has(logFile));
    for (const { link } of members) if (link && serving) link.target = serving.grpcAddress;
    const programs: ManagedProcess[] = [...hubs, ...members.map(({ agent }) => agent)];
    for (const process of [...programs, ...[hub, ...members].map(({ apiServer }) => apiServer)]) {
      if (process.running || this.#active.has(process.logFile)) continue;
      // A leader that was replaced ends itself, and so may an API server that starts without its etcd.
      const tail = process.tail(12);
      if (programs.includes(process) && !process.tail(3).includes('lost the lease'))
        this.#ledger.fail(`${process.name} crashed:\n${tail}`);
      this.#trace(`restart ${process.logFile}`);
      this.#track(process.logFile, process.start());
    }
  }
}
