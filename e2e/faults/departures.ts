import { ANNOTATIONS, type Placement } from '@skein/common';
import { nameKey, type KubeClient } from '@skein/kube';
import { clustersOf, placementType, type Intent } from './intent.ts';

/**
 * A cluster that leaves a rollout before it is available halts it until a user approves. This is that user. It approves
 * only for clusters that really were taken away, so any other halt keeps the fleet from converging.
 */
export class Departures {
  /** By placement: the clusters that it has lost since the fleet last converged. */
  readonly #lost = new Map<string, Set<string>>();

  record(before: Intent, after: Intent): void {
    for (const [key, earlier] of before.placements) {
      const later = after.placements.get(key);
      const lost = new Set(clustersOf(earlier, before)).difference(new Set(later && clustersOf(later, after)));
      this.#lost.set(key, lost.union(this.#lost.get(key) ?? new Set()));
    }
  }

  converged(): void {
    this.#lost.clear();
  }

  /** Returns the placements that it approved. */
  async approve(client: KubeClient, { placements }: Intent): Promise<string[]> {
    const approved: string[] = [];
    for (const at of placements.values().filter(({ staged }) => staged)) {
      const live = await client.get<Placement>(placementType(at), at);
      const { halt, revision } = live?.status ?? {};
      const isExplained = halt?.clusters.every(({ name, left }) => !left || this.#lost.get(nameKey(at))?.has(name));
      const given = live?.metadata.annotations?.[ANNOTATIONS.approved]?.split(',') ?? [];
      const approval = `${revision}/${halt?.approval}`;
      if (!halt?.approval || !isExplained || given.includes(approval)) continue;
      const annotations = { [ANNOTATIONS.approved]: [...given, approval].join(',') };
      await client.patch(placementType(at), at, 'merge', { metadata: { annotations } });
      approved.push(nameKey(at));
    }
    return approved;
  }
}
