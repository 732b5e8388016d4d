import { GROUP, RESOURCE_INTERPRETERS, type ResourceInterpreter } from '@skein/common';
import { CRDS, WorkQueue, type Cache, type KubeClient, type Log, type Outcome } from '@skein/kube';
import { HOOKS } from '../../model/timing.ts';

export const INTERPRETERS_CRD = `${RESOURCE_INTERPRETERS.plural}.${GROUP}`;

export interface DeletionsOptions {
  client: KubeClient;
  log: Log;
  definitions: Cache<ResourceInterpreter>;
  leading: () => boolean;
  /** The user deleted this interpreter. */
  onDeleted: (definition: ResourceInterpreter) => void;
}

/**
 * Tells a ResourceInterpreter that a user deleted from one that was deleted along with its CRD. Forgetting an
 * interpreter removes its kind's dependencies from members, so the second sort stays in force and is created again.
 */
export class Deletions {
  readonly #options: DeletionsOptions;
  readonly #pending = new Map<string, ResourceInterpreter>();
  readonly #queue: WorkQueue;

  constructor(options: DeletionsOptions) {
    this.#options = options;
    const reconcile = (name: string): Promise<Outcome> => this.#settle(name);
    this.#queue = new WorkQueue({
      name: 'interpreter-deletions',
      reconcile,
      maxDelayMs: HOOKS.putBackRetryMs,
      log: options.log,
    });
  }

  add(definition: ResourceInterpreter): void {
    this.#pending.set(definition.metadata.name, definition);
    this.#queue.add(definition.metadata.name);
  }

  /** For when the name exists again. Returns the definition that was still in force. */
  cancel(name: string): ResourceInterpreter | undefined {
    const definition = this.#pending.get(name);
    this.#pending.delete(name);
    return definition;
  }

  stop(): void {
    void this.#queue.stop();
  }

  async #settle(name: string): Promise<Outcome> {
    const { client, definitions, leading, onDeleted } = this.#options;
    const gone = this.#pending.get(name);
    const crd = gone && (await client.get(CRDS, { name: INTERPRETERS_CRD }))?.metadata;
    if (!gone || this.#pending.get(name) !== gone) return undefined;
    const { labels, annotations, creationTimestamp = '' } = gone.metadata;
    if (crd && !crd.deletionTimestamp && (crd.creationTimestamp ?? '') <= creationTimestamp) {
      this.#pending.delete(name);
      return onDeleted(gone);
    }
    if (!leading() || !crd || crd.deletionTimestamp) return { afterMs: HOOKS.deletionRecheckMs };
    await definitions.create({ ...gone, metadata: { name, labels, annotations }, status: undefined });
    return undefined;
  }
}
