import { setTimeout as delay } from 'node:timers/promises';
import type { Interpreter } from '@skein/interpreter';
import { groupKindOf, messageOf } from '@skein/kube';
import pLimit from 'p-limit';
import type { LimitFunction } from 'p-limit';
import type { Answer, HookAnswers, HookCall } from '../model/hooks.ts';
import { HOOKS } from '../model/timing.ts';

const CALLS_PER_KIND = 8;

interface Entry extends Answer<unknown> {
  groupKind: string;
  /** Kept until the call has succeeded, so that it can be made again. */
  call?: HookCall | undefined;
  /** Set while the call runs. */
  running?: Promise<void> | undefined;
  failedAtMs?: number;
  /** The last pass that used this entry. */
  pass: number;
}

function invoke(interpreter: Interpreter, call: HookCall): Promise<unknown> {
  if (call.operation === 'reviseReplicas') return interpreter.reviseReplicas(call.object, call.replicas);
  return interpreter[call.operation](call.object);
}

/**
 * Calls scripts and webhooks for one placement and keeps their answers, so that a slow or broken one delays only its
 * own objects.
 */
export class HookCaller {
  readonly #interpreter: Interpreter;
  readonly #onLateAnswer: () => void;
  readonly #patienceMs: number;
  readonly #entries = new Map<string, Entry>();
  /** By `group/Kind`. */
  readonly #limits = new Map<string, LimitFunction>();
  #pass = 0;
  #patience: Promise<void> | undefined;

  constructor(interpreter: Interpreter, onLateAnswer: () => void, patienceMs: number = HOOKS.patienceMs) {
    this.#interpreter = interpreter;
    this.#onLateAnswer = onLateAnswer;
    this.#patienceMs = patienceMs;
  }

  get answers(): HookAnswers {
    return this.#entries;
  }

  /** Begins one reconcile, and forgets the answers that recent ones did not use. */
  beginPass(): void {
    for (const [id, entry] of this.#entries)
      if (!entry.running && entry.pass < this.#pass - 1) this.#entries.delete(id);
    if (this.#entries.size === 0) this.#limits.clear();
    this.#pass++;
    this.#patience = undefined;
  }

  /** Keeps the answers that a plan has used, and repeats the failed calls among them that are due. */
  noteUsed(ids: Iterable<string>): void {
    for (const id of ids) {
      const entry = this.#entries.get(id);
      if (!entry) continue;
      entry.pass = this.#pass;
      if (entry.call && !entry.running && Date.now() - (entry.failedAtMs ?? 0) >= HOOKS.retryMs)
        void this.#start(entry, entry.call).then(this.#onLateAnswer);
    }
  }

  forget(groupKind: string): void {
    for (const [id, entry] of this.#entries) if (entry.groupKind === groupKind) this.#entries.delete(id);
  }

  /** Resolves when every call has ended, or this pass has waited long enough. Each then has an entry in `answers`. */
  async call(calls: readonly HookCall[]): Promise<void> {
    if (calls.length === 0) return;
    const started = calls.map((call) => {
      const entry: Entry = { groupKind: groupKindOf(call.object), call, pass: this.#pass };
      this.#entries.set(call.id, entry);
      return { entry, running: this.#start(entry, call) };
    });
    this.#patience ??= delay(this.#patienceMs, undefined, { ref: false });
    await Promise.race([Promise.all(started.map(({ running }) => running)), this.#patience]);
    for (const { entry, running } of started) if (entry.running === running) void running.then(this.#onLateAnswer);
  }

  #start(entry: Entry, call: HookCall): Promise<void> {
    const limit = this.#limits.get(entry.groupKind) ?? pLimit(CALLS_PER_KIND);
    this.#limits.set(entry.groupKind, limit);
    const end = (outcome: Partial<Entry>): void => {
      // Passes may have gone by during the call, and the next one must still find its answer.
      Object.assign(entry, outcome, { running: undefined, pass: this.#pass });
    };
    entry.running = limit(invoke, this.#interpreter, call).then(
      (is) => end({ value: { is }, error: undefined, call: undefined }),
      (error: unknown) => end({ error: messageOf(error), failedAtMs: Date.now() }),
    );
    return entry.running;
  }
}
