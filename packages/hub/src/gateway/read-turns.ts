import type { Readable } from 'node:stream';
import { Slice } from '@skein/kube';

/**
 * Lets agents' streams take turns at being read. After a change of leader a whole fleet reports at once, and reading all
 * that has arrived without a break would keep the hub from renewing its lease and answering pings.
 */
export class ReadTurns {
  readonly #waiting = new Set<Readable>();
  readonly #slice = new Slice(() => this.#read());

  /** From now on, the stream emits `data` only in its turn. */
  add(stream: Readable): void {
    stream.on('readable', () => {
      this.#waiting.add(stream);
      this.#read();
    });
  }

  #read(): void {
    for (const stream of this.#waiting) {
      if (this.#slice.isOver()) return;
      this.#waiting.delete(stream);
      // It has buffered only a few messages, and asks for more in the background.
      while (stream.read() !== null);
    }
  }
}
