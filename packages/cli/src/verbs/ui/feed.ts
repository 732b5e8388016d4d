import type { Writable } from 'node:stream';
import { messageOf, type KubeClient } from '@skein/kube';
import { readFleet } from '../../fleet/fleet-view.ts';
import { LiveReader } from '../../fleet/reader.ts';
import type { Scope } from '../../fleet/records.ts';
import type { FleetEvent } from '../../fleet/views.ts';

const TICK_MS = 5000;

/** One set of watches, whatever the number of pages. Each gets the whole view, a JSON line at a time. */
export class Feed {
  readonly #stopped = new AbortController();
  /** The open pages, each with the last line that it was sent. */
  readonly #pages = new Map<Writable, string>();
  #latest = '';

  /** Resolves once there is a view, and rejects if the first read fails. */
  start(client: KubeClient, scope: Scope): Promise<void> {
    return new Promise((resolve, reject) => void this.#follow(client, scope, resolve).catch(reject));
  }

  add(page: Writable): void {
    this.#pages.set(page, '');
    page.on('drain', () => this.#send(page)).on('close', () => this.#pages.delete(page));
    this.#send(page);
  }

  stop(): void {
    this.#stopped.abort();
  }

  async #follow(client: KubeClient, scope: Scope, onView: () => void): Promise<void> {
    const reader = new LiveReader(client);
    const event: FleetEvent = { server: client.server };
    for await (const _ of reader.looks(this.#stopped.signal, TICK_MS)) {
      try {
        event.fleet = await readFleet(reader, scope);
        event.fault = reader.fault ? messageOf(reader.fault) : undefined;
      } catch (error) {
        if (!event.fleet) throw error;
        event.fault = messageOf(error);
      }
      this.#latest = `${JSON.stringify(event)}\n`;
      for (const page of this.#pages.keys()) this.#send(page);
      onView();
    }
  }

  /** A slow page skips views instead of queueing them. */
  #send(page: Writable): void {
    if (page.writableNeedDrain || this.#pages.get(page) === this.#latest) return;
    this.#pages.set(page, this.#latest);
    page.write(this.#latest);
  }
}
