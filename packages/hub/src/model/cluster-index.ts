const NONE: ReadonlySet<string> = new Set();

/** The keys of the placements on each cluster, so that nothing about one cluster has to look at every placement. */
export class ClusterIndex {
  readonly #keys = new Map<string, Set<string>>();

  on(cluster: string): ReadonlySet<string> {
    return this.#keys.get(cluster) ?? NONE;
  }

  add(cluster: string, placementKey: string): void {
    this.#keys.set(cluster, (this.#keys.get(cluster) ?? new Set<string>()).add(placementKey));
  }

  delete(cluster: string, placementKey: string): void {
    const keys = this.#keys.get(cluster);
    if (keys?.delete(placementKey) && keys.size === 0) this.#keys.delete(cluster);
  }
}
