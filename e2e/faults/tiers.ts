// The fault run through a region. docs/faults.md says what it does and checks.
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CLUSTER_PLACEMENTS, PLACEMENTS, type Placement } from '@skein/common';
import { CONFIG_MAPS, findCondition, getAt, messageOf, NAMESPACES, sleep, type KubeObject } from '@skein/kube';
import { parentFlags, startFleet, TcpProxy, type Fleet, type Member } from '@skein/sandbox';
import { parse } from 'yaml';
import { configMap, placement } from '../support/fixtures.ts';
import { PROGRAMS, ROOT } from '../support/paths.ts';
import { Verdicts, type Check } from './checks.ts';
import { writesWithin } from './convergence.ts';
import { Dice } from './dice.ts';
import { Injector } from './injector.ts';
import { HUB_ARGS } from './run.ts';

const CHECKS: Check[] = [
  'ready-true',
  'wanted-copy-stays',
  'change-arrives',
  'withdrawal-ends',
  'goes-quiet',
  'no-crash',
];
const APPS_AT_ONCE = 6;
/** The faults strike each tier this many times in turn. */
const TURN = 8;
const QUIET_MS = 5000;

export interface TierRunOptions {
  faults: number;
  seed: number;
  /** The region's leaves. */
  members: number;
  patienceMs: number;
  /** More flags for the first and the second replica of each hub. */
  replicaArgs: string[][];
}

/** Takes apps through their life at the top, and looks at the clusters whenever the top says that a step is done. */
class Apps {
  /** When the faults ended. */
  calmAtMs = Infinity;
  readonly #top: Fleet;
  readonly #clusters: Member[];
  readonly #verdicts: Verdicts;
  readonly #patienceMs: number;

  constructor(top: Fleet, clusters: Member[], verdicts: Verdicts, patienceMs: number) {
    this.#top = top;
    this.#clusters = clusters;
    this.#verdicts = verdicts;
    this.#patienceMs = patienceMs;
  }

  async play(namespace: string, dice: Dice): Promise<void> {
    const { client } = this.#top.hub;
    const write = (type: typeof CONFIG_MAPS, object: KubeObject) =>
      this.#until('change-arrives', `a write in ${namespace}`, () => client.apply(type, object, { force: true }));
    const drop = (type: typeof CONFIG_MAPS, name: string) =>
      this.#until('change-arrives', `a deletion in ${namespace}`, () =>
        client.delete(type, { namespace, name }).then(() => true),
      );
    const readPlacement = () => client.get<Placement>(PLACEMENTS, { namespace, name: 'app' });
    let revision = 0;
    const untilReady = async (): Promise<void> => {
      revision = await this.#until(
        'change-arrives',
        `${namespace} to be Ready after revision ${revision}`,
        async () => {
          const { conditions, revision: now = 0 } = (await readPlacement())?.status ?? {};
          const ready = findCondition(conditions, 'Ready');
          if (now > revision && ready?.status === 'True') return now;
          throw new Error(`revision ${now}: ${ready?.message}`);
        },
      );
      this.#verdicts.count('change-arrives');
    };

    await write(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await write(CONFIG_MAPS, configMap(namespace, 'stable'));
    await write(PLACEMENTS, placement(namespace));
    await untilReady();
    const uids = await this.#read(namespace, 'stable', '/metadata/uid');
    // Content returns to what it was, so that a report from before could pass for a new one.
    for (let steps = 2 + dice.below(6), colour: string | undefined; steps > 0; steps--) {
      colour = dice.pick(['red', 'blue', undefined].filter((each) => each !== colour));
      await (colour ? write(CONFIG_MAPS, configMap(namespace, 'changing', { colour })) : drop(CONFIG_MAPS, 'changing'));
      await untilReady();
      const wanted = this.#clusters.map(() => colour);
      this.#expect('ready-true', namespace, await this.#read(namespace, 'changing', '/data/colour'), wanted);
      this.#expect('wanted-copy-stays', namespace, await this.#read(namespace, 'stable', '/metadata/uid'), uids);
    }
    await drop(PLACEMENTS, 'app');
    await this.#until('withdrawal-ends', `the Placement of ${namespace} to go`, async () => {
      const live = await readPlacement();
      if (live) throw new Error(findCondition(live.status?.conditions, 'Ready')?.message);
    });
    const nothing = this.#clusters.map(() => undefined);
    for (const name of ['stable', 'changing'])
      this.#expect('withdrawal-ends', namespace, await this.#read(namespace, name, '/metadata/uid'), nothing);
  }

  /** One field of a ConfigMap, on each cluster. */
  #read(namespace: string, name: string, pointer: string): Promise<unknown[]> {
    return Promise.all(
      this.#clusters.map(({ client }) =>
        this.#until('change-arrives', 'a read', async () =>
          getAt(await client.get(CONFIG_MAPS, { namespace, name }), pointer),
        ),
      ),
    );
  }

  #expect(check: Check, namespace: string, found: unknown[], wanted: unknown[]): void {
    this.#verdicts.count(check);
    for (const [i, { name }] of this.#clusters.entries())
      if (found[i] !== wanted[i])
        this.#verdicts.fail(
          check,
          `${namespace} on ${name} has ${JSON.stringify(found[i])}, and not ${JSON.stringify(wanted[i])}`,
        );
  }

  /** Tries until the step does not throw. Time in which faults strike does not count against the patience. */
  async #until<T>(check: Check, what: string, step: () => Promise<T>): Promise<T> {
    for (const startedAt = Date.now(); ; await sleep(25)) {
      try {
        return await step();
      } catch (error) {
        if (Date.now() - Math.max(startedAt, this.calmAtMs) < this.#patienceMs) continue;
        this.#verdicts.fail(check, `gave up waiting for ${what}: ${messageOf(error)}`);
        throw error;
      }
    }
  }
}

