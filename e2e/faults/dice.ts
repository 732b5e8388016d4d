import { createHash } from 'node:crypto';

/** Repeatable choices. Each purpose has its own sequence, so that the timing of one does not shift another. */
export class Dice {
  readonly #name: string;
  #throws = 0;

  constructor(seed: number, purpose: string) {
    this.#name = `${seed} ${purpose}`;
  }

  /** From 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return (
      createHash('sha256')
        .update(`${this.#name} ${this.#throws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  /** Each item with even odds, and at least one. */
  some<T>(items: readonly T[]): T[] {
    const taken = items.filter(() => this.oneIn(2));
    return taken.length > 0 ? taken : [this.pick(items)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }

  weighted<T extends { weight: number }>(items: readonly T[]): T {
    let rest = this.below(items.reduce((sum, { weight }) => sum + weight, 0));
    return items.find(({ weight }) => (rest -= weight) < 0) as T;
  }
}
