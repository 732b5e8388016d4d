import { hash } from 'node:crypto';
import type { Writable } from 'node:stream';
import { messageOf, type KubeClient } from '@skein/kube';
import { readFleet } from '../../fleet/fleet-view.ts';
import { FreshnessPoll } from '../../fleet/freshness-poll.ts';
import { outdated, stopwatch } from '../../fleet/freshness.ts';
import { readOverview } from '../../fleet/overview.ts';
import { LiveReader } from '../../fleet/reader.ts';
import type { Scope } from '../../fleet/records.ts';
import type { FleetEvent, FleetUpdate, FleetView } from '../../fleet/views.ts';

const TICK_MS = 2000;

/** A digest and not a count, because a page can outlive the process that served it. */
function versionOf(fleet: FleetView): string {
  return hash('sha256', JSON.stringify(fleet), 'base64url');
}

function ifWhole(fleet: FleetView): FleetView | undefined {
  return fleet.placements.some(({ clustersOmitted }) => clustersOmitted) ? undefined : fleet;
}

/** The latest view of the fleet, from one set of watches, whatever the number of pages. */
export class Feed {
  readonly #server: string;
  readonly #reader: LiveReader;
  readonly #poll: FreshnessPoll;
  readonly #stopped = new AbortController();
  /** The open streams, each with the last line that it was sent. */
  readonly #streams = new Map<Writable, string>();
  #fleet: FleetView;
  /** With every copy, for the streams. In a large fleet it is read only while one is open. */
  #whole: FleetView | undefined;
  #version: string;
  #sinceReadMs = stopwatch();
  #fault: string | undefined;

  private constructor(server: string, reader: LiveReader, poll: FreshnessPoll, fleet: FleetView) {
    this.#server = server;
    this.#reader = reader;
    this.#poll = poll;
    this.#fleet = fleet;
    this.#whole = ifWhole(fleet);
    this.#version = versionOf(fleet);
  }

  /** Rejects if the first read fails. */
  static async start(client: KubeClient, scope: Scope): Promise<Feed> {
    const reader = new LiveReader(client, { quickStart: true });
    try {
      const [fleet, poll] = await Promise.all([readOverview(reader, scope), FreshnessPoll.start(client, reader)]);
      const feed = new Feed(client.server, reader, poll, fleet);
      void feed.#follow(scope);
      return feed;
    } catch (error) {
      reader.stop();
      throw error;
    }
  }

  /** The answer to a page that has this version of the view. */
  update(have?: string): FleetUpdate {
    const { current } = this.#poll;
    return {
      server: this.#server,
      freshness: this.#fault ? outdated(current, this.#sinceReadMs(), this.#fault) : current,
      version: this.#version,
      fleet: have === this.#version ? undefined : this.#fleet,
    };
  }

  /** Writes the whole view as a line of JSON, now and after each change. */
  stream(output: Writable): void {
    this.#streams.set(output, '');
    output.on('drain', () => this.#send(output)).on('close', () => this.#streams.delete(output));
    if (!this.#whole) this.#reader.wake();
    this.#send(output);
  }

  stop(): void {
    this.#stopped.abort();
  }

  async #follow(scope: Scope): Promise<void> {
    const reader = this.#reader;
    for await (const _ of reader.looks(this.#stopped.signal, TICK_MS)) {
      try {
        this.#fleet = await readOverview(reader, scope);
        this.#version = versionOf(this.#fleet);
        this.#whole = ifWhole(this.#fleet) ?? (this.#streams.size > 0 ? await readFleet(reader, scope) : undefined);
        reader.stopUnread();
        [this.#fault, this.#sinceReadMs] = [undefined, stopwatch()];
      } catch (error) {
        this.#fault = `The fleet cannot be read: ${messageOf(error)}.`;
      }
      for (const output of this.#streams.keys()) this.#send(output);
    }
  }

  /** A slow reader skips views instead of queueing them. */
  #send(output: Writable): void {
    const { server, freshness } = this.update();
    const fault = freshness.state === 'Old' ? freshness.cause : undefined;
    // A stream's first line waits for the whole view, unless that cannot be read.
    if (!this.#whole && !this.#fault) return;
    const event: FleetEvent = { server, fleet: this.#whole, fault };
    const line = `${JSON.stringify(event)}\n`;
    if (output.writableNeedDrain || this.#streams.get(output) === line) return;
    this.#streams.set(output, line);
    output.write(line);
  }
}
