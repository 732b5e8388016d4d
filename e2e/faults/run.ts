import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, NAMESPACES as NAMESPACE_TYPE, sleep } from '@skein/kube';
import { eventually, startFleet, type Fleet } from '@skein/sandbox';
import { startCommand } from '../support/commands.ts';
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
import { Verdicts, type Check } from './checks.ts';
import { differences, writesWithin } from './convergence.ts';
import { Departures } from './departures.ts';
import { Dice } from './dice.ts';
import { Episode, type Scenario, type Surroundings } from './episode.ts';
import { Injector } from './injector.ts';
import { copiesOf, placementType, type Intent } from './intent.ts';
import { Ledger } from './ledger.ts';
import { SCENARIOS } from './scenarios/index.ts';
import { furnish } from './scenarios/objects.ts';
import { restoreScenario } from './scenarios/restore.ts';
import { Witness } from './witness.ts';

const RECOVERY_MS = 120_000;
/** A scenario rests up to this long between episodes, so that outages leave the fleet some time to work. */
const LONGEST_REST_MS = 40_000;
/** The part of a round's faults that strikes during its restore. */
export const RESTORE_SHARE = 0.1;
export const HUB_ARGS =
  '--lease-duration 3s --lease-renew-deadline 2500ms --lease-renew-period 500ms --status-grace 3s --shard-grace 20s';

/** Two hubs and some members, without controllers. One member has no watch cache, so compaction reaches its watches. */
export async function startFaultFleet(
  memberCount: number,
  programs: typeof PROGRAMS = PROGRAMS,
  [firstArgs = [], secondArgs = []]: string[][] = [],
): Promise<Fleet> {
  const members = Array.from({ length: memberCount }, (_, i) => ({
    name: `member-${i + 1}`,
    labels: { zone: ZONES[i % ZONES.length] ?? '' },
    apiServerArgs: i === 0 ? ['--watch-cache=false'] : [],
  }));
  const hubArgs = [...HUB_ARGS.split(' '), ...firstArgs];
  const fleet = await startFleet({
    programs,
    proxied: true,
    fsync: true,
    members,
    hubArgs,
    hubPlane: { controllers: 'none' },
  });
  await fleet.addHub({ args: secondArgs });
  return fleet;
}

export interface RunOptions {
  seed: number;
  scenarios?: Scenario[];
  /** The path of the built `kubectl-skein.js`. */
  plugin?: string;
  /** How long Skein may take over anything once the faults have stopped. */
  patienceMs?: number;
}

/** Changes, scenarios and faults against one fleet. */
export class FaultRun {
  readonly verdicts = new Verdicts();
  readonly ledger = new Ledger(this.verdicts);
  readonly injector: Injector;
  readonly witness: Witness;
  /** By kind. */
  readonly changes = new Map<string, number>();
  /** How many episodes each scenario has begun. */
  readonly episodes = new Map<string, number>();
  /** Every change and fault, with its time. */
  readonly traceFile: string;
  intent: Intent;
  /** What the fleet was last waited for. */
  lastObstacle = 'nothing';
  readonly #fleet: Fleet;
  readonly #dice: Dice;
  readonly #options: Required<RunOptions>;
  readonly #around: Surroundings;
  /** By scenario: its last episode, which stands until the next begins. */
  readonly #standing = new Map<string, Episode>();
  readonly #departures = new Departures();
  #step = 0;
  #rounds = 0;

  constructor(fleet: Fleet, options: RunOptions) {
    this.#options = { scenarios: SCENARIOS, plugin: PROGRAMS.plugin, patienceMs: RECOVERY_MS, ...options };
    const { seed, patienceMs } = this.#options;
    const trace = (line: string) => this.#trace(line);
    this.#fleet = fleet;
    this.#dice = new Dice(seed, 'changes');
    this.traceFile = join(fleet.hub.directory, 'trace.log');
    this.witness = new Witness(fleet, this.ledger, new Dice(seed, 'rollouts'));
    this.injector = new Injector(fleet, this.verdicts, new Dice(seed, 'faults'), trace);
    const { witness, injector, verdicts } = this;
    this.#around = { fleet, witness, injector, verdicts, patienceMs, trace };
    const zones = new Map(fleet.members.map(({ name }, i) => [name, ZONES[i % ZONES.length] ?? '']));
    this.intent = { objects: new Map(), placements: new Map(), zones };
  }

