import { messageOf, type KubeClient, type Log } from '@skein/kube';
import { Applier } from '../apply/applier.ts';
import { Namespaces } from '../apply/namespaces.ts';
import { hubMark } from '../fields/marks.ts';
import { Assignments } from '../inventory/assignments.ts';
import { Inventory } from '../inventory/inventory.ts';
import { restoreItems, storedItem } from '../inventory/stored.ts';
import { Autoscalers } from '../observe/autoscalers.ts';
import { ClusterProbe } from '../observe/cluster-probe.ts';
import { Observer } from '../observe/observer.ts';
import { PodInspector } from '../observe/pod-inspector.ts';
import { ServedTypes } from '../observe/served-types.ts';
import { VolumeClaimInspector } from '../observe/volume-claims.ts';
import { StateStore } from '../store/state-store.ts';

export interface MemberOptions {
  client: KubeClient;
  namespace: string;
  hubId: string;
  defaultServiceAccount?: string | undefined;
  log: Log;
}

/** Wires up the inventory, the applier and the observers for one hub. They all work while the hub is unreachable. */
export class Member {
  readonly hubId: string;
  readonly inventory: Inventory;
  readonly assignments: Assignments;
  readonly types: ServedTypes;
  readonly probe: ClusterProbe;
  /** Aborts when another process has written the stored state. What this one knows is then out of date. */
  readonly superseded: AbortSignal;
  readonly #store: StateStore;
  readonly #applier: Applier;
  readonly #readers: { stop(): unknown }[];
  readonly #log: Log;

  static async load(options: MemberOptions): Promise<Member> {
    const store = new StateStore({ ...options, hub: hubMark(options.hubId) });
    const inventory = new Inventory(store);
    const damaged = restoreItems(inventory, await store.load((key) => storedItem(inventory, key)));
    if (damaged > 0) options.log.error('some stored records are damaged; the hub will send them again', { damaged });
    options.log.info('loaded the stored state', { objects: inventory.entries.size });
    return new Member(options, store, inventory);
  }

  private constructor(options: MemberOptions, store: StateStore, inventory: Inventory) {
    const { client, hubId, log } = options;
    const hub = hubMark(hubId);
    const types = new ServedTypes(client, log);
    const pods = new PodInspector(client, inventory, log);
    const volumeClaims = new VolumeClaimInspector(client, inventory, log);
    const observer = new Observer({ client, inventory, pods, volumeClaims, hub, log });
    const autoscalers = new Autoscalers(client, inventory, types, log);
    this.hubId = hubId;
    this.inventory = inventory;
    this.assignments = new Assignments(inventory, log);
    this.types = types;
    this.probe = new ClusterProbe(client, log);
    this.superseded = store.superseded;
    this.#store = store;
    const namespaces = new Namespaces(client, inventory, hub);
    this.#applier = new Applier({ ...options, inventory, observer, autoscalers, types, namespaces, hub });
    this.#readers = [types, pods, volumeClaims, observer, autoscalers, this.probe];
    this.#log = log;
    this.probe.info.follow(({ apiServerError }) => apiServerError || this.#applier.retryNow());
  }

  async stop(): Promise<void> {
    for (const reader of this.#readers) reader.stop();
    await this.#applier.stop();
    await this.#store.close().catch((error: unknown) => this.#log.warn(messageOf(error)));
  }
}
