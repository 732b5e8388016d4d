import { styleText } from 'node:util';

export type Tone = 'good' | 'busy' | 'bad' | 'faint' | 'strong';

/** Text with its colour kept separately, so that Skein's escape sequences never mix with a user's text. */
export interface Painted {
  tone: Tone;
  text: string;
}

export type Text = string | Painted;

const STYLES = { good: 'green', busy: 'yellow', bad: 'red', faint: 'dim', strong: 'bold' } as const;

/** Control characters but tab and line feed, line separators, and the marks that reorder what a terminal shows. */
export const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function paint(tone: Tone, text: string): Painted {
  return { tone, text };
}

export function textOf(part: Text): string {
  return typeof part === 'string' ? part : part.text;
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes text safe for a terminal: what could move the cursor or change a setting is spelled out. */
export function printable(text: string): string {
  return text.replaceAll(UNPRINTABLE, unicodeEscape);
}

export function oneLine(text: string): string {
  return text
    .split(/[\t\n]/)
    .map((part) => part.trim())
    .filter(Boolean)
    .join(' ');
}

/** Colour goes only to a terminal that wants it; `NO_COLOR` is honoured. */
export function renderText(parts: readonly Text[], stream: NodeJS.WriteStream): string {
  const coloured = stream.isTTY && stream.hasColors();
  return parts
    .map((part) => {
      const text = printable(textOf(part));
      return coloured && typeof part !== 'string'
        ? styleText(STYLES[part.tone], text, { validateStream: false })
        : text;
    })
    .join('');
}

/** One word of a command line that is safe to paste into a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
