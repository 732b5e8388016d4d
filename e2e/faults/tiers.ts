// The fault run through a region. docs/faults.md says what it does and checks.
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CLUSTER_PLACEMENTS } from '@skein/common';
import { messageOf } from '@skein/kube';
import { parentFlags, startFleet, TcpProxy, type Fleet } from '@skein/sandbox';
import { parse } from 'yaml';
import { kubectl, skein } from '../support/commands.ts';
import { PROGRAMS, ROOT } from '../support/paths.ts';
import { Verdicts, type Check } from './checks.ts';
import { writesWithin } from './convergence.ts';
import { Dice } from './dice.ts';
import { Episode, persist, type Scenario, type Surroundings } from './episode.ts';
import { Injector } from './injector.ts';
import { Ledger } from './ledger.ts';
import { HUB_ARGS, RESTORE_SHARE } from './run.ts';
import { CONFIG_SCENARIOS } from './scenarios/config.ts';
import { HOOK_SCENARIOS } from './scenarios/hooks.ts';
import { restoreScenario } from './scenarios/restore.ts';
import { DIRECT, DIVIDE_LABEL, REGION, regionRestoreScenario, TIER_SCENARIOS, withdraw } from './scenarios/tiers.ts';
import { Witness } from './witness.ts';

const CHECKS: Check[] = [
  'ready-true',
  'rollout-status-true',
  'wanted-copy-stays',
  'stage-waits',
  'replicas-add-up',
  'hooks-in-order',
  'hook-runs-once',
  'hook-status-true',
  'release-is-one-revision',
  'config-restarts-once',
  'change-arrives',
  'withdrawal-ends',
  'restore-changes-nothing',
  'restore-recovers',
  'goes-quiet',
  'no-crash',
];
/** The faults strike each tier this many times in turn. */
const TURN = 8;
const QUIET_MS = 5000;

export interface TierRunOptions {
  faults: number;
  seed: number;
  /** The region's leaves. */
  members: number;
  round: number;
  patienceMs: number;
  /** More flags for the first and the second replica of each hub. */
  replicaArgs: string[][];
}

/** As docs/tasks/tiers.md has it: one of the region's ClusterPlacements copies, and the other divides. */
async function placeInRegion({ hub }: Fleet): Promise<void> {
  for (const mode of ['Duplicate', 'Divide']) {
    const object = parse(readFileSync(join(ROOT, 'examples/region.yaml'), 'utf8'));
    const operator = mode === 'Divide' ? 'Exists' : 'DoesNotExist';
    for (const { labelSelector } of object.spec.resources)
      labelSelector.matchExpressions.push({ key: DIVIDE_LABEL, operator });
    const spec = { ...object.spec, replicas: { mode } };
    await hub.client.create(CLUSTER_PLACEMENTS, { ...object, metadata: { name: mode.toLowerCase() }, spec });
  }
}

async function startTiers({ members, replicaArgs }: TierRunOptions): Promise<[Fleet, Fleet, TcpProxy]> {
  const [firstArgs = [], secondArgs = []] = replicaArgs;
  const start = async (name: string, clusters: string[], more: string[] = []): Promise<Fleet> => {
    const hubArgs = [...HUB_ARGS.split(' '), ...more, ...firstArgs];
    const hubPlane = { name, controllers: 'none' } as const;
    const fleet = await startFleet({
      programs: PROGRAMS,
      proxied: true,
      fsync: true,
      members: clusters,
      hubArgs,
      hubPlane,
    });
    await fleet.addHub({ args: secondArgs });
    return fleet;
  };
  const top = await start('top', [DIRECT]);
  const uplink = await TcpProxy.start(top.hubProcess.grpcAddress);
  const leaves = Array.from({ length: members }, (_, i) => `leaf-${i + 1}`);
  const region = await start(REGION, leaves, await parentFlags(top, REGION, uplink.address));
  await placeInRegion(region);
  // To the faults at the top, the region is one more link. Its hubs are struck with the lower tier.
  top.members.push({ ...top.member(DIRECT), name: REGION, link: uplink });
  await top.waitUntilReady(REGION);
  return [top, region, uplink];
}

