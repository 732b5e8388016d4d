import { OPERATIONS, type InterpreterSpec, type Operation } from '@skein/common';
import { messageOf } from '@skein/kube';
import { celHooks } from '../cel/hooks.ts';
import type { CelPool } from '../cel/pool.ts';
import { guardHooks, type GuardOptions } from '../hooks/guard.ts';
import { endpointOf, webhookHooks } from '../hooks/webhook.ts';
import { argoHooks } from '../lua/argo-cd.ts';
import { luaHooks, runScript, scriptedOperations, SCRIPTS } from '../lua/hooks.ts';
import type { LuaPool } from '../lua/pool.ts';
import type { Hooks } from '../model/interpretation.ts';
import { isWithin, ruledOperations } from './rules.ts';

export const DEFAULT_STATUS_PATHS: readonly string[] = ['/status'];

/** A ResourceInterpreter with its scripts and webhook prepared for calls. */
export interface Definition {
  name: string;
  spec: InterpreterSpec;
  hooks: Partial<Hooks>;
}

export interface Pools {
  lua: LuaPool;
  cel: CelPool;
}

function formsOf({ rules, lua, argoCD, cel, webhook }: InterpreterSpec, operation: Operation): string[] {
  const forms: Record<string, Operation[]> = {
    rules: ruledOperations(rules),
    lua: scriptedOperations(lua),
    argoCD: argoCD ? ['InterpretHealth'] : [],
    cel: cel ? ['InterpretHealth'] : [],
    webhook: webhook?.operations ?? [],
  };
  return Object.entries(forms).flatMap(([form, operations]) => (operations.includes(operation) ? form : []));
}

/** What is wrong with how an operation is given, as far as shows without running anything. */
function misconfigurationOf(spec: InterpreterSpec, operation: Operation): string | undefined {
  const forms = formsOf(spec, operation);
  if (forms.length > 1) return `${operation} is given by ${forms.join(' and ')}: keep one`;
  const paths = spec.statusPaths ?? DEFAULT_STATUS_PATHS;
  const stray = spec.rules?.status?.find(({ path }) => !paths.some((parent) => isWithin(path, parent)));
  if (operation !== 'AggregateStatus' || !stray) return undefined;
  return `rules.status names ${stray.path}, which is outside ${paths.join(' and ')}: add it to statusPaths`;
}

export function define(name: string, spec: InterpreterSpec, pools: Pools, options: GuardOptions): Definition {
  // A misconfigured operation fails when called. Skipping it would let the built-in one take its place unnoticed.
  const misconfigured = OPERATIONS.flatMap((operation) => {
    const problem = misconfigurationOf(spec, operation);
    return problem ? [[operation, () => Promise.reject(new Error(problem))] as const] : [];
  });
  const scripts = {
    ...(spec.lua && luaHooks(spec.lua, pools.lua)),
    ...(spec.argoCD && argoHooks(spec.argoCD.health, pools.lua)),
    ...(spec.cel && celHooks(spec.cel.health, pools.cel)),
  };
  const hooks = {
    // One script at a time, so that a runaway holds one worker and leaves the rest to other kinds.
    ...guardHooks(name, scripts, { ...options, concurrency: 1 }),
    ...guardHooks(name, spec.webhook ? webhookHooks(spec.webhook) : {}, { ...options, concurrency: 16 }),
    ...guardHooks(name, Object.fromEntries(misconfigured), { ...options, concurrency: 1 }),
  };
  return { name, spec, hooks };
}

/** Everything that is wrong with a spec beyond its schema. Scripts are loaded; the webhook is not called. */
export async function findProblems(spec: InterpreterSpec, pools: Pools): Promise<string[]> {
  const problems = OPERATIONS.flatMap((operation) => misconfigurationOf(spec, operation) ?? []);
  try {
    if (spec.webhook) endpointOf(spec.webhook.clientConfig);
  } catch (error) {
    problems.push(`webhook.${messageOf(error)}`);
  }
  const check = (field: string, loading: Promise<unknown>): Promise<unknown> =>
    loading.catch((error: unknown) => problems.push(`${field}: ${messageOf(error)}`));
  for (const operation of scriptedOperations(spec.lua))
    await check(`lua.${SCRIPTS[operation].field}`, runScript(pools.lua, spec.lua ?? {}, operation));
  if (spec.argoCD) await check('argoCD.health', pools.lua.run({ source: spec.argoCD.health }));
  if (spec.cel) await check('cel.health', pools.cel.run({ health: spec.cel.health }));
  return problems;
}
