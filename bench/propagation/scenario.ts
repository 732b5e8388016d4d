import { DEPLOYMENTS, NAMESPACES, type KubeClient } from '@skein/kube';
import { countWrites, totalWrites, type ControlPlane, type Fleet } from '@skein/sandbox';
import pLimit from 'p-limit';
import * as objects from '../measure/objects.ts';
import { breakdown, cpuBreakdown, mebibytes, note, seconds, spread } from '../measure/output.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { median, range, sampleMs, timeMs } from '../measure/timing.ts';
import { countCpu, mappedMiB, ownMiB, peakMiB } from '../measure/usage.ts';
import { AT_ONCE, NAMESPACE, writeStatus, type Carrier } from './carriers.ts';

const { IMAGE, REPLICAS } = objects;
/** Each kind of single change has objects of its own. */
export const SINGLE_KINDS = 3;
/** Linux keeps no peak of `RssAnon`, so it is read this often. */
const MEMORY_SAMPLE_MS = 100;

export interface Sizes {
  objects: number;
  samples: number;
}

/** Single changes are medians. */
export interface Figures {
  placeMs: number;
  placeWrites: number;
  aggregateMs: number;
  aggregateWrites: number;
  changeMs: number;
  statusMs: number;
  driftMs: number;
  /** The largest agent's `RssAnon` right after the last sample, and the most that any had during the scenario. */
  agentOwnMiB: number;
  agentOwnPeakMiB: number;
  agentMiB: number;
  agentMappedMiB: number;
  hubMiB: number;
  /** The slowest sample. It has no floor. */
  lateTypeMs?: number;
}

interface Watched {
  client: KubeClient;
  /** Resolves once each of these Deployments has been seen to meet the condition. */
  shows(names: readonly string[], condition: (seen: objects.DeploymentView) => boolean): Promise<void>;
  stop(): void;
}

async function watchDeployments({ client }: ControlPlane): Promise<Watched> {
  const sightings = await Sightings.of(client, DEPLOYMENTS, objects.viewDeployment);
  const keys = (names: readonly string[]): string[] => names.map((name) => `${NAMESPACE}/${name}`);
  return { client, shows: (names, condition) => sightings.all(keys(names), condition), stop: () => sightings.stop() };
}

function setImage(client: KubeClient, name: string, image: string): Promise<unknown> {
  const patch = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: image }];
  return client.patch(DEPLOYMENTS, { namespace: NAMESPACE, name }, 'json', patch);
}

function countFleetCpu({ hub, hubProcess, members }: Fleet): () => Record<string, number> {
  return countCpu({
    'skein-hub': [hubProcess],
    agents: members.map(({ agent }) => agent),
    "hub's control plane": [hub.apiServer, hub.etcd, hub.controllerManager],
    "members' control planes": members.flatMap(({ apiServer, etcd }) => [apiServer, etcd]),
    client: [process],
  });
}

/** The time ends with the action. Writes and CPU are counted until the fleet is quiet again. */
async function burst(fleet: Fleet, title: string, action: () => Promise<unknown>): Promise<[number, number]> {
  const [writes, cpu] = [await countWrites(fleet.hub.client), countFleetCpu(fleet)];
  const tookMs = await timeMs(action);
  await untilQuiet([fleet.hub]);
  const written = await writes();
  note(`${title}: ${seconds(tookMs)}; CPU: ${cpuBreakdown(cpu())}`);
  note(`  hub writes: ${breakdown(written)}`);
  note(`  skein-hub's peak so far: ${mebibytes(peakMiB(fleet.hubProcess))}`);
  return [tookMs, totalWrites(written)];
}

async function singles(
  fleet: Fleet,
  title: string,
  names: string[],
  action: (name: string) => Promise<unknown>,
): Promise<number> {
  const cpu = countFleetCpu(fleet);
  const samples = await sampleMs(names, action);
  note(`${title}: ${spread(samples)}; CPU: ${cpuBreakdown(cpu())}`);
  return median(samples);
}