/** Scenarios at the top, and faults in both tiers. */
class TierRun {
  readonly verdicts = new Verdicts();
  readonly #top: Fleet;
  readonly #region: Fleet;
  readonly #options: TierRunOptions;
  readonly #injectors: [top: Injector, region: Injector];
  readonly #around: Surroundings;
  /** By scenario: how many episodes it has begun, and the last, which stands until the next begins. */
  readonly #episodes = new Map<string, { count: number; last?: Episode }>();

  constructor(top: Fleet, region: Fleet, options: TierRunOptions, trace: (line: string) => void) {
    const { seed, patienceMs } = options;
    const { verdicts } = this;
    const injectorOf = (fleet: Fleet) => new Injector(fleet, verdicts, new Dice(seed, fleet.hub.name), trace);
    const fleet = { hub: top.hub, members: [top.member(DIRECT), ...region.members] };
    const witness = new Witness(fleet, new Ledger(verdicts), new Dice(seed, 'rollouts'));
    this.#top = top;
    this.#region = region;
    this.#options = options;
    this.#injectors = [injectorOf(top), injectorOf(region)];
    const [injector, below] = this.#injectors;
    this.#around = { fleet, witness, injector, below, verdicts, patienceMs, trace };
  }

  get total(): number {
    return this.#injectors.reduce((sum, { total }) => sum + total, 0);
  }

