// One autoscaler fills the preferred cluster, spills into the next under load, and comes back.
import { sum } from '@skein/common';
import { Cache, DEPLOYMENTS, getAt, jsonEqual, sleep, type KubeObject } from '@skein/kube';
import { QUICK_AUTOSCALERS, SimulatedLoad, waitFor, type Fleet, type Member } from '@skein/sandbox';
import { note, print } from '../../shell/output.ts';
import { paint, shellWord } from '../../shell/terminal.ts';
import { LAG_MS, untruthIn, type Reading, type Truth } from './spill-audit.ts';
import { printCommand, type Story } from './story.ts';
import { EXAMPLE, shipped, type Workspace } from './workspace.ts';

const MEMBERS = ['east', 'west', 'north'];
const SHOP = { namespace: EXAMPLE.namespace, name: 'shop' };
const AUTOSCALERS = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
};
/** As in the example. */
const [REQUEST_MILLICORES, MAX_REPLICAS] = [500, 12];
const [GET_HPA, ROLLOUT_STATUS] = ['kubectl get hpa shop', 'kubectl rollout status deploy/shop --watch=false'];
const READ_EVERY_MS = 500;
/** Each state lasts for longer than the hub may lag, so that a reading of an earlier one is caught. */
const STAY_MS = LAG_MS + 2000;

const countAt = (object: KubeObject | undefined, path: string): number => Number(getAt(object, path) ?? 0);

/** What the members' own API servers say of the shop, and all that they have said. */
class Witness {
  readonly history: Truth[] = [];
  highestMaxima = 0;
  readonly #watched: { name: string; workloads: Cache; autoscalers: Cache }[];
  #millicores = 0;

  constructor(members: readonly Member[]) {
    this.#watched = members.map(({ name, client }) => ({
      name,
      workloads: new Cache(client, DEPLOYMENTS),
      autoscalers: new Cache(client, AUTOSCALERS),
    }));
    for (const cache of this.#caches) cache.onChange(() => this.#note());
  }

  /** By cluster, for those that have any. */
  get pods(): Record<string, number> {
    const counts = this.#watched.map(({ name, workloads }) => [name, countAt(workloads.get(SHOP), '/status/replicas')]);
    return Object.fromEntries(counts.filter(([, count]) => count));
  }

  noteLoad(millicores: number): void {
    this.#millicores = millicores;
    this.#note();
  }

  stop(): void {
    for (const cache of this.#caches) cache.stop();
  }

  get #caches(): Cache[] {
    return this.#watched.flatMap(({ workloads, autoscalers }) => [workloads, autoscalers]);
  }

  #note(): void {
    const counts = (path: string): number[] => this.#watched.map(({ workloads }) => countAt(workloads.get(SHOP), path));
    const [wanted, available] = [counts('/spec/replicas'), counts('/status/availableReplicas')];
    this.history.push({
      atMs: Date.now(),
      replicas: sum(wanted),
      percent: Math.round((100 * this.#millicores) / REQUEST_MILLICORES / Math.max(1, sum(available))),
      rolledOut: jsonEqual(wanted, available) && jsonEqual(wanted, counts('/status/replicas')),
    });
    const maxima = this.#watched.map(({ autoscalers }) => countAt(autoscalers.get(SHOP), '/spec/maxReplicas'));
    this.highestMaxima = Math.max(this.highestMaxima, sum(maxima));
  }
}

type Shown = Reading & { hpa: string; rollout: string };

async function readHub(workspace: Workspace): Promise<Shown> {
  const fromMs = Date.now();
  const [hpa, rollout] = await Promise.all([workspace.run(GET_HPA), workspace.run(ROLLOUT_STATUS)]);
  const [, percent, replicas] = /cpu: (\S+?)%?\/\d+% +\d+ +\d+ +(\d+) /.exec(hpa) ?? [];
  const rolledOut = rollout.includes('successfully rolled out');
  return { fromMs, atMs: Date.now(), replicas: Number(replicas), percent: Number(percent), rolledOut, hpa, rollout };
}

