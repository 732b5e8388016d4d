import { parseJson } from './json.ts';

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
/** The nesting depth of a list's items: inside the list object, and inside its `items`. */
const AMONG_ITEMS = 2;

/** Parses the JSON of a list as it arrives, so that one of any length is never held as text. */
export class ListReader<T> {
  /** The list's own text, without its items. */
  readonly #frame: Buffer[] = [];
  #item: Buffer[] = [];
  #depth = 0;
  #inItems = false;
  #inString = false;
  #escaped = false;

  /** Returns the items that end in this chunk. */
  push(chunk: Buffer): T[] {
    const items: T[] = [];
    let from = 0;
    for (let at = this.#nextBracket(chunk, 0); at < chunk.length; at = this.#nextBracket(chunk, at + 1)) {
      const byte = chunk[at];
      const opens = byte === OPEN_LIST || byte === OPEN_OBJECT;
      const inside = opens ? ++this.#depth : this.#depth--;
      if (inside === AMONG_ITEMS && (byte === OPEN_LIST || byte === CLOSE_LIST)) {
        this.#inItems = opens;
        if (opens) this.#frame.push(Buffer.from(chunk.subarray(from, at + 1)));
        from = at;
      } else if (inside === AMONG_ITEMS + 1 && this.#inItems) {
        if (opens) from = at;
        else items.push(parseJson<T>(Buffer.concat([...this.#item, chunk.subarray(from, at + 1)]).toString()));
        this.#item = [];
      }
    }
    if (!this.#inItems) this.#frame.push(chunk.subarray(from));
    else if (this.#depth > AMONG_ITEMS) this.#item.push(chunk.subarray(from));
    return items;
  }

  /** The list's metadata. Throws if the text was cut short. */
  end(): { resourceVersion?: string; continue?: string } {
    return parseJson<{ metadata?: object }>(Buffer.concat(this.#frame).toString()).metadata ?? {};
  }

  #nextBracket(chunk: Buffer, from: number): number {
    let at = from;
    let inString = this.#inString;
    let escaped = this.#escaped;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT || byte === OPEN_LIST || byte === CLOSE_LIST) break;
    }
    this.#inString = inString;
    this.#escaped = escaped;
    return at;
  }
}
