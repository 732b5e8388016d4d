import { stringifyJson } from '@skein/kube';
import { stringify } from 'yaml';
import { table, type Cell, type Line } from './table.ts';
import { paint, renderText, unicodeEscape, UNPRINTABLE, type Text } from './terminal.ts';

export type DataFormat = 'json' | 'yaml';

/** One line of the answer, on standard output. Control characters are neutralised. */
export function print(...parts: Text[]): void {
  process.stdout.write(`${renderText(parts, process.stdout)}\n`);
}

export function printLines(lines: readonly Line[]): void {
  process.stdout.write(lines.map((line) => `${renderText(line, process.stdout)}\n`).join(''));
}

export function printTable(headings: readonly string[], rows: readonly (readonly Cell[])[]): void {
  printLines(table(headings, rows));
}

/** One line of progress or advice, on standard error. */
export function note(...parts: Text[]): void {
  process.stderr.write(`${renderText(parts, process.stderr)}\n`);
}

export function warn(message: string): void {
  note(paint('busy', 'warning:'), ` ${message}`);
}

/** Text that kubectl reads back as the same value, and that is safe for a terminal. It ends with a newline. */
export function formatData(value: unknown, format: DataFormat): string {
  const text = format === 'json' ? `${stringifyJson(value, 2)}\n` : toYaml(value);
  // Both formats have put such characters between double quotes, where an escape means the same.
  return text.replaceAll(UNPRINTABLE, unicodeEscape);
}

function toYaml(value: unknown): string {
  return stringify(value, {
    compat: 'yaml-1.1',
    lineWidth: 0,
    aliasDuplicateObjects: false,
    customTags: (tags) => [
      {
        tag: 'tag:yaml.org,2002:str',
        default: true,
        identify: (item) => typeof item === 'string' && needsQuotes(item),
        resolve: (text: string) => text,
        stringify: (item) => JSON.stringify(item.value),
      },
      ...tags,
    ],
  });
}

/**
 * Whether a string needs quotes that the library would omit: it has characters to escape, kubectl would read it as a
 * number, or it is a blank or indented block.
 */
function needsQuotes(text: string): boolean {
  return text.search(UNPRINTABLE) >= 0 || /^[-+.\d][\da-fA-FoOxX_.+-]*$|^(<<|=)$|^\s|[\ufeff\ufffe\uffff]/.test(text);
}

export function printData(value: unknown, format: DataFormat): void {
  process.stdout.write(formatData(value, format));
}

/** Objects in a form that `kubectl apply -f -` takes: YAML documents, or a JSON List. */
export function printObjects(objects: readonly unknown[], format: DataFormat): void {
  if (format === 'json') return printData({ apiVersion: 'v1', kind: 'List', items: objects }, format);
  process.stdout.write(objects.map((object) => formatData(object, format)).join('---\n'));
}

export function noteLines(lines: readonly Line[]): void {
  for (const line of lines) note(...line);
}
