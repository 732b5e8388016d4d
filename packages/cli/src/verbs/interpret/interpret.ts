import { answerRequest, Interpreters, readCrd } from '@skein/interpreter';
import { CRDS, messageOf, parseJson, stringifyJson } from '@skein/kube';
import { displayName, readText } from '../../files/text.ts';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';
import { unicodeEscape, UNPRINTABLE } from '../../shell/terminal.ts';
import { readSources, type Source } from './definitions.ts';

async function load(interpreters: Interpreters, sources: Source[]): Promise<void> {
  const names = new Set<string>();
  for (const source of sources) {
    if ('other' in source) {
      const { value, where } = source.other;
      if (value.kind !== CRDS.kind)
        throw invalid(`${where}: a ${value.kind} of ${value.apiVersion} is neither an interpreter nor a CRD`);
      const { groupKind, scale, shape } = readCrd(value);
      interpreters.setScale(groupKind, scale);
      interpreters.setStatusShape(groupKind, shape);
      continue;
    }
    const { where } = source;
    for (const { metadata, spec } of source.interpreters) {
      const at = where.endsWith(`: ${metadata.name}`) ? where : `${where}: ${metadata.name}`;
      // A problem is only a warning, since the interpreter's other operations would still run on a hub.
      for (const problem of await interpreters.problems(spec)) warn(`${at}: ${problem}`);
      const name = names.has(metadata.name) ? `${metadata.name} (${where})` : metadata.name;
      names.add(name);
      interpreters.setDefinition(name, spec);
    }
  }
}

async function answerLine(interpreters: Interpreters, line: string, where: string): Promise<object> {
  let request: unknown;
  try {
    request = parseJson(line);
  } catch {
    return { error: `${where}: this is not JSON: give one whole request a line` };
  }
  return answerRequest(interpreters, request).catch((error: unknown) => ({ error: `${where}: ${messageOf(error)}` }));
}

/** A request that fails gets an `error` for its answer, so answers always line up with requests. */
export async function interpret(files: string[], requestsFile: string): Promise<void> {
  // No cool-down: each request is answered on its own, however many timed out before it.
  const interpreters = new Interpreters({ cooldownMs: 0 });
  try {
    const sources = await readSources(files);
    if (files.length > 0 && sources.length === 0)
      throw invalid(`there is no document in ${files.map(displayName).join(', ')}`);
    await load(interpreters, sources);
    for (const [i, line] of (await readText(requestsFile)).split('\n').entries()) {
      if (line.trim() === '') continue;
      const answer = await answerLine(interpreters, line, `${displayName(requestsFile)}:${i + 1}`);
      process.stdout.write(`${stringifyJson(answer).replaceAll(UNPRINTABLE, unicodeEscape)}\n`);
    }
  } finally {
    interpreters.close();
  }
}
