// Judges health by CEL expressions, in the order in which Flux tries them. Only the worker process loads this module.
import { Environment, EvaluationError, serialize, type ASTNode, type ParseResult } from '@marcbachmann/cel-js';
import type { CelHealth } from '@skein/common';
import type { HealthResult } from '../model/contract.ts';
import { HEALTHY, progressing, unhealthy } from '../model/interpretation.ts';

const ORDER = ['inProgress', 'failed', 'current'] as const;
const ABSENT = new Set(['no_such_key', 'unknown_variable', 'index_out_of_bounds']);

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
});

interface Expression {
  name: (typeof ORDER)[number];
  /** The source on one line. */
  text: string;
  evaluate: ParseResult;
}

/** The library's messages go on to draw the place of the error, over several lines. */
function failure(name: string, error: unknown): Error {
  const { summary, message } = error as Error & { summary?: string };
  return new Error(`${name}: ${summary ?? message}`);
}

function makesBytes(part: unknown): boolean {
  if (Array.isArray(part)) return part.some(makesBytes);
  if (typeof part !== 'object' || part === null) return false;
  const node = part as ASTNode;
  return part instanceof Uint8Array || (node.op === 'call' && node.args[0] === 'bytes') || makesBytes(node.args);
}

/** Throws for an expression that can never give an answer. */
export function compile(health: CelHealth): Expression[] {
  return ORDER.flatMap((name) => {
    const source = health[name];
    if (source === undefined) return [];
    try {
      const evaluate = environment.parse(source);
      // Bytes are kept outside the heap, where no limit would hold them.
      if (makesBytes(evaluate.ast)) throw new Error('bytes are not supported');
      const { error, type } = evaluate.check();
      if (error) throw error;
      if (type !== 'bool' && type !== 'dyn') throw new Error(`it must give true or false, not a ${type}`);
      return { name, text: source.trim().replaceAll(/\s+/g, ' '), evaluate };
    } catch (error) {
      throw failure(name, error);
    }
  });
}

/** Whole numbers are CEL's integers. Objects become maps, so that any key is only a key. */
function toCel(value: unknown): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  return new Map(Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, toCel(item)]])));
}

/** For an expression of the form `LIST.all(...)`: the list's source, if that list is empty. */
function emptyListOf({ evaluate: { ast } }: Expression, variables: object): string | undefined {
  if (ast.op !== 'rcall' || ast.args[0] !== 'all') return undefined;
  const list = serialize(ast.args[1]);
  return environment.evaluate(`size(${list}) == 0`, variables) === true ? list : undefined;
}

function answerOf(expression: Expression, variables: object): HealthResult | undefined {
  const { name, text, evaluate } = expression;
  const holds: unknown = evaluate(variables);
  if (typeof holds !== 'boolean') throw new Error('it must give true or false');
  if (name === 'current') return holds ? HEALTHY : progressing(`it waits until ${text}`);
  if (!holds) return undefined;
  if (name === 'inProgress') return progressing(`it is in progress while ${text}`);
  // `all` holds for an empty list. A condition that is not yet written must not halt a rollout.
  const empty = emptyListOf(expression, variables);
  return empty ? progressing(`it has nothing in ${empty} yet`) : unhealthy(`it has failed, since ${text}`);
}

export function judge(expressions: readonly Expression[], object: object): HealthResult | undefined {
  const variables = toCel(object) as object;
  for (const expression of expressions) {
    try {
      const answer = answerOf(expression, variables);
      if (answer) return answer;
    } catch (error) {
      // Operators fill in a status bit by bit, so a missing field is a wait and no fault of the expression.
      if (!(error instanceof EvaluationError && ABSENT.has(error.code))) throw failure(expression.name, error);
      return progressing(`it lacks a field that the expression ${expression.name} reads (${error.summary})`);
    }
  }
  return undefined;
}