/** Makes the same changes and watches for the same results, whichever carrier takes them across. */
export async function runScenario(fleet: Fleet, carrier: Carrier, sizes: Sizes): Promise<Figures> {
  const limit = pLimit(AT_ONCE);
  const names = range(sizes.objects).map((index) => `app-${index}`);
  const sampled = (kind: number): string[] => names.slice(kind * sizes.samples, (kind + 1) * sizes.samples);
  await fleet.hub.client.create(NAMESPACES, objects.namespace(NAMESPACE));
  await limit.map(names, (name) => fleet.hub.client.create(DEPLOYMENTS, objects.deployment(NAMESPACE, name)));
  const hub = await watchDeployments(fleet.hub);
  const members = await Promise.all(fleet.members.map(watchDeployments));
  const memberFor = (name: string): Watched => members[names.indexOf(name) % members.length] as Watched;
  const allReady = REPLICAS * members.length;
  const largestOwnMiB = (): number => Math.max(...fleet.members.map(({ agent }) => ownMiB(agent)));
  let ownPeakMiB = 0;
  const readMemory = (): number => (ownPeakMiB = Math.max(ownPeakMiB, largestOwnMiB()));
  const sampler = setInterval(readMemory, MEMORY_SAMPLE_MS);

  try {
    await untilQuiet([fleet.hub]);
    const [placeMs, placeWrites] = await burst(fleet, 'place', () =>
      Promise.all([carrier.place(names), ...members.map((member) => member.shows(names, () => true))]),
    );

    const [aggregateMs, aggregateWrites] = await burst(fleet, 'aggregate', async () => {
      // Member by member, so that one object's changes are far apart and a short delay cannot fold them into one.
      const copies = members.flatMap(({ client }) => names.map((name) => ({ client, name })));
      await limit.map(copies, ({ client, name }) => writeStatus(client, name, objects.deploymentStatus(1, REPLICAS)));
      await Promise.all([carrier.statusChanged(names, allReady), hub.shows(names, ({ ready }) => ready === allReady)]);
    });

    const changeMs = await singles(fleet, 'one change', sampled(0), (name) => {
      const image = 'example.com/app:2';
      return timedBy(
        Promise.all(members.map((member) => member.shows([name], (seen) => seen.image === image))),
        setImage(hub.client, name, image).then(() => carrier.imageChanged(name, image)),
      );
    });

    const statusMs = await singles(fleet, 'one status change', sampled(1), (name) =>
      timedBy(
        hub.shows([name], ({ ready }) => ready === allReady - 1),
        writeStatus(memberFor(name).client, name, objects.deploymentStatus(1, REPLICAS, REPLICAS - 1)).then(() =>
          carrier.statusChanged([name], allReady - 1),
        ),
      ),
    );

    const driftMs = await singles(fleet, 'one drift', sampled(2), (name) => {
      const member = memberFor(name);
      return timedBy(
        // The edit makes generation 2, and its repair 3.
        member.shows([name], ({ generation, image }) => generation === 3 && image === IMAGE),
        setImage(member.client, name, 'example.com/app:edited').then(() => carrier.drifted(member.client, name)),
      );
    });

    return {
      placeMs,
      placeWrites: placeWrites - carrier.userWrites,
      aggregateMs,
      aggregateWrites,
      changeMs,
      statusMs,
      driftMs,
      agentOwnMiB: largestOwnMiB(),
      agentOwnPeakMiB: readMemory(),
      agentMiB: Math.max(...fleet.members.map(({ agent }) => peakMiB(agent))),
      agentMappedMiB: Math.max(...fleet.members.map(({ agent }) => mappedMiB(agent))),
      hubMiB: peakMiB(fleet.hubProcess),
    };
  } finally {
    clearInterval(sampler);
    for (const watched of [hub, ...members]) watched.stop();
  }
}

/** Ends at the sighting, even if the answer to a write comes later. A failed write still fails it. */
function timedBy(sighting: Promise<unknown>, writes: Promise<unknown>): Promise<unknown> {
  return Promise.race([sighting, writes.then(() => sighting)]);
}
