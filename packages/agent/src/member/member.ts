import { messageOf, type KubeClient, type Log } from '@skein/kube';
import { Applier } from '../apply/applier.ts';
import { Namespaces } from '../apply/namespaces.ts';
import { CheckRunner, type CheckOptions } from '../checks/runner.ts';
import { hubMark } from '../fields/marks.ts';
import type { Progress } from '../hooks/progress.ts';
import { HookRunner, storedProgress } from '../hooks/runner.ts';
import { Assignments } from '../inventory/assignments.ts';
import { Inventory } from '../inventory/inventory.ts';
import { restoreItems, storedItem } from '../inventory/stored.ts';
import { Autoscalers } from '../observe/autoscalers.ts';
import { ClusterProbe } from '../observe/cluster-probe.ts';
import { Observer } from '../observe/observer.ts';
import { PodInspector } from '../observe/pod-inspector.ts';
import { ServedTypes } from '../observe/served-types.ts';
import { VolumeClaimInspector } from '../observe/volume-claims.ts';
import type { Region } from '../region/region.ts';
import { StateStore } from '../store/state-store.ts';
import type { UpgradeOptions } from '../upgrade/image-request.ts';

export interface MemberOptions {
  client: KubeClient;
  namespace: string;
  hubId: string;
  defaultServiceAccount?: string | undefined;
  upgrade?: UpgradeOptions | undefined;
  checks?: CheckOptions;
  region?: Region | undefined;
  log: Log;
}

/** Passes on what the region learns of its leaves. Returns the function that stops that. */
function followRegion(region: Region, inventory: Inventory): () => void {
  inventory.ownerEnded.listen(({ key }) => {
    if (!inventory.entries.has(key)) region.forget(key);
  });
  return region.changed.listen((key) => {
    const isRemoving = inventory.entries.get(key)?.owners.some(({ phase }) => phase === 'Removing');
    (isRemoving ? inventory.due : inventory.reportChanged).emit(key);
  });
}

/** Wires up the inventory, the applier and the observers for one hub. They all work while the hub is unreachable. */
export class Member {
  readonly hubId: string;
  readonly inventory: Inventory;
  readonly assignments: Assignments;
  readonly hooks: HookRunner;
  readonly checks: CheckRunner;
  readonly types: ServedTypes;
  readonly probe: ClusterProbe;
  readonly region: Region | undefined;
  /** Aborts when another process has written the stored state. What this one knows is then out of date. */
  readonly superseded: AbortSignal;
  readonly #store: StateStore;
  readonly #applier: Applier;
  readonly #readers: { stop(): unknown }[];
  readonly #log: Log;

  static async load(options: MemberOptions): Promise<Member> {
    const store = new StateStore({ ...options, hub: hubMark(options.hubId) });
    const inventory = new Inventory(store);
    const progress = new Map<string, Progress>();
    const items = await store.load((key) => progress.get(key) ?? storedItem(inventory, key));
    for (const entry of storedProgress(items)) progress.set(...entry);
    const damaged = restoreItems(inventory, items);
    if (damaged > 0) options.log.error('some stored records are damaged; the hub will send them again', { damaged });
    options.log.info('loaded the stored state', { objects: inventory.entries.size });
    return new Member(options, store, inventory, progress);
  }

  private constructor(
    options: MemberOptions,
    store: StateStore,
    inventory: Inventory,
    progress: Map<string, Progress>,
  ) {
    const { client, hubId, region, log } = options;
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
    this.region = region;
    this.superseded = store.superseded;
    this.#store = store;
    const namespaces = new Namespaces(client, inventory, hub);
    this.#applier = new Applier({ ...options, inventory, observer, autoscalers, types, namespaces, hub });
    this.hooks = new HookRunner({ ...options, inventory, types, namespaces, hub, store, stored: progress });
    this.checks = new CheckRunner(options.checks ?? {});
    this.#readers = [types, pods, volumeClaims, observer, autoscalers, this.checks, this.probe];
    if (region) this.#readers.push({ stop: followRegion(region, inventory) });
    this.#log = log;
    this.probe.info.follow(({ apiServerError }) => apiServerError || this.#applier.retryNow());
  }

  async stop(): Promise<void> {
    for (const reader of this.#readers) reader.stop();
    await Promise.all([this.#applier.stop(), this.hooks.stop()]);
    await this.#store.close().catch((error: unknown) => this.#log.warn(messageOf(error)));
  }
}
