import { groupKindOfKey, Receipt_Outcome, type Assignment, type ObjectReport, type WorkContent } from '@skein/common';
import { timestamp } from '@skein/kube';
import { deploymentStatus, REPLICAS } from '../measure/objects.ts';

export type Report = Partial<Omit<ObjectReport, '$typeName'>>;

/** Object key to the digest of its manifest. */
type Listing = Map<string, string>;

interface AcceptedAssignment {
  digest: string;
  withdrawn: boolean;
  works: Map<string, Listing>;
  objects: Listing;
  leftovers: Listing;
}

const DEPLOYMENT = 'apps/Deployment';
const WITHOUT_STATUS = Buffer.from(JSON.stringify({ metadata: {} }));
const DAY_MS = 86_400_000;

/** A cluster that exists only as a list of digests. Whatever it is sent is applied and healthy at once. */
export class SimulatedMember {
  /** Manifests that arrived with their content. */
  manifestsReceived = 0;
  /** The pods of a Deployment, by its key. */
  replicasOf: (key: string) => number = () => REPLICAS;
  readonly #assignments = new Map<string, AcceptedAssignment>();
  /** Works that await their assignment, by digest. */
  readonly #staged = new Map<string, Listing>();
  /** As with real clusters, the times in a status differ from one to the next. */
  readonly #since = timestamp(Date.now() - Math.random() * DAY_MS);
  /** What is reported of a Deployment, by its number of pods. */
  readonly #observed = new Map<number, Buffer>();

  held(): { placement: string; digest: string; workDigests: string[] }[] {
    return Array.from(this.#assignments, ([placement, { digest, works }]) => ({
      placement,
      digest,
      workDigests: [...works.keys()],
    }));
  }

  digestOf(placement: string, key: string): string | undefined {
    return this.#assignments.get(placement)?.objects.get(key);
  }

  reports(): Report[] {
    return [...this.#assignments].flatMap(([placement, { objects, leftovers }]) => [
      ...objects.entries().map(([key, digest]) => this.#applied(placement, key, digest)),
      ...leftovers.entries().map(([key, digest]) => ({ placement, key, digest, state: 'Leftover' })),
    ]);
  }

  stage({ digest, manifests }: WorkContent): void {
    this.manifestsReceived += manifests.filter(({ json }) => json.length > 0).length;
    this.#staged.set(digest, new Map(manifests.map((manifest) => [manifest.key, manifest.digest])));
  }

  /** Returns the answer, and the reports that have changed. */
  assign({ placement, digest, workDigests, withdrawn }: Assignment): { outcome: Receipt_Outcome; reports: Report[] } {
    const before = this.#assignments.get(placement);
    const works = new Map<string, Listing>();
    for (const work of workDigests) {
      const listing = this.#staged.get(work) ?? before?.works.get(work);
      if (!listing) return { outcome: Receipt_Outcome.INCOMPLETE, reports: [] };
      works.set(work, listing);
    }
    this.#staged.clear();
    const objects = new Map(works.values().flatMap((listing) => listing));
    const earlier = [...(before?.leftovers ?? []), ...(before?.objects ?? [])];
    const leftovers = new Map(earlier.filter(([key]) => !objects.has(key)));
    this.#assignments.set(placement, { digest, withdrawn, works, objects, leftovers });
    const changed = objects.entries().filter(([key, manifest]) => before?.objects.get(key) !== manifest);
    const reports = [
      ...changed.map(([key, manifest]) => this.#applied(placement, key, manifest)),
      ...leftovers.entries().map(([key, manifest]) => ({ placement, key, digest: manifest, state: 'Leftover' })),
    ];
    return { outcome: Receipt_Outcome.ACCEPTED, reports };
  }

  remove(placement: string, assignmentDigest: string, keys: readonly string[]): Report[] {
    const accepted = this.#assignments.get(placement);
    if (accepted?.digest !== assignmentDigest) return [];
    return keys.filter((key) => accepted.leftovers.delete(key)).map((key) => ({ placement, key, gone: true }));
  }

  /** Forgets a placement that is withdrawn and has nothing left, and says whether it did. */
  release(placement: string): boolean {
    const accepted = this.#assignments.get(placement);
    return accepted?.withdrawn === true && accepted.leftovers.size === 0 && this.#assignments.delete(placement);
  }

  #applied(placement: string, key: string, digest: string): Report {
    const observedJson = groupKindOfKey(key) === DEPLOYMENT ? this.#deployment(this.replicasOf(key)) : WITHOUT_STATUS;
    return { placement, key, digest, state: 'Applied', observedJson };
  }

  #deployment(replicas: number): Buffer {
    const json =
      this.#observed.get(replicas) ??
      Buffer.from(
        JSON.stringify({ metadata: { generation: 1 }, status: deploymentStatus(1, replicas, replicas, this.#since) }),
      );
    this.#observed.set(replicas, json);
    return json;
  }
}
