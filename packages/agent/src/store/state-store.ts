import { backoffMs, messageOf, type KubeClient, type Log } from '@skein/kube';
import { PageSecrets, SupersededError } from './page-secrets.ts';
import { decodePage, encodePage, type Item } from './page.ts';

/** A page takes new keys up to these limits, so one change costs the same however much is stored. */
const PAGE_KEYS = 128;
const PAGE_BYTES = 256 * 1024;
const BATCH_MS = 500;
const WRITES_AT_ONCE = 4;

/** What the inventory needs of its storage. */
export interface Store {
  /** The key's value has changed or gone. `bytes` is roughly its size. */
  touch(key: string, bytes: number): void;
  /** Whether the key has a change that is not stored yet. */
  isPending(key: string): boolean;
  /** Resolves once every change made before the call is stored. */
  flush(): Promise<void>;
}

interface Page {
  number: number;
  /** Key to its size. */
  keys: Map<string, number>;
  bytes: number;
}

export interface StateStoreOptions {
  client: KubeClient;
  namespace: string;
  /** The hub's label value. Each hub's state is stored separately. */
  hub: string;
  log: Log;
}

/** Keys and values in pages, written in batches. A key stays on its page, so each value changes atomically. */
export class StateStore implements Store {
  readonly #secrets: PageSecrets;
  readonly #log: Log;
  readonly #pages: Page[] = [];
  readonly #pageOf = new Map<string, Page>();
  readonly #superseded = new AbortController();
  #valueOf: (key: string) => unknown = () => undefined;
  #dirty = new Map<string, Page>();
  #writing = new Map<string, Page>();
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;
  #closed = false;

  constructor({ client, namespace, hub, log }: StateStoreOptions) {
    this.#secrets = new PageSecrets(client, namespace, hub);
    this.#log = log;
  }

  /** Aborts when another process has written. Nothing more is stored after that. */
  get superseded(): AbortSignal {
    return this.#superseded.signal;
  }

  /** `valueOf` gives a key's present value whenever its page is written; `undefined` removes the key. */
  async load(valueOf: (key: string) => unknown): Promise<Item[]> {
    this.#valueOf = valueOf;
    const loaded: Item[] = [];
    for (const [number, parts] of await this.#secrets.readAll()) {
      const secret = this.#secrets.nameOf(number);
      const page = this.#addPage(number);
      const items = decodePage(secret, parts);
      if (!items) this.#log.error('a page of the stored state is damaged; the hub will send it again', { secret });
      for (const item of items ?? []) {
        // Two processes can each put a new key on a different page. The second copy is dropped.
        if (this.#pageOf.has(item[0])) this.#dirty.set(`duplicate on ${number}`, page);
        else loaded.push(item);
        if (!this.#pageOf.has(item[0])) this.#place(item[0], page, JSON.stringify(item).length);
      }
    }
    return loaded;
  }

  touch(key: string, bytes: number): void {
    const hasRoom = (page: Page): boolean =>
      page.keys.size === 0 || (page.keys.size < PAGE_KEYS && page.bytes + bytes <= PAGE_BYTES);
    const page = this.#pageOf.get(key) ?? this.#pages.find(hasRoom) ?? this.#addPage();
    this.#place(key, page, bytes);
    this.#dirty.set(key, page);
    this.#flushIn(BATCH_MS);
  }

  isPending(key: string): boolean {
    return this.superseded.aborted || this.#dirty.has(key) || this.#writing.has(key);
  }

  flush(): Promise<void> {
    if (this.#next) return this.#next;
    this.#next = this.#running.then(() => {
      this.#next = undefined;
      return this.#writeBatch();
    });
    this.#running = this.#next.catch(() => {});
    return this.#next;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    if (!this.superseded.aborted) await this.flush();
  }

  #addPage(number: number = Math.max(-1, ...this.#pages.map((page) => page.number)) + 1): Page {
    const page = { number, keys: new Map<string, number>(), bytes: 0 };
    this.#pages.push(page);
    return page;
  }

  #place(key: string, page: Page, bytes: number): void {
    page.bytes += bytes - (page.keys.get(key) ?? 0);
    page.keys.set(key, bytes);
    this.#pageOf.set(key, page);
  }

  #flushIn(delayMs: number): void {
    if (this.#closed) return;
    // A failed batch has been logged, and has set the next try.
    this.#timer ??= setTimeout(() => void this.flush().catch(() => {}), delayMs);
  }

  async #writeBatch(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.superseded.throwIfAborted();
    this.#writing = this.#dirty;
    this.#dirty = new Map();
    const pages = [...new Set(this.#writing.values())];
    const errors: unknown[] = [];
    const writeSome = async (): Promise<void> => {
      for (let page; errors.length === 0 && (page = pages.shift());) {
        await this.#writePage(page).catch((error: unknown) => errors.push(error));
      }
    };
    await Promise.all(Array.from({ length: WRITES_AT_ONCE }, writeSome));
    for (const [key, page] of this.#writing) {
      if (errors.length > 0) this.#dirty.set(key, page);
      else if (!this.#dirty.has(key) && this.#valueOf(key) === undefined) this.#forget(key, page);
    }
    this.#writing = new Map();
    if (errors.length > 0) this.#fail(errors.find((error) => error instanceof SupersededError) ?? errors[0]);
    this.#failures = 0;
  }

  async #writePage({ number, keys }: Page): Promise<void> {
    const items = [...keys.keys()].map((key): Item => [key, this.#valueOf(key)]);
    await this.#secrets.write(number, await encodePage(items.filter(([, value]) => value !== undefined)));
  }

  #forget(key: string, page: Page): void {
    page.bytes -= page.keys.get(key) ?? 0;
    page.keys.delete(key);
    this.#pageOf.delete(key);
  }

  #fail(cause: unknown): never {
    const error = new Error(`the agent cannot store its state: ${messageOf(cause)}`, { cause });
    if (cause instanceof SupersededError) {
      this.#log.warn(`${cause.message}; loading the state again`);
      this.#superseded.abort(error);
    } else {
      if (this.#failures === 0) this.#log.warn(error.message);
      this.#flushIn(backoffMs(++this.#failures, BATCH_MS, 5000));
    }
    throw error;
  }
}
