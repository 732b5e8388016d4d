// A thread that runs scripts, one at a time. The pool ends it when one overruns.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parentPort } from 'node:worker_threads';
import { messageOf, ownField } from '@skein/kube';
import { LuaFactory } from 'wasmoon';
import { MEMORY_MIB, type Reply } from '../hooks/pool.ts';
import { toLua54 } from './dialect.ts';
import { KUBE_LIBRARY } from './kube-library.ts';
import { numberText, toLua } from './values.ts';

export interface LuaCall {
  source: string;
  /** The function to call. Without one, the script itself answers, and its global `obj` is the one parameter. */
  name?: string;
  /** Without them, the script is only loaded. */
  parameters?: unknown[];
}

const MOST_REMEMBERED = 256;

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

const HOSTED: typeof KUBE_LIBRARY = {
  ...KUBE_LIBRARY,
  numberText: (value) => numberText(Number(value)),
  utcSeconds(...fields) {
    const [year = NaN, month = NaN, ...rest] = fields.map((field) => Number(field ?? NaN));
    const timeMs = Date.UTC(year, month - 1, ...(rest as [number, number, number, number]));
    if (Number.isNaN(timeMs)) throw new Error('a date needs a year, a month and a day');
    return timeMs / 1000;
  },
};

function host(name: string, json: string): string {
  try {
    const values = JSON.parse(json) as unknown[];
    return toLua(ownField(HOSTED, name)?.(...values));
  } catch (error) {
    return `nil,${toLua(messageOf(error))}`;
  }
}

// A bundle has the VM beside it. From source, wasmoon finds its own.
const factory = new LuaFactory(existsSync(beside('glue.wasm')) ? beside('glue.wasm') : undefined);
const engine = await factory.createEngine({ enableProxy: false, traceAllocations: true });
engine.global.set('host', host);
engine.global.set('librarySource', readFileSync(beside('library.lua'), 'utf8'));
engine.doStringSync(readFileSync(beside('runtime.lua'), 'utf8'));
engine.global.setMemoryMax(MEMORY_MIB * 2 ** 20);

const rewritten = new Map<string, string>();

function rewrite(source: string): string {
  if (rewritten.size >= MOST_REMEMBERED) rewritten.clear();
  const text = rewritten.get(source) ?? toLua54(source);
  rewritten.set(source, text);
  return text;
}

function answer({ source, name, parameters }: LuaCall): Reply<unknown[]> {
  try {
    const [json] = engine.global.call('run', rewrite(source), name ?? false, parameters?.map(toLua).join(',') ?? false);
    const reply = JSON.parse(json as string) as unknown[] | string;
    if (typeof reply !== 'string') return { results: reply };
    if (reply !== 'not enough memory') return { error: reply };
    return { error: `the script needs more than ${MEMORY_MIB} MiB`, spent: true };
  } catch (error) {
    if (error instanceof SyntaxError) return { error: error.message.replace(/^\[(\d+):\d+\]/, 'script:$1:') };
    return { error: `the script could not be run: ${messageOf(error)}`, spent: true };
  } finally {
    engine.global.setTop(0);
  }
}

parentPort?.on('message', (call: LuaCall) => parentPort?.postMessage(answer(call)));
parentPort?.postMessage('ready');
