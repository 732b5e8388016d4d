import { stringifyJson, type KubeObject } from '@skein/kube';

/** The text of the values that are remembered. Past it, the older half is forgotten. */
const POOL_CHARACTERS = 4 * 1024 * 1024;
/** These differ between any two records. */
const UNIQUE = new Set(['name', 'uid', 'resourceVersion', 'worksSeal']);

/**
 * Makes records small to keep. The bindings or Works of one placement are alike but for their cluster, so equal values
 * are kept once and shared. Nothing is lost but `managedFields`, so a record can be written back as it is.
 */
export class Compactor {
  #recent = new Map<string, unknown>();
  #older = new Map<string, unknown>();
  #characters = 0;

  compact<T extends KubeObject>(record: T): T {
    const { managedFields: _managers, ...metadata } = record.metadata;
    const compact: Record<string, unknown> = { ...record, metadata };
    for (const [name, value] of Object.entries(compact))
      compact[name] = typeof value === 'object' && value ? this.#shareFields(value) : this.#share(value);
    return compact as T;
  }

  #shareFields(section: object): object {
    return Object.fromEntries(
      Object.entries(section).map(([name, value]) => [name, UNIQUE.has(name) ? value : this.#share(value)]),
    );
  }

  #share(value: unknown): unknown {
    if (typeof value !== 'string' && typeof value !== 'object') return value;
    const text = stringifyJson(value);
    const known = this.#recent.get(text);
    if (known !== undefined) return known;
    const shared = this.#older.get(text) ?? value;
    this.#recent.set(text, shared);
    this.#characters += text.length;
    if (this.#characters > POOL_CHARACTERS / 2)
      [this.#older, this.#recent, this.#characters] = [this.#recent, new Map(), 0];
    return shared;
  }
}
