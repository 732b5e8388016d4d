import { setTimeout as delay } from 'node:timers/promises';
import type { Interpreter } from '@skein/interpreter';
import { messageOf } from '@skein/kube';
import pLimit, { type LimitFunction } from 'p-limit';

/** How long one pass over a placement waits for hooks, in all. Later answers start another pass. */
const PATIENCE_MS = 500;
export const HOOK_RETRY_MS = 5000;
const CALLS_PER_KIND = 8;

/** Neither field is set while the hook is still running. */
export interface Answer<T> {
  value?: { is: T };
  error?: string;
}

interface Entry extends Answer<unknown> {
  /** Set while a call runs. */
  running?: Promise<void> | undefined;
  failedAt?: number;
  groupKind: string;
  pass: number;
}

/** Asks the interpreter on behalf of one placement, so that a slow or broken hook holds up only its own objects. */
export class HookMemo {
  readonly #interpreter: Interpreter;
  readonly #onLateAnswer: () => void;
  readonly #entries = new Map<string, Entry>();
  readonly #limits = new Map<string, LimitFunction>();
  readonly #patienceMs: number;
  #pass = 0;
  #patience: Promise<void> | undefined;

  constructor(interpreter: Interpreter, onLateAnswer: () => void, patienceMs: number = PATIENCE_MS) {
    this.#patienceMs = patienceMs;
    this.#interpreter = interpreter;
    this.#onLateAnswer = onLateAnswer;
  }

  /** Forgets answers that recent passes did not ask for. */
  beginPass(): void {
    for (const [id, entry] of this.#entries)
      if (!entry.running && entry.pass < this.#pass - 1) this.#entries.delete(id);
    this.#pass++;
    this.#patience = undefined;
  }

  forget(groupKind: string): void {
    for (const [id, entry] of this.#entries) if (entry.groupKind === groupKind) this.#entries.delete(id);
  }

  /** `id` names the question, with a digest of its input. */
  async ask<T>(groupKind: string, id: string, call: (interpreter: Interpreter) => Promise<T>): Promise<Answer<T>> {
    if (!this.#interpreter.hasHooks(groupKind)) {
      return call(this.#interpreter).then(
        (is) => ({ value: { is } }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
    }
    const entry = this.#entries.get(id) ?? { groupKind, pass: 0 };
    this.#entries.set(id, entry);
    entry.pass = this.#pass;
    if (!entry.value && !entry.running && Date.now() - (entry.failedAt ?? 0) >= HOOK_RETRY_MS) {
      const running = this.#call(entry, call);
      entry.running = running;
      if (!entry.error)
        await Promise.race([running, (this.#patience ??= delay(this.#patienceMs, undefined, { ref: false }))]);
      if (entry.running === running) void running.then(this.#onLateAnswer);
    }
    return { value: entry.value, error: entry.error } as Answer<T>;
  }

  async #call(entry: Entry, call: (interpreter: Interpreter) => Promise<unknown>): Promise<void> {
    const { groupKind } = entry;
    const limit = this.#limits.get(groupKind) ?? pLimit(CALLS_PER_KIND);
    this.#limits.set(groupKind, limit);
    try {
      entry.value = { is: await limit(call, this.#interpreter) };
      delete entry.error;
    } catch (error) {
      entry.error = messageOf(error);
      entry.failedAt = Date.now();
    }
    entry.running = undefined;
    // Passes that selected nothing may have gone by meanwhile, and the next must still find the answer.
    entry.pass = this.#pass;
  }
}
