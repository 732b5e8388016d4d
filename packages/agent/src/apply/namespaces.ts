import type { AgentPolicy, PodSecurityLabels } from '@skein/common';
import { ignoreCodes, jsonEqual, NAMESPACES, ownField, type KubeClient, type KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import { followLabels, strictest } from '../fields/pod-security.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { AcceptedAssignment } from '../inventory/model.ts';
import { MARKING_MANAGER } from './write.ts';

type HasPolicy = Pick<AcceptedAssignment, 'policy'>;

interface Followed {
  labels: PodSecurityLabels;
  done: Promise<void>;
}

/** Labels are written as `KEY=VALUE`, with commas between them. Neither sign can be part of a label. */
function formatSet(labels: PodSecurityLabels): string {
  return Object.entries(labels)
    .map((label) => label.join('='))
    .join();
}

function parseSet(text: string = ''): PodSecurityLabels {
  return Object.fromEntries(Array.from(text.matchAll(/([^,=]+)=([^,]*)/g), ([, key = '', value = '']) => [key, value]));
}

/** Gives the namespaces that Skein makes the pod security labels that they have on the hub. It changes no other. */
export class Namespaces {
  readonly #client: KubeClient;
  readonly #inventory: Inventory;
  readonly #hub: string;
  /** By namespace: the labels that were last followed for an assignment. */
  readonly #followed = new WeakMap<HasPolicy, Map<string, Followed>>();
  /** The policies of the hooks that are running, which may come before any assignment. */
  readonly #hookPolicies = new Set<AgentPolicy>();

  constructor(client: KubeClient, inventory: Inventory, hub: string) {
    this.#client = client;
    this.#inventory = inventory;
    this.#hub = hub;
  }

  /** A namespace to create. It is marked as released, so that a placed Namespace may take it over. */
  toCreate(name: string): KubeObject {
    const wanted = this.#wanted(name);
    const labels = { ...wanted, [MARKS.releasedBy]: this.#hub };
    const set = formatSet(wanted);
    const annotations = set ? { [MARKS.podSecurity]: set } : undefined;
    return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels, annotations } };
  }

  /** Resolves when the namespace has followed this assignment's labels. Nothing of it may be written there before. */
  async follow(accepted: HasPolicy, name: string | undefined): Promise<void> {
    const labels = name === undefined ? undefined : ownField(accepted.policy.podSecurity, name);
    if (name === undefined || !labels) return;
    const followed = this.#followed.get(accepted) ?? new Map<string, Followed>();
    this.#followed.set(accepted, followed);
    let latest = followed.get(name);
    if (!latest || !jsonEqual(latest.labels, labels)) {
      // A namespace that is missing may be being created with older labels, so it is looked at again.
      const done = this.#relabel(name).then(
        (exists) => {
          if (!exists) followed.delete(name);
        },
        (error: unknown) => {
          followed.delete(name);
          throw error;
        },
      );
      followed.set(name, (latest = { labels, done }));
    }
    await latest.done;
  }

  /** Counts this policy among those of the assignments while `work` runs. */
  async withPolicy(policy: AgentPolicy, work: () => Promise<void>): Promise<void> {
    this.#hookPolicies.add(policy);
    await work().finally(() => this.#hookPolicies.delete(policy));
  }

  #wanted(name: string): PodSecurityLabels {
    const writing = this.#inventory.assignments
      .values()
      .filter(({ rostered, policy }) => rostered && !policy.sync.dryRun);
    const policies = [...writing.map(({ policy }) => policy), ...this.#hookPolicies];
    return strictest(policies.map((policy) => ownField(policy.podSecurity, name)).filter((each) => !!each));
  }

  /** Returns false if the namespace is missing. An agent that may not read it cannot tell that it made it. */
  async #relabel(name: string): Promise<boolean> {
    const found = await this.#client.get(NAMESPACES, { name }).then((live) => ({ live }), ignoreCodes(403));
    if (!found?.live) return !found;
    const { labels = {}, annotations = {}, resourceVersion } = found.live.metadata;
    const made = (labels[MARKS.hub] ?? labels[MARKS.releasedBy]) === this.#hub && !annotations[MARKS.adopted];
    if (!made) return true;
    const { patch, set } = followLabels({
      live: labels,
      lastSet: parseSet(annotations[MARKS.podSecurity]),
      wanted: this.#wanted(name),
      placed: MARKS.hub in labels,
    });
    if (Object.keys(patch).length === 0) return true;
    const metadata = { resourceVersion, labels: patch, annotations: { [MARKS.podSecurity]: formatSet(set) || null } };
    await this.#client.patch(NAMESPACES, { name }, 'merge', { metadata }, { fieldManager: MARKING_MANAGER });
    return true;
  }
}
