import { OPERATIONS, type InterpreterSpec, type Operation } from '@skein/common';
import type { StatusItem } from '../model/contract.ts';
import { toDependencies, toHealth, toObject, toReplicas, toSameObject } from '../hooks/answers.ts';
import type { Hooks } from '../model/interpretation.ts';
import type { LuaPool } from './pool.ts';
import { fromLua } from './values.ts';

type Scripts = NonNullable<InterpreterSpec['lua']>;

/** For each operation: its field in `spec.lua`, the function that it calls, and its key in Karmada's customizations. */
export const SCRIPTS: Record<Operation, { field: keyof Scripts; name: string; karmadaKey: string }> = {
  InterpretStatus: { field: 'interpretStatus', name: 'ReflectStatus', karmadaKey: 'statusReflection' },
  InterpretHealth: { field: 'interpretHealth', name: 'InterpretHealth', karmadaKey: 'healthInterpretation' },
  AggregateStatus: { field: 'aggregateStatus', name: 'AggregateStatus', karmadaKey: 'statusAggregation' },
  InterpretReplica: { field: 'interpretReplica', name: 'GetReplicas', karmadaKey: 'replicaResource' },
  ReviseReplica: { field: 'reviseReplica', name: 'ReviseReplica', karmadaKey: 'replicaRevision' },
  InterpretDependency: {
    field: 'interpretDependency',
    name: 'GetDependencies',
    karmadaKey: 'dependencyInterpretation',
  },
};

export function scriptedOperations(scripts: Scripts = {}): Operation[] {
  return OPERATIONS.filter((operation) => scripts[SCRIPTS[operation].field] !== undefined);
}

/** Loads the script, and calls its function if there are parameters. */
export function runScript(
  pool: LuaPool,
  scripts: Scripts,
  operation: Operation,
  parameters?: unknown[],
): Promise<unknown[]> {
  const { field, name } = SCRIPTS[operation];
  return pool.run({ source: scripts[field] ?? '', name, parameters });
}

/** Karmada leaves out what is false or empty, so scripts see nil there. */
function asKarmadaHasIt({
  clusterName = '',
  status,
  applied,
  appliedMessage,
  health,
}: Partial<StatusItem>): StatusItem {
  return { clusterName, status, applied: applied || undefined, appliedMessage: appliedMessage || undefined, health };
}

export function luaHooks(scripts: Scripts, pool: LuaPool): Partial<Hooks> {
  const run = (operation: Operation, ...parameters: unknown[]): Promise<unknown[]> =>
    runScript(pool, scripts, operation, parameters);
  const all: Hooks = {
    async InterpretStatus(object) {
      const [status] = await run('InterpretStatus', object);
      if (typeof status !== 'object' || status === null) throw new Error('it must answer with a table');
      return fromLua(status, [object['status']]) ?? {};
    },
    InterpretHealth: async (object) => toHealth((await run('InterpretHealth', object))[0]),
    async AggregateStatus(object, items) {
      const [result] = await run('AggregateStatus', object, items?.map(asKarmadaHasIt));
      return toObject(fromLua(result, [object]));
    },
    async InterpretReplica(object) {
      const [replicas, requirements = null] = await run('InterpretReplica', object);
      return toReplicas(replicas, requirements && (fromLua(requirements, []) ?? {}));
    },
    async ReviseReplica(object, replicas) {
      const [result] = await run('ReviseReplica', object, replicas);
      return toSameObject(fromLua(result, [object], true), object);
    },
    InterpretDependency: async (object) => toDependencies(fromLua((await run('InterpretDependency', object))[0], [])),
  };
  const scripted = scriptedOperations(scripts);
  return Object.fromEntries(Object.entries(all).filter(([operation]) => scripted.includes(operation as Operation)));
}
