import { POD_SECURITY_PREFIX, type Placement, type PodSecurityLabels } from '@skein/common';
import { Cache, jsonEqual, nameKey, NAMESPACES, Topic, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import type { TenantInputs } from '../decide/tenancy/rules.ts';
import { NO_USAGE, type Tenancy, type Usage } from '../model/tenancy.ts';
import type { SnapshotStore } from './revisions/snapshot-store.ts';
import type { Stores } from './stores.ts';

export interface TenantsOptions {
  client: KubeClient;
  log: Log;
  stores: Stores;
  snapshots: SnapshotStore;
  tenancy: Tenancy | undefined;
}

function withPodSecurityOnly({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  const { name, uid, resourceVersion, labels = {} } = metadata;
  const kept = Object.entries(labels).filter(([key]) => key.startsWith(POD_SECURITY_PREFIX));
  return { apiVersion, kind, metadata: { name, uid, resourceVersion, labels: Object.fromEntries(kept) } };
}

/** What the tenant rules go by: each namespace's pod security labels, and what its Placements use of their limits. */
export class Tenants {
  /** Emits a namespace whose pod security labels have changed. */
  readonly relabelled = new Topic<string>();
  /** Watched only under the rule `pod-security`. */
  readonly namespaces: Cache | undefined;
  readonly #options: TenantsOptions;
  /** By placement key: the usage of its latest plan, from before that is stored. */
  readonly #planned = new Map<string, Usage>();

  constructor(options: TenantsOptions) {
    const { client, log, tenancy } = options;
    this.#options = options;
    if (!tenancy?.rules.includes('pod-security')) return;
    this.namespaces = new Cache(client, NAMESPACES, { log, metadataOnly: true, keep: withPodSecurityOnly });
    // A plan reads a namespace that the cache lacks, so only a change to one that it had can outdate a plan.
    this.namespaces.onChange((current, previous) => {
      if (current && previous && !jsonEqual(current.metadata.labels, previous.metadata.labels))
        this.relabelled.emit(current.metadata.name);
    });
  }

  inputsFor({ metadata }: Placement): TenantInputs {
    const { namespaces } = this;
    const { stores, tenancy } = this.#options;
    const { namespace, name } = metadata;
    const others = (): Usage[] =>
      stores.placements
        .indexed(namespace ?? '')
        .flatMap((other) => (other.metadata.name === name ? [] : this.#usageOf(nameKey(other.metadata))));
    return {
      precedence: tenancy?.rules.includes('precedence'),
      podSecurityOf:
        namespaces && ((each): PodSecurityLabels | undefined => namespaces.get({ name: each })?.metadata.labels),
      limits: namespace && tenancy?.rules.includes('limits') ? { limit: tenancy.limit, others } : undefined,
    };
  }

  /** Must be called before the plan is stored, so that two plans cannot both take the room that is left. */
  notePlanned(placementKey: string, usage: Usage): void {
    this.#planned.set(placementKey, usage);
  }

  forget(placementKey: string): void {
    this.#planned.delete(placementKey);
  }

  stop(): void {
    this.namespaces?.stop();
  }

  #usageOf(placementKey: string): Usage {
    return this.#planned.get(placementKey) ?? this.#options.snapshots.sealed(placementKey)[0]?.spec.usage ?? NO_USAGE;
  }
}
