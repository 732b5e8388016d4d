// Finds the fewest adjustments with which the API server accepts an object, by asking it about halves of them.

/** The API server's objections when these adjustments are made. An empty list means that it accepts the object. */
export type Ask<T> = (adjustments: readonly T[]) => Promise<readonly string[]>;

function halves<T>(items: readonly T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return items.length > 1 ? [items.slice(0, middle), items.slice(middle)] : [];
}

export class Search<T> {
  readonly #ask: Ask<T>;
  /** What the API server objects to without any adjustment. */
  readonly #original: readonly string[];
  #objections: readonly string[];
  #chosen: readonly T[] = [];

  constructor(ask: Ask<T>, objections: readonly string[]) {
    this.#ask = ask;
    this.#original = this.#objections = objections;
  }

  get chosen(): readonly T[] {
    return this.#chosen;
  }

  get accepted(): boolean {
    return this.#objections.length === 0;
  }

  /**
   * Adds every adjustment that raises no new objection. Dropping an immutable default, for example, would raise one.
   */
  async add(adjustments: readonly T[]): Promise<void> {
    if (adjustments.length === 0) return;
    const chosen = [...this.#chosen, ...adjustments];
    const objections = await this.#ask(chosen);
    const allowed = this.accepted ? [] : this.#original;
    if (objections.every((objection) => allowed.includes(objection)))
      [this.#chosen, this.#objections] = [chosen, objections];
    else for (const half of halves(adjustments)) await this.add(half);
  }

  /** Once the object is accepted, takes back the adjustments that are not needed, trying the first ones first. */
  async takeBack(adjustments: readonly T[]): Promise<void> {
    /** Adjustments whose removal raises a new objection, because they depend on another adjustment. */
    const coupled: T[] = [];
    const attempt = async (some: readonly T[]): Promise<readonly string[]> => {
      const left = new Set(this.#chosen).difference(new Set(some));
      const objections = left.size === 0 ? this.#original : await this.#ask([...left]);
      if (objections.length === 0) this.#chosen = [...left];
      return objections;
    };
    const bisect = async (some: readonly T[]): Promise<void> => {
      const objections = some.length > 0 ? await attempt(some) : [];
      if (objections.length === 0) return;
      if (some.length === 1 && !objections.some((objection) => this.#original.includes(objection)))
        coupled.push(...some);
      for (const half of halves(some)) await bisect(half);
    };
    const chosen = new Set(this.#chosen);
    await bisect(adjustments.filter((adjustment) => chosen.has(adjustment)));
    if (coupled.length === 0 || (await attempt(coupled)).length === 0) return;
    // Some coupled adjustments are needed. Try to take back the others one at a time, and then in pairs.
    for (const [i, first] of coupled.entries()) {
      for (const second of coupled.slice(i))
        if (this.#chosen.includes(first) && this.#chosen.includes(second)) await attempt([first, second]);
    }
  }
}