  /** Makes every object and placement once. */
  async populate(): Promise<void> {
    await furnish(this.#fleet);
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
   * Meanwhile each scenario plays at least once. Episodes that are under way when the faults stop are played to the end.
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
    const keepPlaying = async (scenario: Scenario) => {
      do {
        const { dice } = await this.play(scenario);
        await sleep(dice.below(LONGEST_REST_MS), over.signal);
      } while (!over.signal.aborted);
    };
    await Promise.all([striking, keepChanging(), ...this.#options.scenarios.map(keepPlaying)]);
  }

  /** Loses the hub and restores it, while the faults go on to this many in all. Call it when the fleet has converged. */
  async restore(totalFaults: number): Promise<void> {
    let striking: Promise<void> | undefined;
    const plugin = async (args: string[]) => {
      const commandLine = [this.#options.plugin, ...args, '--kubeconfig', this.#fleet.hub.kubeconfig];
      const { code, stderr } = await startCommand(process.execPath, commandLine).result;
      this.#trace(`kubectl skein ${args[0]} ended with ${code}${code === 0 ? '' : `: ${stderr}`}`);
      if (code !== 0) throw new Error(stderr);
    };
    const startFaults = () => void (striking = this.injector.strikeUntil(totalFaults));
    await this.play(restoreScenario({ plugin, startFaults }));
    await striking;
  }

  /** Clears the scenario's last episode, and plays a new one. */
  async play(scenario: Scenario): Promise<Episode> {
    const { name } = scenario;
    await this.#standing.get(name)?.clear();
    this.episodes.set(name, (this.episodes.get(name) ?? 0) + 1);
    const namespace = `${name}-${this.episodes.get(name)}`;
    const episode = new Episode(this.#around, namespace, new Dice(this.#options.seed, namespace));
    this.#standing.set(name, episode);
    await episode.play(scenario);
    return episode;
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
    this.#departures.record(this.intent, next);
    this.intent = next;
    this.#count(kind);
    return true;
  }

  /** Waits until members hold exactly what is wanted, and the hub says so. */
  async converge(timeoutMs: number = this.#options.patienceMs): Promise<boolean> {
    const obstacles = async () => {
      for (const key of await this.#departures.approve(this.#fleet.hub.client, this.intent)) {
        this.#trace(`approved ${key}`);
        this.#count('approve a departure');
      }
      return differences(this.#fleet, this.intent);
    };
    if (!(await this.#until('converges', obstacles, timeoutMs))) return false;
    this.#departures.converged();
    await this.witness.catchUp();
    this.ledger.converged();
    this.#trace('converged');
    return true;
  }

  /** Waits until no API server is written to for a while. */
  goQuiet(forMs: number, timeoutMs: number = this.#options.patienceMs): Promise<boolean> {
    return this.#until('goes-quiet', () => writesWithin(this.#fleet, forMs), timeoutMs);
  }

  async stop(): Promise<void> {
    this.injector.stop();
    await this.witness.stop();
  }

  async #until(check: Check, obstacles: () => Promise<string[]>, timeoutMs: number): Promise<boolean> {
    const look = async () => {
      const found = await obstacles().catch((error: unknown) => [messageOf(error)]);
      this.lastObstacle = found[0] ?? this.lastObstacle;
      if (found.length > 0) throw new Error(found.join('\n'));
    };
    this.verdicts.count(check);
    try {
      await eventually(look, { timeoutMs, intervalMs: 500 });
      return true;
    } catch (error) {
      this.verdicts.fail(check, messageOf(error));
      return false;
    }
  }

  #count(kind: string): void {
    this.changes.set(kind, (this.changes.get(kind) ?? 0) + 1);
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
