import { OPERATIONS, type FieldRule } from '@skein/common';
import { BUILT_IN } from '../builtin/index.ts';
import type { Scale, StatusShape } from '../model/contract.ts';
import { DEFAULT_STATUS_PATHS, type Definition } from './definition.ts';
import { genericInterpretation } from '../builtin/generic.ts';
import { customHealth, isBuiltInGroup } from '../health/custom.ts';
import { toDependencies } from '../hooks/answers.ts';
import type { Hooks, Interpretation } from '../model/interpretation.ts';
import { ruleInterpretation, ruledOperations } from './rules.ts';

/** All that is known of one kind, with the winner of each operation chosen. */
export interface Kind {
  paths: readonly string[];
  shape: StatusShape;
  builtIn: boolean;
  /** Its aggregation writes the hub's generations itself. */
  setsGenerations: boolean;
  /** A user's interpreter judges its health. */
  hasOwnHealth: boolean;
  /** Which rule judges its health, unless the result names another. */
  healthRule: string;
  interpretation: Interpretation;
  fieldRules: readonly FieldRule[];
  /** An operation's hook, where it has one, takes precedence over `interpretation`. */
  hooks: Partial<Hooks>;
  /** A cache of `InterpretStatus` results, so that a change on one cluster does not call the hook for every cluster. */
  reflected: WeakMap<object, { asked: string; status: unknown }>;
}

export interface KindSources {
  groupKind: string;
  paths: readonly string[];
  scale: Scale | undefined;
  shape: StatusShape | undefined;
  /** In order of precedence. */
  definitions: readonly Definition[];
}

/** For a kind whose CRD is not at hand. */
const DEFAULT_SHAPE: StatusShape = { subresource: true, openConditions: false };

export function resolveKind({ groupKind, paths, scale, shape = DEFAULT_SHAPE, definitions }: KindSources): Kind {
  const builtIn = BUILT_IN.get(groupKind);
  const [statusPath = '/status'] = paths;
  const generic = genericInterpretation(statusPath, scale, shape.openConditions);
  const isCustom = !isBuiltInGroup(groupKind) || (!builtIn && shape !== DEFAULT_SHAPE);
  const replicasPath = scale?.specReplicasPath ?? '/spec/replicas';
  if (isCustom) generic.health = customHealth(groupKind, { statusPath, shape, replicasPath });
  // A built-in aggregation knows only /status.
  const aggregate = paths.join() === DEFAULT_STATUS_PATHS.join() ? builtIn?.aggregate : undefined;
  const kind: Kind = {
    paths,
    shape,
    builtIn: builtIn !== undefined,
    setsGenerations: aggregate !== undefined,
    hasOwnHealth: false,
    healthRule: isCustom ? 'general' : 'built-in',
    interpretation: { ...generic, ...builtIn, aggregate: aggregate ?? generic.aggregate },
    fieldRules: [],
    hooks: {},
    reflected: new WeakMap(),
  };
  for (const operation of OPERATIONS) {
    const winner = definitions.find(
      ({ hooks, spec }) => hooks[operation] ?? ruledOperations(spec.rules).includes(operation),
    );
    if (operation === 'InterpretHealth' && winner) {
      kind.hasOwnHealth = true;
      kind.healthRule = `ResourceInterpreter ${winner.name}`;
    }
    const hook = winner?.hooks[operation];
    if (hook) Object.assign(kind.hooks, { [operation]: hook });
    else if (operation === 'AggregateStatus') kind.fieldRules = winner?.spec.rules?.status ?? [];
    else if (winner?.spec.rules)
      Object.assign(
        kind.interpretation,
        ruleInterpretation(winner.spec.rules, operation, statusPath, kind.interpretation.health),
      );
  }
  const finders = definitions
    .filter(({ spec }) => spec.target.apiVersion === definitions[0]?.spec.target.apiVersion)
    .flatMap(({ hooks }) => hooks.InterpretDependency ?? []);
  // As in Karmada, several hooks for dependencies all count.
  if (kind.hooks.InterpretDependency && finders.length > 1)
    kind.hooks.InterpretDependency = async (object) =>
      toDependencies((await Promise.all(finders.map((find) => find(object)))).flat());
  return kind;
}
