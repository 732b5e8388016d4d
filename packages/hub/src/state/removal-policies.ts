import { ANNOTATIONS, objectKey, parseObjectKey } from '@skein/common';
import { nameKey, WorkQueue, type KubeObject, type Outcome } from '@skein/kube';
import { MemberFacts } from '../decide/health/member-facts.ts';
import type { Plans } from '../model/plan.ts';
import type { Context } from './context.ts';

/** For each namespace. */
const MOST_DELETED = 20_000;
const COLLECT_AFTER_MS = 3_600_000;

/** What a hub object says about its removal. A member may not have been sent that version of it. */
export interface Wish {
  key: string;
  sourceDigest: string;
  whenRemoved: string;
}

function whenRemovedOf({ metadata }: KubeObject): string {
  const annotated = metadata.annotations?.[ANNOTATIONS.whenRemoved];
  return annotated === 'Keep' || annotated === 'Delete' ? annotated : '';
}

/**
 * Stores the `when-removed` annotation of each object that has or had one, as soon as the hub sees it, until the object
 * is gone from the hub and from every member. An entry is `ANNOTATION/DIGEST`, with a digest once the object is deleted.
 */
export class Wishes {
  readonly #context: Context;
  readonly #plans: Plans;
  readonly #queue: WorkQueue;
  /** By namespace, then by object key. The last changed entry is last. */
  readonly #tables = new Map<string, Map<string, string>>();
  readonly #unsubscribe: () => void;

  constructor(context: Context, plans: Plans) {
    const { intents } = context.stores;
    this.#context = context;
    this.#plans = plans;
    this.#queue = new WorkQueue({
      name: 'wishes',
      reconcile: (namespace) => this.#store(namespace),
      concurrency: 4,
      maxDelayMs: 5000,
      log: context.log,
    });
    for (const namespace of intents.owners('wishes')) {
      this.#tables.set(namespace, new Map(intents.read('wishes', namespace)));
      this.#queue.addAfter(namespace, COLLECT_AFTER_MS);
    }
    this.#unsubscribe = intents.onLost('wishes', (namespace) => this.#queue.add(namespace));
  }

  get(key: string): Wish | undefined {
    const { index } = this.#context;
    const object = index.find(key)?.object;
    if (object) return { key, sourceDigest: index.manifest(object)?.digest ?? '', whenRemoved: whenRemovedOf(object) };
    const entry = this.#tables.get(parseObjectKey(key).namespace ?? '')?.get(key);
    const [whenRemoved = '', sourceDigest = ''] = entry?.split('/') ?? [];
    return entry === undefined ? undefined : { key, sourceDigest, whenRemoved };
  }

  objectChanged(current: KubeObject | undefined, previous: KubeObject | undefined): void {
    const object = current ?? previous;
    if (!object) return;
    const [key, namespace, whenRemoved] = [objectKey(object), object.metadata.namespace ?? '', whenRemovedOf(object)];
    const before = this.#tables.get(namespace)?.get(key);
    if (whenRemoved === '' && before === undefined) return;
    const entry = `${whenRemoved}/${current ? '' : (this.#context.index.manifest(object)?.digest ?? '')}`;
    if (entry === before && current) return;
    const table = this.#tables.get(namespace) ?? new Map<string, string>();
    table.delete(key);
    this.#tables.set(namespace, table.set(key, entry));
    this.#queue.add(namespace);
  }

  stop(): Promise<void> {
    this.#unsubscribe();
    return this.#queue.stop();
  }

  async #store(namespace: string): Promise<Outcome> {
    const { stores, index } = this.#context;
    const table = this.#tables.get(namespace) ?? new Map<string, string>();
    const deleted = [...table.keys()].filter((key) => !index.find(key));
    const needed = new Set(deleted.filter(this.#mayBeOnMember(namespace)).slice(-MOST_DELETED));
    for (const key of deleted) if (!needed.has(key)) table.delete(key);
    if (table.size === 0) this.#tables.delete(namespace);
    await stores.intents.write('wishes', namespace, new Map(table));
    return table.size > 0 ? { afterMs: COLLECT_AFTER_MS } : undefined;
  }

  #mayBeOnMember(namespace: string): (key: string) => boolean {
    const placements = this.#context.stores.placementsReaching(namespace || undefined).map(({ metadata }) => {
      const plan = this.#plans.get(nameKey(metadata));
      return { plan, facts: new MemberFacts(this.#context, nameKey(metadata), plan) };
    });
    return (key) =>
      placements.some(
        ({ plan, facts }) =>
          !plan || plan.selection.manifests.has(key) || plan.targets.keys().some((name) => facts.mayHold(name, key)),
      );
  }
}
