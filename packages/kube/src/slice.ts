const SLICE_MS = 20;

/** Breaks up work that awaits no I/O, so that sockets and timers get their turn however much of it there is. */
export class Slice {
  readonly #resume: () => void;
  #beganAt: number | undefined;

  constructor(resume: () => void) {
    this.#resume = resume;
  }

  /** Ask before each piece of work. If the answer is true, stop: `resume` is called in the next turn of the event loop. */
  isOver(): boolean {
    if (this.#beganAt !== undefined) return performance.now() - this.#beganAt > SLICE_MS;
    this.#beganAt = performance.now();
    setImmediate(() => {
      this.#beganAt = undefined;
      this.#resume();
    });
    return false;
  }
}
