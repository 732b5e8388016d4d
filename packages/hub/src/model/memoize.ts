/** Works out a result once for each object, and keeps it as long as the object lives. The object must never change. */
export function memoize<Input extends object, Result>(compute: (input: Input) => Result): (input: Input) => Result {
  const results = new WeakMap<Input, Result>();
  return (input) => {
    if (!results.has(input)) results.set(input, compute(input));
    return results.get(input) as Result;
  };
}

/** Each cluster may have overrides of its own, and clusters come and go. Past this many results, an object starts afresh. */
const MAX_RESULTS = 10_000;

/** Several results for each object, by an ID such as a digest of overrides, for as long as the object lives. */
export class MemoTable<Key extends object, Result> {
  readonly #byKey = new WeakMap<Key, Map<string, Result>>();

  get(key: Key, id: string): Result | undefined {
    return this.#byKey.get(key)?.get(id);
  }

  set(key: Key, id: string, result: Result): void {
    const known = this.#byKey.get(key);
    if (known && known.size < MAX_RESULTS) known.set(id, result);
    else this.#byKey.set(key, new Map([[id, result]]));
  }
}