  get played(): string {
    return [...this.#episodes].map(([name, { count }]) => `${name} ${count}`).join(', ');
  }

  /** Plays each scenario over and over until there have been this many faults, and then to the episode's end. */
  async disturb(total: number): Promise<void> {
    const around = this.#around;
    // Without the direct member, the hook that runs once must fall to a leaf.
    const fleet = { ...around.fleet, members: this.#region.members };
    const inRegion: Surroundings = { ...around, fleet, clusters: { names: [REGION] } };
    let isOver = false;
    const striking = this.#strikeUntil(total).finally(() => (isOver = true));
    const keepPlaying = async (scenario: Scenario, where: Surroundings) => {
      for (let again = true; again; again = !isOver) await this.#play(scenario, where);
    };
    await Promise.all([
      striking,
      ...[...TIER_SCENARIOS, ...CONFIG_SCENARIOS].map((each) => keepPlaying(each, around)),
      ...HOOK_SCENARIOS.map((each) => keepPlaying(each, each.name === 'hooks' ? inRegion : around)),
    ]);
  }

  /** Loses one hub and restores it, while the faults go on to this many in all. */
  async restore(which: 'top' | 'region', total: number): Promise<void> {
    const [top, region] = [this.#top, this.#region];
    let striking: Promise<unknown> | undefined;
    const startFaults = () => void (striking = this.#strikeUntil(total));
    const plugin = (args: string[]) => skein((which === 'top' ? top : region).hub, args);
    if (which === 'top') await this.#play(restoreScenario({ plugin, startFaults }));
    else {
      // A restored region has forgotten which Jobs its hooks have left, and so would not remove them.
      await Promise.all(HOOK_SCENARIOS.map(({ name }) => this.#clear(name)));
      const renewToken = () => persist(() => parentFlags(top, REGION));
      await this.#play(
        regionRestoreScenario({ region, injector: this.#injectors[1], plugin, renewToken, startFaults }),
      );
    }
    await (striking ?? this.#strikeUntil(total));
  }

  async goQuiet(): Promise<void> {
    const writes = async () =>
      (await Promise.all([this.#top, this.#region].map((fleet) => writesWithin(fleet, QUIET_MS)))).flat();
    let written = await writes();
    for (const until = Date.now() + this.#options.patienceMs; written.length > 0 && Date.now() < until;)
      written = await writes();
    this.verdicts.count('goes-quiet');
    if (written.length > 0) this.verdicts.fail('goes-quiet', `still written: ${written.join(', ')}`);
  }

  async clearAll(): Promise<void> {
    await Promise.all(this.#episodes.keys().map((name) => this.#clear(name)));
  }

  async stop(): Promise<void> {
    for (const injector of this.#injectors) injector.stop();
    await this.#around.witness.stop();
  }

  /** With faults in both tiers at once, no step gets through until they stop, and so none is tested under them. */
  async #strikeUntil(total: number): Promise<void> {
    while (this.total < total)
      for (const injector of this.#injectors)
        await injector.strikeUntil(injector.total + Math.min(TURN, total - this.total));
  }

  async #clear(name: string): Promise<void> {
    const { count = 0, last } = this.#episodes.get(name) ?? {};
    this.#episodes.set(name, { count });
    if (last) await withdraw(last).then(() => last.clear());
  }

  async #play(scenario: Scenario, around: Surroundings = this.#around): Promise<void> {
    const { name } = scenario;
    await this.#clear(name);
    const count = (this.#episodes.get(name)?.count ?? 0) + 1;
    const last = new Episode(around, `${name}-${count}`, new Dice(this.#options.seed, `${name}-${count}`));
    this.#episodes.set(name, { count, last });
    await last.play(scenario);
  }
}

/** The fleets' directories go with them. */
async function saveEvidence(directory: string, fleets: Fleet[]): Promise<void> {
  for (const { hub, hubs, members } of fleets) {
    for (const { name, logFile } of [...hubs, ...members.map(({ agent }) => agent)])
      copyFileSync(logFile, join(directory, `${name.split('/')[0]}-${basename(logFile)}`));
    const { stdout } = await kubectl.try(hub, 'get skein,deployments,jobs -A -o yaml', { timeoutMs: 15_000 });
    writeFileSync(join(directory, `${hub.name}.yaml`), stdout);
  }
}

/** Prints what each check found. Resolves with whether all held. */
export async function runTiers(options: TierRunOptions): Promise<boolean> {
  const { faults, round, seed } = options;
  const [top, region, uplink] = await startTiers(options);
  const evidence = mkdtempSync(join(tmpdir(), 'skein-faults-'));
  const trace = (line: string) => appendFileSync(join(evidence, 'trace.log'), `${new Date().toISOString()} ${line}\n`);
  const run = new TierRun(top, region, options, trace);
  const { violations } = run.verdicts;
  const startedAt = Date.now();
  const seconds = (): string => `${((Date.now() - startedAt) / 1000).toFixed(1)} s`;
  const note = (what: string) =>
    console.log(`${seconds()}: ${run.total} faults, ${what}, ${violations.length} violations`);
  const runAll = async (): Promise<void> => {
    for (let rounds = seed; run.total < faults; rounds++) {
      const [end, which] = [Math.min(run.total + round, faults), rounds % 2 === 1 ? 'top' : 'region'] as const;
      await run.disturb(end - Math.floor((end - run.total) * RESTORE_SHARE));
      note('scenarios played');
      await run.restore(which, end);
      note(`${which} restored`);
    }
    await run.goQuiet();
    await run.clearAll();
  };
  const interrupted = new Promise((_, reject) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('the run was interrupted')));
  });
  const broke = await Promise.race([runAll(), interrupted]).then(() => undefined, messageOf);
  await run.stop();

  const column = (value: number | string): string => String(value).padStart(7);
  console.log(`\nEpisodes: ${run.played}\n\n${column('cases')}${column('failed')}`);
  for (const check of CHECKS)
    console.log(
      `${column(run.verdicts.cases.get(check) ?? 0)}${column(run.verdicts.failures(check).length)}  ${check}`,
    );
  console.log(`\nseed ${seed}: ${run.total} faults in ${seconds()}, ${violations.length} violations`);
  for (const { at, check, what } of violations) console.error(`${at.toISOString()} ${check}: ${what}`);
  if (broke) console.error(`the run ended early: ${broke}`);
  const held = violations.length === 0 && broke === undefined;
  if (held) rmSync(evidence, { recursive: true });
  else await saveEvidence(evidence, [top, region]).then(() => console.error(`logs and the trace are in ${evidence}`));
  await Promise.all([top.stop(), region.stop(), uplink.stop()]);
  return held;
}
