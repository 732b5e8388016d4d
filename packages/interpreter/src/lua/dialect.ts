// Scripts are written for Karmada's Lua 5.1 and run on Lua 5.4. Where no library function can make up the difference,
// their text is rewritten, keeping every line where it was. `library.lua` supplies what the rewritten text calls.
import luaparse, { type Node, type TableConstructorExpression } from 'luaparse';

type Edit = [start: number, end: number, text: string];

function rangeOf(node: object): [number, number] {
  return (node as { range: [number, number] }).range;
}

function wrap(node: object, before: string, after: string): Edit[] {
  const [start, end] = rangeOf(node);
  return [
    [start, start, before],
    [end, end, after],
  ];
}

/** The key as a string literal, if it is a name or plain quoted text. */
function constantKey(field: TableConstructorExpression['fields'][number]): string[] {
  if (field.type === 'TableKeyString') return [`"${field.key.name}"`];
  if (field.type !== 'TableKey' || field.key.type !== 'StringLiteral') return [];
  return /^["'][^\\]*$/.test(field.key.raw) ? [field.key.raw] : [];
}

function editsFor(node: Node, strictEscapes: boolean): Edit[] {
  switch (node.type) {
    // Every number is a double, so nothing wraps around and a division by zero is no error.
    case 'NumericLiteral':
      return /^(\d+|0x[\da-f]+)$/i.test(node.raw) ? [[...rangeOf(node), `${node.raw}.0`]] : [];
    // An unknown escape stands for the character itself.
    case 'StringLiteral':
      if (strictEscapes || node.raw.startsWith('[')) return [];
      return [
        [
          ...rangeOf(node),
          node.raw.replaceAll(/\\([^])/g, (all, c: string) => (/[abfnrtv\d\\"'\r\n]/.test(c) ? all : c)),
        ],
      ];
    // 6/2 joins as "3", not "3.0".
    case 'BinaryExpression':
      if (node.operator !== '..') return [];
      return [node.left, node.right]
        .filter((operand) => operand.type !== 'StringLiteral')
        .filter((operand) => !(operand.type === 'BinaryExpression' && operand.operator === '..'))
        .flatMap((operand) => wrap(operand, ' __text(', ')'));
    // pairs() gives keys in the order in which they were added.
    case 'TableConstructorExpression': {
      const keys = node.fields.flatMap(constantKey).map((key) => `,${key}`);
      return wrap(node, ' __ordered(', `${keys.join('')})`);
    }
    case 'TableCallExpression':
      return wrap(node.arguments, '(', ')');
    default:
      return [];
  }
}

function parse(source: string, luaVersion: '5.1' | '5.2'): Edit[] {
  const nodes = new Set<Node>();
  luaparse.parse(source, { luaVersion, ranges: true, comments: false, onCreateNode: (node) => nodes.add(node) });
  // Nodes arrive from the inside out, and an outer opening goes before an inner one at the same place.
  const edits = [...nodes].flatMap((node) => editsFor(node, luaVersion !== '5.1'));
  const opens = ([start, end, text]: Edit): boolean => start === end && text.endsWith('(');
  const closings = edits.filter((edit) => edit[0] === edit[1] && !opens(edit));
  const replacements = edits.filter(([start, end]) => start !== end);
  return [...closings, ...edits.filter(opens).reverse(), ...replacements].sort((a, b) => a[0] - b[0]);
}

/** Throws a SyntaxError that gives the line. */
export function toLua54(source: string): string {
  let edits: Edit[];
  try {
    edits = parse(source, '5.1');
  } catch {
    // Karmada's Lua also has `goto`.
    edits = parse(source, '5.2');
  }
  let [result, at] = ['', 0];
  for (const [start, end, text] of edits) {
    result += source.slice(at, start) + text;
    at = end;
  }
  return result + source.slice(at);
}
