import { KUBECTL_SCALARS } from '@skein/hub';
import { messageOf, nestsDeeperThan, parseJson } from '@skein/kube';
import { LineCounter, parseAllDocuments } from 'yaml';
import { invalid } from '../shell/exit.ts';

/** A value from a user's file. */
export interface Located<T> {
  value: T;
  /** `FILE:LINE`, to begin a message with. */
  where: string;
}

const MAX_DEPTH = 200;
/** How often one anchor may be used, with nested aliases multiplied out. */
const MAX_ALIASES = 10_000;

/** One JSON object or several in a row, as `jq` prints them. `undefined` for anything else, which may yet be YAML. */
function parseJsonStream(text: string, name: string): Located<unknown>[] | undefined {
  const values: Located<unknown>[] = [];
  let [depth, start, line, startLine, inString] = [0, 0, 1, 1, false];
  for (let i = 0; i < text.length; i++) {
    const character = text.charAt(i);
    if (character === '\n') line++;
    else if (inString && character === '\\') i++;
    else if (depth > 0 && character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{') {
      if (depth++ === 0) [start, startLine] = [i, line];
    } else if (depth === 0) {
      if (character.trim() !== '') return undefined;
    } else if (character === '}' && --depth === 0) {
      try {
        values.push({ value: parseJson(text.slice(start, i + 1)), where: `${name}:${startLine}` });
      } catch {
        return undefined;
      }
    }
  }
  return depth === 0 ? values : undefined;
}

/** Mistakes that pasting introduces. The parser's own message would name only a symptom, so these name the cause. */
const PASTE_MISTAKES: [sign: RegExp, cause: string][] = [
  [/^\s*```/, 'this is a Markdown fence: remove it'],
  [/^\s*\/[/*]/, 'JSON has no comments, and those of YAML begin with #'],
  [/(^ *|:|-)\u00a0/, 'this line has a no-break space where a plain one belongs'],
  [/\{\{/, 'this looks like a template: render it first, as with "helm template"'],
];

function parseYaml(text: string, name: string): Located<unknown>[] {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${name}:${lineCounter.linePos(offset).line}`;
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    customTags: KUBECTL_SCALARS,
    merge: true,
    lineCounter,
    // A pretty error quotes the file, which may hold a Secret.
    prettyErrors: false,
    logLevel: 'silent',
  });
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const line = text.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
      throw invalid(`${at(error.pos[0])}: ${PASTE_MISTAKES.find(([sign]) => sign.test(line))?.[1] ?? error.message}`);
    }
    const where = at(document.contents?.range[0] ?? document.range[0]);
    try {
      const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
      return value === null || value === undefined ? [] : [{ value, where }];
    } catch (cause) {
      throw invalid(`${where}: ${messageOf(cause)}`, cause);
    }
  });
}

/** Every document of a YAML or JSON text, as kubectl reads it. Empty documents are left out. */
export function parseDocuments(text: string, name: string): Located<unknown>[] {
  const documents = parseJsonStream(text, name) ?? parseYaml(text, name);
  // This also catches an alias inside its own anchor, which nests without end.
  const deep = documents.find(({ value }) => nestsDeeperThan(value, MAX_DEPTH));
  if (deep) throw invalid(`${deep.where}: this is nested more than ${MAX_DEPTH} levels deep, or holds itself`);
  return documents;
}
