import { messageOf, sleep, type KubeClient } from '@skein/kube';
import { MOST_SILENCE_MS, outdated, stopwatch, type Freshness } from './freshness.ts';
import { readFreshness } from './leader.ts';
import type { LiveReader } from './reader.ts';

const POLL_MS = 1000;

/**
 * Follows the freshness of what a {@link LiveReader} has read. It polls the Lease, because the charts' roles do not let
 * everyone watch it, and because a watch does not show that the API server has gone silent.
 */
export class FreshnessPoll {
  readonly #client: KubeClient;
  readonly #reader: LiveReader;
  /** The last answer that came while every watch worked. */
  #last: Freshness;
  #sinceLastMs = stopwatch();
  #error: unknown;
  #lastChange: Freshness | undefined;

  private constructor(client: KubeClient, reader: LiveReader, first: Freshness) {
    this.#client = client;
    this.#reader = reader;
    this.#last = first;
    void this.#run();
  }

  /** Rejects if the first read fails. Polls until the reader stops. */
  static async start(client: KubeClient, reader: LiveReader): Promise<FreshnessPoll> {
    return new FreshnessPoll(client, reader, await readFreshness(client));
  }

  /** Read from the clock each time, so it is right even just after the process was suspended. */
  get current(): Freshness {
    const silentMs = this.#sinceLastMs();
    const fault =
      this.#reader.fault ?? (silentMs > MOST_SILENCE_MS ? (this.#error ?? 'it does not answer') : undefined);
    if (fault === undefined) return this.#last;
    return outdated(this.#last, silentMs, `The hub's API server cannot be read: ${messageOf(fault)}.`);
  }

  /** As {@link current}, but its age stays until its cause changes. A log then gets one line, and not one a second. */
  get lastChange(): Freshness {
    const { current } = this;
    if (!this.#lastChange || this.#lastChange.cause !== current.cause) this.#lastChange = current;
    return this.#lastChange;
  }

  async #run(): Promise<void> {
    const { stopped } = this.#reader;
    for (await sleep(POLL_MS, stopped); !stopped.aborted; await sleep(POLL_MS, stopped)) {
      try {
        const answer = await readFreshness(this.#client, MOST_SILENCE_MS);
        this.#error = undefined;
        if (this.#reader.fault) continue;
        if (answer.state !== this.#last.state) this.#reader.wake();
        [this.#last, this.#sinceLastMs] = [answer, stopwatch()];
      } catch (error) {
        this.#error = error;
      }
    }
  }
}
