import { MEMBER_CLUSTERS, PLACEMENTS, type PlacementSpec } from '@skein/common';
import { DEPLOYMENTS, getAt, NAMESPACES, type KubeObject } from '@skein/kube';
import { countWrites, type Fleet, type HubProcess, type Writes } from '@skein/sandbox';
import * as objects from '../measure/objects.ts';
import { breakdown, cpuBreakdown, mebibytes, note, seconds } from '../measure/output.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { range, timeMs } from '../measure/timing.ts';
import { countCpu, peakMiB } from '../measure/usage.ts';
import type { SimulatedAgent } from '../simulated/agent.ts';
import { joinSimulated } from '../simulated/join.ts';

export interface Sizes {
  agents: number;
  /** Of each Placement. */
  clusters: number;
  objects: number;
}

interface PlacementView {
  ready: boolean;
  revision: number;
}

function viewPlacement(placement: KubeObject): PlacementView {
  return { ready: objects.isReady(placement), revision: Number(getAt(placement, '/status/revision') ?? 0) };
}

/** A hub with its simulated clusters, in groups of `sizes.clusters`, and the Placements made on them. */
export class Estate {
  readonly fleet: Fleet;
  readonly sizes: Sizes;
  leader: HubProcess;
  agents: SimulatedAgent[] = [];
  /** The pods of each Placement's first Deployment, on each cluster. */
  replicas = objects.REPLICAS;
  /** The namespaces that `addApp` has filled. */
  readonly apps: string[] = [];
  readonly #placements: Sightings<PlacementView>;
  #edits = 0;

  private constructor(fleet: Fleet, sizes: Sizes, placements: Sightings<PlacementView>) {
    this.fleet = fleet;
    this.sizes = sizes;
    this.leader = fleet.hubProcess;
    this.#placements = placements;
  }

  static async on(fleet: Fleet, sizes: Sizes): Promise<Estate> {
    return new Estate(fleet, sizes, await Sightings.of(fleet.hub.client, PLACEMENTS, viewPlacement));
  }

  /** Resolves when every MemberCluster is Ready. */
  async join(): Promise<void> {
    const clusters = range(this.sizes.agents).map((index) => ({
      name: `simulated-${index}`,
      labels: { group: String(Math.floor(index / this.sizes.clusters)) },
    }));
    this.agents = await joinSimulated(this.fleet, clusters);
    const sightings = await Sightings.of(this.fleet.hub.client, MEMBER_CLUSTERS, objects.isReady);
    const keys = clusters.map(({ name }) => `/${name}`);
    await sightings.all(keys, Boolean).finally(() => sightings.stop());
  }

  /** Fills a namespace with Deployments. The result places it on the next group of clusters, and waits for Ready. */
  async addApp(): Promise<() => Promise<void>> {
    const { client } = this.fleet.hub;
    const group = this.apps.length % Math.floor(this.sizes.agents / this.sizes.clusters);
    const namespace = `app-${this.apps.length}`;
    this.apps.push(namespace);
    await client.create(NAMESPACES, objects.namespace(namespace));
    for (const index of range(this.sizes.objects))
      await client.create(DEPLOYMENTS, objects.deployment(namespace, `web-${index}`));
    return () => this.place(namespace, { selector: { matchLabels: { group: String(group) } } });
  }

  createPlacement(namespace: string, clusters: PlacementSpec['clusters']): Promise<KubeObject> {
    return this.fleet.hub.client.create(PLACEMENTS, objects.placement(namespace, { clusters }));
  }

  untilReady(namespace: string): Promise<void> {
    return this.#placements.all([`${namespace}/app`], ({ ready }) => ready);
  }

  async place(namespace: string, clusters: PlacementSpec['clusters']): Promise<void> {
    await this.createPlacement(namespace, clusters);
    await this.untilReady(namespace);
  }

  /** Gives one Deployment a new image. */
  async edit(namespace: string): Promise<void> {
    const patch = [
      { op: 'replace', path: '/spec/template/spec/containers/0/image', value: `${objects.IMAGE}.${++this.#edits}` },
    ];
    await this.fleet.hub.client.patch(DEPLOYMENTS, { namespace, name: 'web-0' }, 'json', patch);
  }

  /** The same, until the Placement is Ready at a later revision. */
  async change(namespace: string): Promise<void> {
    const placement = await this.fleet.hub.client.get(PLACEMENTS, { namespace, name: 'app' });
    const before = placement ? viewPlacement(placement).revision : 0;
    await this.edit(namespace);
    await this.#placements.all([`${namespace}/app`], ({ ready, revision }) => ready && revision > before);
  }

  /** The time ends with the action. Writes and CPU are counted until the hub is quiet again. */
  async step(title: string, action: () => Promise<unknown>): Promise<{ tookMs: number; writes: Writes }> {
    const [{ hub }, hubProcess] = [this.fleet, this.leader];
    const counted = await countWrites(hub.client);
    const cpu = countCpu({
      'skein-hub': [hubProcess],
      'kube-apiserver': [hub.apiServer],
      etcd: [hub.etcd],
      'kube-controller-manager': [hub.controllerManager],
      'simulated agents': [process],
    });
    const tookMs = await timeMs(action);
    await untilQuiet([hub]);
    const writes = await counted();
    note(`${title}: ${seconds(tookMs)}; CPU: ${cpuBreakdown(cpu())}`);
    note(`  hub writes: ${breakdown(writes)}`);
    note(
      `  peaks so far: skein-hub ${mebibytes(peakMiB(hubProcess))}, kube-apiserver ${mebibytes(peakMiB(hub.apiServer))}`,
    );
    return { tookMs, writes };
  }

  async stop(): Promise<void> {
    this.#placements.stop();
    await Promise.all(this.agents.map((agent) => agent.stop()));
  }
}
