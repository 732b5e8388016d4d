import type { Line } from './table.ts';
import { paint, renderText, textOf } from './terminal.ts';

/** Cuts a line to a width, so that it takes exactly one row of the terminal. */
function fit(line: Line, width: number): Line {
  let left = width;
  return line.map((part) => {
    const text = textOf(part).slice(0, Math.max(0, left));
    left -= text.length;
    return typeof part === 'string' ? text : paint(part.tone, text);
  });
}

/** A view that changes. A terminal shows only the latest frame; a pipe or a log gets each in turn. */
export class Screen {
  readonly #stream: NodeJS.WriteStream;
  readonly #dumb: boolean;
  #shown = '';
  #rows = 0;

  constructor(stream: NodeJS.WriteStream, terminal: string | undefined = process.env['TERM']) {
    this.#dumb = terminal === 'dumb';
    this.#stream = stream;
  }

  get redraws(): boolean {
    const { isTTY, rows, columns } = this.#stream;
    return isTTY && rows > 2 && columns > 0 && !this.#dumb;
  }

  show(frame: readonly Line[]): void {
    const lines = this.redraws ? this.#fitted(frame) : frame;
    const text = lines.map((line) => `${renderText(line, this.#stream)}\n`).join('');
    if (text === this.#shown) return;
    const erase = this.#rows > 0 ? `\x1b[${this.#rows}F\x1b[J` : '';
    const gap = this.#rows > 1 ? '\n' : '';
    this.#stream.write((this.redraws ? erase : gap) + text);
    [this.#shown, this.#rows] = [text, lines.length];
  }

  #fitted(frame: readonly Line[]): Line[] {
    const { rows, columns } = this.#stream;
    const more: Line = [paint('faint', `… ${frame.length - rows + 2} more lines`)];
    return (frame.length < rows ? frame : [...frame.slice(0, rows - 2), more]).map((line) => fit(line, columns - 1));
  }
}
