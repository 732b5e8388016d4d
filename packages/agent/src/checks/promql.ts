// Turns a check's text into the query that is sent. It is parsed with Prometheus's own grammar, so that a value can only
// ever be the text of a string, and no selector escapes a tenant's namespace.
import type { SyntaxNode } from '@lezer/common';
import { parser } from '@prometheus-io/lezer-promql';
import { QUERY_VARIABLE } from '@skein/common';

export interface Query {
  text: string;
  /** How far back its ranges read. */
  rangeMs: number;
  /** Its selectors that take each series' latest sample, however old, as they are first read. */
  instantSelectors: string[];
}

export interface QueryScope {
  variables: Readonly<Record<string, string>>;
  /** Every selector is narrowed to this value of the label `namespace`. */
  namespace?: string | undefined;
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5, y: 31_536e6 };
const MAX_QUERY_LENGTH = 32_768;
const WHOLE_STRING = /^(?:"(?:[^\\"]|\\.)*"|'(?:[^\\']|\\.)*'|`[^`]*`)$/;
const SUFFIXES = new Set(['MatrixSelector', 'SubqueryExpr', 'OffsetExpr', 'StepInvariantExpr']);

/** Text that takes the place of a part of the source. */
interface Edit {
  from: number;
  to: number;
  text: string;
}

function nodesOf(source: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  parser.parse(source).iterate({ enter: ({ node }) => void nodes.push(node) });
  const broken = nodes.find(
    ({ type, name, from, to }) =>
      type.isError || (name === 'StringLiteral' && !WHOLE_STRING.test(source.slice(from, to))),
  );
  if (!broken) return nodes;
  const hint = source.startsWith('${', broken.from) ? '; a variable works only inside quotes' : '';
  throw new Error(`the query is not valid PromQL at character ${broken.from + 1}${hint}`);
}

/** A string with its variables filled in. In a regular expression, a value matches only itself. */
function fillString(node: SyntaxNode, source: string, { variables }: QueryScope): string {
  const written = source.slice(node.from, node.to);
  const literal = written.startsWith('`') ? JSON.stringify(written.slice(1, -1)) : written;
  const operator = node.parent?.getChild('MatchOp');
  const isPattern = operator && source.slice(operator.from, operator.to).endsWith('~');
  return literal.replaceAll(QUERY_VARIABLE, (whole, escaped: string, name: string, at: number) => {
    if (escaped) return whole.slice(1);
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (value === undefined) throw new Error(`${whole} has no value for this cluster`);
    // An odd backslash would take the value's first character, and undo its escaping.
    if (/(?<!\\)(?:\\\\)*\\$/.test(literal.slice(0, at))) throw new Error(`${whole} cannot follow a backslash`);
    const text = isPattern ? value.replaceAll(/[\\.+*?()|[\]{}^$]/g, '\\$&') : value;
    return text.replaceAll(/["'\\\p{Cc}]/gu, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
  });
}

function confine(selector: SyntaxNode, namespace: string): Edit {
  const matcher = `namespace=${JSON.stringify(namespace)}`;
  const matchers = selector.getChild('LabelMatchers');
  if (!matchers) return { from: selector.to, to: selector.to, text: `{${matcher}}` };
  return { from: matchers.from + 1, to: matchers.from + 1, text: `${matcher},` };
}

function editOf(node: SyntaxNode, source: string, scope: QueryScope): Edit | undefined {
  const { name, from, to } = node;
  // Servers differ on what ends a comment, so none is sent.
  if (name === 'LineComment') return { from, to, text: '' };
  if (name === 'StringLiteral') return { from, to, text: fillString(node, source, scope) };
  if (scope.namespace === undefined) return undefined;
  if (name === 'Info') throw new Error("a Placement's query cannot use info(), which reads series of any namespace");
  return name === 'VectorSelector' ? confine(node, scope.namespace) : undefined;
}

function durationMs(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (!/^(\d+(ms|[smhdwy]))+$/.test(text)) throw new Error(`write ${text} as a plain duration, such as 5m`);
  return text
    .matchAll(/(\d+)([a-z]+)/g)
    .reduce((all, [, amount, unit = '']) => all + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

/** The ranges, offsets and times that apply to a selector. The grammar hangs one on a whole sum, and means its last term. */
function suffixesOf(selector: SyntaxNode): SyntaxNode[] {
  const suffixes: SyntaxNode[] = [];
  for (let node = selector.parent; node; node = node.parent) {
    if (!SUFFIXES.has(node.name)) continue;
    let operand = node.firstChild;
    while (operand && (SUFFIXES.has(operand.name) || operand.name === 'BinaryExpr' || operand.name === 'UnaryExpr'))
      operand = SUFFIXES.has(operand.name) ? operand.firstChild : operand.lastChild;
    if (operand && operand.from <= selector.from) suffixes.push(node);
  }
  return suffixes;
}

/** Throws, with the cause, if the text is no query that may be sent. */
export function prepareQuery(source: string, scope: QueryScope): Query {
  const nodes = nodesOf(source);
  const edits = nodes
    .flatMap((node) => editOf(node, source, scope) ?? [])
    .sort((a, b) => a.from - b.from || a.to - b.to);
  if (edits.reduce((all, { text }) => all + text.length, source.length) > MAX_QUERY_LENGTH)
    throw new Error(`the query is over ${MAX_QUERY_LENGTH} characters once its variables and namespace are filled in`);
  const edited = (from: number, to: number): string => {
    let [text, at] = ['', from];
    for (const edit of edits.filter((each) => each.from >= from && each.to <= to))
      [text, at] = [text + source.slice(at, edit.from) + edit.text, edit.to];
    return text + source.slice(at, to);
  };

  const selectors = nodes
    .filter(({ name }) => name === 'VectorSelector')
    .map((node) => {
      const suffixes = suffixesOf(node);
      const has = (name: string): boolean => suffixes.some((each) => each.name === name);
      const spans = suffixes.flatMap(
        (each) => each.getChild('DurationExpr') ?? each.getChild('OffsetDurationExpr') ?? [],
      );
      return {
        text: edited(node.from, node.to),
        shifted: has('OffsetExpr') || has('StepInvariantExpr'),
        instant: !has('MatrixSelector'),
        reachMs: spans.reduce((all, { from, to }) => all + durationMs(source.slice(from, to)), 0),
      };
    });
  // Beside a selector of the present, one with an offset is a baseline, which is meant to be from before the revision.
  const present = selectors.some(({ shifted }) => !shifted) ? selectors.filter(({ shifted }) => !shifted) : selectors;
  return {
    text: edited(0, source.length),
    rangeMs: Math.max(0, ...present.map(({ reachMs }) => reachMs)),
    instantSelectors: [
      ...new Set(
        present
          .filter(({ instant }) => instant)
          .map(({ text, reachMs }) => (reachMs > 0 ? `${text} offset ${Math.ceil(reachMs)}ms` : text)),
      ),
    ],
  };
}

/** A query that returns a sample if this one could read any that is older than `ageMs`. It uses Prometheus's clock alone. */
export function olderSamplesQuery({ instantSelectors }: Query, ageMs: number): string | undefined {
  const older = instantSelectors.map(
    (selector) => `count(time() - timestamp(${selector}) > ${Math.floor(ageMs) / 1000})`,
  );
  return older.join(' or ') || undefined;
}
