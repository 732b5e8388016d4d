import { jsonEqual } from './json.ts';

/** One kind of event. Listeners run synchronously. */
export class Topic<T> {
  readonly #listeners = new Set<(value: T) => void>();

  /** Returns the way to stop listening. */
  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(value: T): void {
    for (const listener of this.#listeners) listener(value);
  }
}

/** A value that is announced only when it changes. */
export class Latest<T> {
  readonly #changes = new Topic<T>();
  #value: T | undefined;

  get value(): T | undefined {
    return this.#value;
  }

  set(value: T): void {
    if (jsonEqual(value, this.#value)) return;
    this.#value = value;
    this.#changes.emit(value);
  }

  /** Calls the listener with the present value, if there is one, and with each later one. */
  follow(listener: (value: T) => void): () => void {
    if (this.#value !== undefined) listener(this.#value);
    return this.#changes.listen(listener);
  }
}
