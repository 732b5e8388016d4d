import { createHash } from 'node:crypto';
import type { KubeClient } from './client.ts';
import { ignoreCodes, messageOf } from './errors.ts';
import type { Log } from './log.ts';
import { timestamp, type KubeObject } from './object.ts';
import { EVENTS } from './resources.ts';

const REMEMBERED = 4096;
const BURST = 100;
const PER_SECOND = 5;
/** The part of the burst that only warnings may use, so that good news cannot crowd them out. */
const KEPT_FOR_WARNINGS = 25;

/**
 * Records Events. An Event is named after its object, reason and message, so a repeat is stored once, even across
 * restarts. Events are best effort: after a burst of 100, more than 5 a second are dropped.
 */
export class EventRecorder {
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #recorded = new Set<string>();
  #allowance = BURST;
  #allowanceAt = Date.now();

  constructor(client: KubeClient, log: Log) {
    this.#client = client;
    this.#log = log;
  }

  record(about: KubeObject, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { name, namespace, uid } = about.metadata;
    const hash = createHash('sha256').update(`${uid}\n${reason}\n${message}`).digest('hex').slice(0, 16);
    if (this.#recorded.has(hash) || !this.#allowed(type === 'Warning' ? 0 : KEPT_FOR_WARNINGS)) return;
    this.#recorded.add(hash);
    if (this.#recorded.size > REMEMBERED) this.#recorded.delete(this.#recorded.values().next().value ?? '');
    const now = timestamp();
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: `${about.kind.toLowerCase()}.${hash}`, namespace: namespace ?? 'default' },
      involvedObject: { apiVersion: about.apiVersion, kind: about.kind, name, namespace, uid },
      source: { component: this.#client.fieldManager },
      type,
      reason,
      message: message.slice(0, 1024),
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
    };
    this.#client
      .create(EVENTS, event)
      .catch(ignoreCodes(409))
      .catch((error: unknown) => this.#log.debug('an Event was not recorded', { reason, error: messageOf(error) }));
  }

  #allowed(kept: number): boolean {
    this.#allowance = Math.min(BURST, this.#allowance + ((Date.now() - this.#allowanceAt) / 1000) * PER_SECOND);
    this.#allowanceAt = Date.now();
    if (this.#allowance < kept + 1) return false;
    this.#allowance--;
    return true;
  }
}