async function tell(workspace: Workspace, fleet: Fleet, load: SimulatedLoad, signal: AbortSignal): Promise<void> {
  const witness = new Witness(fleet.members);
  signal.addEventListener('abort', () => witness.stop());
  const readings: Shown[] = [];
  const setLoad = (millicores: number): void => {
    load.setCpu(SHOP.namespace, millicores);
    witness.noteLoad(millicores);
  };
  const read = async (): Promise<Shown> => {
    await sleep(READ_EVERY_MS, signal);
    const shown = await readHub(workspace);
    readings.push(shown);
    return shown;
  };
  /** Reads the hub until it and the members show this state, and then for as long as that must last. */
  const reach = async (pods: Record<string, number>, percent: number, rolledOut: boolean): Promise<void> => {
    const where = Object.entries(pods).map(([name, count]) => `${count} pods on ${name}`);
    const expected = { pods, replicas: sum(Object.values(pods)), percent, rolledOut };
    const look = async (): Promise<Shown> => {
      const shown = await read();
      const seen = { pods: witness.pods, replicas: shown.replicas, percent: shown.percent, rolledOut: shown.rolledOut };
      if (jsonEqual(seen, expected)) return shown;
      throw new Error(`expected ${JSON.stringify(expected)}, but saw ${JSON.stringify(seen)}`);
    };
    const { hpa, rollout, atMs } = await waitFor(where.join(' and '), look, { signal });
    printCommand(GET_HPA, hpa);
    printCommand(ROLLOUT_STATUS, rollout);
    print(paint('faint', `The members have ${where.join(' and ')}.`));
    while (Date.now() < atMs + STAY_MS) await look();
  };
  const say = (text: string): void => print('\n', paint('busy', text));

  const [east, west] = [fleet.member('east').node, fleet.member('west').node];
  if (!east || !west) throw new Error('the members have no simulated nodes');
  await east.resize({ cpu: '2' });
  setLoad(250);
  const file = shipped('../examples/spill.yaml');
  note(`applying ${file} to the hub`);
  await workspace.run(`kubectl apply -f ${shellWord(file)}`);
  await workspace.run('kubectl wait placement/shop --for condition=Ready --timeout 3m');
  await waitFor('the first metrics', async () => (await readHub(workspace)).percent > 0, { signal });
  print('\nThe control planes, schedulers and autoscalers are real. Pods and their load are simulated.');
  say('The shop is quiet. It prefers east, which has room for 4 pods.');
  await reach({ east: 2 }, 25, true);

  say('The load rises to 1 core, and fills east.');
  setLoad(1000);
  await reach({ east: 4 }, 50, true);

  say('The load doubles, and spills into west, whose pods are slow to start.');
  const release = west.set('Hold');
  setLoad(2000);
  await reach({ east: 4, west: 4 }, 100, false);
  say('They become ready, and take half of the load.');
  release();
  await reach({ east: 4, west: 4 }, 50, true);
  printCommand('kubectl skein why deploy/shop', await workspace.run('kubectl skein why deploy/shop'));

  say('The load falls to half a core, and the shop comes back to east.');
  setLoad(500);
  await reach({ east: 2 }, 50, true);

  for (const reading of readings) {
    const untruth = untruthIn(reading, witness.history);
    if (untruth) throw new Error(`at ${new Date(reading.atMs).toISOString()}, ${untruth}`);
  }
  const { highestMaxima } = witness;
  if (highestMaxima > MAX_REPLICAS) throw new Error(`the members' maxima came to ${highestMaxima}`);
  print(`\nAll ${readings.length} readings of both commands agreed with the members, to within ${LAG_MS / 1000} s.`);
  print(`The members' maxima came to ${highestMaxima} at most, and the autoscaler allows ${MAX_REPLICAS}.`);
  print('\n', paint('good', 'The shop filled east, spilled into west, and came back.'));
}

/** Gives each member a metrics API, and an autoscaler that looks at it often. */
export async function prepare(signal: AbortSignal): Promise<Story> {
  return {
    fleet: { members: MEMBERS.map((name) => ({ name, controllerManagerArgs: QUICK_AUTOSCALERS })) },
    async tell(workspace, fleet) {
      const load = await SimulatedLoad.start(fleet.members);
      await tell(workspace, fleet, load, signal).finally(() => load.stop());
    },
  };
}
