/** Past this many, the edits are folded into a new map, so that they stay cheap to copy. */
const MOST_EDITS = 256;

class Edited<K, V extends object> implements ReadonlyMap<K, V> {
  readonly base: ReadonlyMap<K, V>;
  readonly edits: ReadonlyMap<K, V>;

  constructor(base: ReadonlyMap<K, V>, edits: ReadonlyMap<K, V>) {
    this.base = base;
    this.edits = edits;
  }

  get size(): number {
    return this.base.size;
  }

  has(key: K): boolean {
    return this.base.has(key);
  }

  get(key: K): V | undefined {
    return this.edits.get(key) ?? this.base.get(key);
  }

  keys(): MapIterator<K> {
    return this.base.keys();
  }

  values(): MapIterator<V> {
    return this.entries().map(([, value]) => value);
  }

  entries(): MapIterator<[K, V]> {
    return this.base.entries().map(([key, value]) => [key, this.edits.get(key) ?? value]);
  }

  [Symbol.iterator](): MapIterator<[K, V]> {
    return this.entries();
  }

  forEach(visit: (value: V, key: K, map: ReadonlyMap<K, V>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}

/** The map with other values for some of the keys that it has, at a cost that does not grow with its size. */
export function withValues<K, V extends object>(
  map: ReadonlyMap<K, V>,
  values: Iterable<readonly [K, V]>,
): ReadonlyMap<K, V> {
  const {
    base,
    edits,
  }: Pick<Edited<K, V>, 'base' | 'edits'> = map instanceof Edited ? map : { base: map, edits: new Map() };
  const edited = new Edited(base, new Map([...edits, ...values]));
  return edited.edits.size > MOST_EDITS ? new Map(edited) : edited;
}