/** Prints what each check found. Resolves with whether all held. */
export async function runTiers({ faults, seed, members, patienceMs, replicaArgs }: TierRunOptions): Promise<boolean> {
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
  const top = await start('top', ['direct']);
  const uplink = await TcpProxy.start(top.hubProcess.grpcAddress);
  const leaves = Array.from({ length: members }, (_, i) => `leaf-${i + 1}`);
  const region = await start('region', leaves, await parentFlags(top, 'region', uplink.address));
  await region.hub.client.create(CLUSTER_PLACEMENTS, parse(readFileSync(join(ROOT, 'examples/region.yaml'), 'utf8')));
  // To the faults at the top, the region is one more link. Its hubs are struck with the lower tier.
  top.members.push({ ...top.member('direct'), name: 'region', link: uplink });
  await top.waitUntilReady('region');

  const evidence = mkdtempSync(join(tmpdir(), 'skein-faults-'));
  const trace = (line: string) => appendFileSync(join(evidence, 'trace.log'), `${new Date().toISOString()} ${line}\n`);
  const verdicts = new Verdicts();
  const injectors = [top, region].map((fleet) => new Injector(fleet, verdicts, new Dice(seed, fleet.hub.name), trace));
  const total = (): number => injectors.reduce((sum, injector) => sum + injector.total, 0);
  const apps = new Apps(top, [top.member('direct'), ...region.members], verdicts, patienceMs);
  const startedAt = Date.now();
  let played = 0;
  const players = Array.from({ length: APPS_AT_ONCE }, async () => {
    while (apps.calmAtMs === Infinity) await apps.play(`app-${++played}`, new Dice(seed, `app ${played}`));
  });
  const ended = Promise.allSettled(players);
  while (total() < faults)
    for (const injector of injectors) await injector.strikeUntil(injector.total + Math.min(TURN, faults - total()));
  apps.calmAtMs = Date.now();
  for (const outcome of await ended)
    if (outcome.status === 'rejected' && verdicts.violations.length === 0)
      verdicts.fail('change-arrives', messageOf(outcome.reason));

  const writes = async () => (await Promise.all([top, region].map((fleet) => writesWithin(fleet, QUIET_MS)))).flat();
  let written = await writes();
  for (const until = Date.now() + patienceMs; written.length > 0 && Date.now() < until;) written = await writes();
  verdicts.count('goes-quiet');
  if (written.length > 0) verdicts.fail('goes-quiet', `still written: ${written.join(', ')}`);
  for (const injector of injectors) injector.stop();

  const column = (value: number | string): string => String(value).padStart(7);
  const { violations } = verdicts;
  console.log(`${column('cases')}${column('failed')}`);
  for (const check of CHECKS)
    console.log(`${column(verdicts.cases.get(check) ?? 0)}${column(verdicts.failures(check).length)}  ${check}`);
  const seconds = ((Date.now() - startedAt) / 1000).toFixed(1);
  console.log(`\nseed ${seed}: ${total()} faults in ${seconds} s, ${violations.length} violations`);
  for (const { at, check, what } of violations) console.error(`${at.toISOString()} ${check}: ${what}`);
  if (violations.length > 0) {
    for (const { name, logFile } of [top, region].flatMap(({ hubs, members: own }) => [
      ...hubs,
      ...own.map(({ agent }) => agent),
    ]))
      copyFileSync(logFile, join(evidence, `${name.split('/')[0]}-${basename(logFile)}`));
    console.error(`logs and the trace are in ${evidence}`);
  }
  await Promise.all([top.stop(), region.stop(), uplink.stop()]);
  return violations.length === 0;
}
