import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, NAMESPACES as NAMESPACE_TYPE, sleep } from '@skein/kube';
import { eventually, startFleet, type Fleet } from '@skein/sandbox';
import { PROGRAMS } from '../support/paths.ts';
import {
  changeObject,
  changePlacement,
  drawChange,
  NAMESPACES,
  objectsOf,
  placementsOf,
  ZONES,
  type Change,
  type Draw,
} from './changes.ts';
import { differences, writesWithin } from './convergence.ts';
import { Dice } from './dice.ts';
import { Injector } from './injector.ts';
import { copiesOf, placementType, type Intent } from './intent.ts';
import { Ledger } from './ledger.ts';
import { Witness } from './witness.ts';

const RECOVERY_MS = 120_000;
const HUB_ARGS =
  '--lease-duration 3s --lease-renew-deadline 2500ms --lease-renew-period 500ms --status-grace 3s --shard-grace 20s';

/** Two hubs and some members, without controllers. One member has no watch cache, so compaction reaches its watches. */
export async function startFaultFleet(memberCount: number): Promise<Fleet> {
  const members = Array.from({ length: memberCount }, (_, i) => ({
    name: `member-${i + 1}`,
    labels: { zone: ZONES[i % ZONES.length] ?? '' },
    apiServerArgs: i === 0 ? ['--watch-cache=false'] : [],
  }));
  const hubArgs = HUB_ARGS.split(' ');
  const fleet = await startFleet({
    programs: PROGRAMS,
    proxied: true,
    fsync: true,
    members,
    hubArgs,
    hubPlane: { controllers: 'none' },
  });
  await fleet.addHub();
  return fleet;
}

/** Changes and faults against one fleet, under the eyes of a {@link Ledger}. */
export class FaultRun {
  readonly ledger = new Ledger();
  readonly injector: Injector;
  readonly witness: Witness;
  /** By kind. */
  readonly changes = new Map<string, number>();
  /** Every change and fault, with its time. */
  readonly traceFile: string;
  intent: Intent;
  /** What the fleet was last waited for. */
  lastObstacle = 'nothing';
  readonly #fleet: Fleet;
  readonly #dice: Dice;
  #step = 0;
  #rounds = 0;

  constructor(fleet: Fleet, seed: number) {
    this.#fleet = fleet;
    this.#dice = new Dice(seed, 'changes');
    this.traceFile = join(fleet.hub.directory, 'trace.log');
    this.witness = new Witness(fleet, this.ledger, new Dice(seed, 'rollouts'));
    this.injector = new Injector(fleet, this.ledger, new Dice(seed, 'faults'), (line) => this.#trace(line));
    const zones = new Map(fleet.members.map(({ name }, i) => [name, ZONES[i % ZONES.length] ?? '']));
    this.intent = { objects: new Map(), placements: new Map(), zones };
  }

  /** Makes every object and placement once. */
  async populate(): Promise<void> {
    for (const name of NAMESPACES) {
      await this.#fleet.hub.client.create(NAMESPACE_TYPE, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
      for (const at of objectsOf(name)) await this.make((draw) => changeObject(draw, at));
      for (const at of placementsOf(name)) await this.make((draw) => changePlacement(draw, at));
    }
    await this.converge();
  }

  /**
   * Changes things until there have been this many faults in all. In each round one namespace takes only changes that
   * leave every copy wanted, such as a handover between placements, so that nothing in it has an excuse to go.
   */
  async disturb(totalFaults: number): Promise<void> {
    const spared = `${NAMESPACES[this.#rounds++ % NAMESPACES.length]}/`;
    const over = new AbortController();
    const striking = this.injector.strikeUntil(totalFaults).finally(() => over.abort());
    const keepChanging = async () => {
      while (!over.signal.aborted) {
        const made = await this.make((draw) => {
          const change = drawChange(draw);
          const dropped = copiesOf(draw.intent).difference(copiesOf(change.next));
          return dropped.values().some((copy) => copy.startsWith(spared)) ? undefined : change;
        });
        if (made && this.#dice.oneIn(2)) await sleep(this.#dice.below(1000), over.signal);
      }
    };
    await Promise.all([striking, keepChanging()]);
  }

  /** Makes one change, however many tries that takes. False when there was none to make. */
  async make(choose: (draw: Draw) => Change | undefined): Promise<boolean> {
    const { client } = this.#fleet.hub;
    const step = this.#step + 1;
    const change = choose({ dice: this.#dice, intent: this.intent, step });
    if (!change) return false;
    const { kind, next, placement } = change;
    // Its last holder may still be withdrawing.
    if (placement?.edits === 0 && (await client.get(placementType(placement), placement).catch(() => true)))
      return false;
    this.#step = step;
    this.ledger.willChange(next);
    const patience = { timeoutMs: RECOVERY_MS, intervalMs: 200 };
    await eventually(() => change.write(client).then(() => true), patience);
    this.ledger.changed(next, step);
    this.#trace(`step ${step}, ${kind}: ${describeDifference(this.intent, next)}`);
    this.intent = next;
    this.changes.set(kind, (this.changes.get(kind) ?? 0) + 1);
    return true;
  }

  /** Waits until members hold exactly what is wanted, and the hub says so. */
  async converge(timeoutMs: number = RECOVERY_MS): Promise<void> {
    await this.#until('converge', () => differences(this.#fleet, this.intent), timeoutMs);
    await this.witness.catchUp();
    this.ledger.converged();
    this.#trace('converged');
  }

  /** Waits until no API server is written to for a while. */
  goQuiet(forMs: number, timeoutMs: number = RECOVERY_MS): Promise<void> {
    return this.#until('go quiet', () => writesWithin(this.#fleet, forMs), timeoutMs);
  }

  async stop(): Promise<void> {
    this.injector.stop();
    await this.witness.stop();
  }

  async #until(goal: string, obstacles: () => Promise<string[]>, timeoutMs: number): Promise<void> {
    const check = async () => {
      const found = await obstacles().catch((error: unknown) => [messageOf(error)]);
      this.lastObstacle = found[0] ?? this.lastObstacle;
      if (found.length > 0) throw new Error(`the fleet does not ${goal}:\n${found.join('\n')}`);
    };
    await eventually(check, { timeoutMs, intervalMs: 500 });
  }

  #trace(line: string): void {
    appendFileSync(this.traceFile, `${new Date().toISOString()} ${line}\n`);
  }
}

function describeDifference(before: Intent, after: Intent): string {
  const parts = (['objects', 'placements', 'zones'] as const).flatMap((part) =>
    [...new Set([...before[part].keys(), ...after[part].keys()])]
      .filter((key) => before[part].get(key) !== after[part].get(key))
      .map((key) => `${key} ${JSON.stringify(after[part].get(key) ?? 'gone')}`),
  );
  return parts.join(', ');
}
