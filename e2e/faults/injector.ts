import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, sleep } from '@skein/kube';
import type { Fleet, ManagedProcess } from '@skein/sandbox';
import type { Verdicts } from './checks.ts';
import type { Dice } from './dice.ts';
import { FAULT_KINDS, linkTarget, Missed, type FaultKind } from './faults.ts';

const LONGEST_FAULT_MS = 1200;
/** Faults come in bursts, with this much time on average for each, so that work gets done in between. */
const CALM_MS_PER_FAULT = 200;
const LARGEST_BURST = 8;

/** Breaks the fleet, and does for it what Kubernetes would: restarts a program that exits, and routes to a live hub. */
export class Injector {
  /** Faults that really happened, by kind. */
  readonly counts = new Map(FAULT_KINDS.map(({ name }) => [name, 0]));
  /** The longer outages that scenarios asked for, by kind. They come on top of {@link total}. */
  readonly outages = new Map<string, number>();
  readonly #fleet: Fleet;
  readonly #verdicts: Verdicts;
  readonly #dice: Dice;
  readonly #trace: (line: string) => void;
  /** By target. A target has one fault at a time. */
  readonly #active = new Map<string, Promise<void>>();
  /** The targets of the present outage, which nothing else may break or restart. */
  readonly #held = new Set<string>();
  #outageOwner: object | undefined;
  #lastOutage: Promise<unknown> = Promise.resolve();
  #striking = false;
  readonly #keeper = setInterval(() => this.#keep(), 100);
  /** Each kind comes once before chance decides, so that a short run has them all. */
  readonly #untried = FAULT_KINDS.toReversed();

  constructor(fleet: Fleet, verdicts: Verdicts, dice: Dice, trace: (line: string) => void) {
    this.#fleet = fleet;
    this.#verdicts = verdicts;
    this.#dice = dice;
    this.#trace = trace;
  }

  get total(): number {
    return this.counts.values().reduce((sum, count) => sum + count);
  }

  /** Resolves when there have been this many faults in all, and every target is usable again. */
  async strikeUntil(total: number): Promise<void> {
    this.#striking = true;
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
    this.#striking = false;
  }

  /** Whether nothing is being broken, except by the one who asks. */
  isCalmFor(owner: object): boolean {
    return !this.#striking && (this.#outageOwner ?? owner) === owner;
  }

  /** Runs steps that use the methods below, once every earlier outage is over. */
  outage(owner: object, steps: () => Promise<void>): Promise<void> {
    const done = this.#lastOutage.then(async () => {
      this.#outageOwner = owner;
      await steps().finally(() => (this.#outageOwner = undefined));
    });
    this.#lastOutage = done.catch(() => {});
    return done;
  }

  withoutHubs(meanwhile: () => Promise<void>): Promise<void> {
    return this.#without('kill every hub', this.#fleet.hubs, meanwhile);
  }

  withoutAgent(member: string, meanwhile: () => Promise<void>): Promise<void> {
    return this.#without('keep an agent down', [this.#fleet.member(member).agent], meanwhile);
  }

  withoutLink(member: string, meanwhile: () => Promise<void>): Promise<void> {
    const { link } = this.#fleet.member(member);
    return this.#hold('cut a member off', [linkTarget(member)], async () => {
      link?.cut();
      await meanwhile().finally(() => link?.restore());
    });
  }

  /** Leaves the hub's control plane empty, at the same address. */
  loseHubData(): Promise<void> {
    const { etcd, apiServer, directory } = this.#fleet.hub;
    return this.#without("lose the hub's data", [etcd, apiServer], () =>
      rm(join(directory, 'etcd'), { recursive: true }),
    );
  }

  stop(): void {
    clearInterval(this.#keeper);
  }

  #without(kind: string, processes: ManagedProcess[], meanwhile: () => Promise<void>): Promise<void> {
    const targets = processes.map(({ logFile }) => logFile);
    return this.#hold(kind, targets, async () => {
      await Promise.all(processes.map((process) => process.kill()));
      try {
        await meanwhile();
      } finally {
        // One that ends while it starts is left to the keeper.
        await Promise.allSettled(processes.map((process) => process.start()));
      }
    });
  }

  async #hold(kind: string, targets: string[], steps: () => Promise<void>): Promise<void> {
    for (const target of targets) this.#held.add(target);
    await Promise.all(targets.flatMap((target) => this.#active.get(target) ?? []));
    this.outages.set(kind, (this.outages.get(kind) ?? 0) + 1);
    this.#trace(`${kind}: ${targets.join(', ')}`);
    try {
      await steps();
    } finally {
      for (const target of targets) this.#held.delete(target);
      this.#trace(`over: ${kind}`);
    }
  }

  #isBusy(target: string): boolean {
    return this.#active.has(target) || this.#held.has(target);
  }

  #strike(kind: FaultKind): void {
    const strike = kind.aim(this.#fleet, this.#dice);
    const forMs = this.#dice.below(LONGEST_FAULT_MS);
    if (this.#isBusy(strike.target)) return;
    if (this.#untried[0] === kind) this.#untried.shift();
    const count = (by: number) => this.counts.set(kind.name, (this.counts.get(kind.name) ?? 0) + by);
    count(1);
    this.#verdicts.count('no-crash');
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
      if (process.running || this.#isBusy(process.logFile)) continue;
      // A leader that was replaced ends itself, and so may an API server that starts without its etcd.
      const tail = process.tail(12);
      if (programs.includes(process) && !process.tail(3).includes('lost the lease'))
        this.#verdicts.fail('no-crash', `${process.name} crashed:\n${tail}`);
      this.#trace(`restart ${process.logFile}`);
      this.#track(process.logFile, process.start());
    }
  }
}
