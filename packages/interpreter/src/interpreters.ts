import { compareText, type CountRule, type InterpreterSpec } from '@skein/common';
import { getAt, groupKindOf, versionOf, type KubeObject } from '@skein/kube';
import { aggregate } from './aggregation/aggregate.ts';
import { markStatusUnknown } from './aggregation/hook-result.ts';
import { statusAtPaths } from './aggregation/member-status.ts';
import { hasObserved } from './model/generation.ts';
import { BUILT_IN } from './builtin/index.ts';
import { CelPool } from './cel/pool.ts';
import type {
  Activity,
  Aggregation,
  MemberHints,
  Dependency,
  Interpreter,
  Replicas,
  Scale,
  StatusShape,
  HealthResult,
} from './model/contract.ts';
import { DEFAULT_STATUS_PATHS, define, findProblems, type Definition } from './kinds/definition.ts';
import { fieldsOf } from './model/fields.ts';
import type { GuardOptions } from './hooks/guard.ts';
import { resolveKind, type Kind } from './kinds/kind.ts';
import { compareTargets, serves } from './kinds/targets.ts';
import { LuaPool } from './lua/pool.ts';
import { HEALTHY, progressing, UNOBSERVED } from './model/interpretation.ts';
import { withFailingPod } from './pods/failing-pod.ts';
import { activityOf, withRest } from './kinds/rest.ts';

function setOrDelete<T>(map: Map<string, T>, key: string, value: T | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

/** What every kind means. For each operation the user's interpreter wins, then the built-in one, then the generic. */
export class Interpreters implements Interpreter {
  readonly #options: GuardOptions;
  readonly #pools = { lua: new LuaPool(), cel: new CelPool() };
  readonly #scales = new Map<string, Scale>();
  readonly #shapes = new Map<string, StatusShape>();
  readonly #definitions = new Map<string, Definition>();
  /** A cache that is derived from the three maps above, and invalidated when one of them changes. */
  readonly #kinds = new Map<string, Kind>();
  /** For every `group/Kind` that has been asked about: its definitions, or `undefined` until they are needed again. */
  readonly #byKind = new Map<string, Definition[] | undefined>();

  constructor(options: GuardOptions = {}) {
    this.#options = options;
  }

  setScale(groupKind: string, scale: Scale | undefined): void {
    setOrDelete(this.#scales, groupKind, scale);
    this.#kinds.clear();
  }

  setStatusShape(groupKind: string, shape: StatusShape | undefined): void {
    setOrDelete(this.#shapes, groupKind, shape);
    this.#kinds.clear();
  }

  /**
   * Adds, replaces or removes a ResourceInterpreter. Returns each `group/Kind` whose answers may change: those that it
   * names, and those that fit its wildcards and have been asked about.
   */
  setDefinition(name: string, spec: InterpreterSpec | undefined): string[] {
    const targets = [spec, this.#definitions.get(name)?.spec].flatMap((version) => version?.target ?? []);
    setOrDelete(this.#definitions, name, spec && define(name, spec, this.#pools, this.#options));
    const fitting = [...this.#byKind.keys()].filter((each) => targets.some((target) => serves(target, each)));
    for (const groupKind of fitting) this.#byKind.set(groupKind, undefined);
    this.#kinds.clear();
    return [...new Set([...targets.map(groupKindOf).filter((each) => !each.includes('*')), ...fitting])];
  }

  /** Why a spec that fits the schema cannot work. Empty when it can. */
  problems(spec: InterpreterSpec): Promise<string[]> {
    return findProblems(spec, this.#pools);
  }

  close(): void {
    for (const pool of Object.values(this.#pools)) pool.close();
  }

  statusPaths(groupKind: string): readonly string[] {
    return (
      this.#definitionsOf(groupKind).find(({ spec }) => spec.statusPaths)?.spec.statusPaths ?? DEFAULT_STATUS_PATHS
    );
  }

  hasHooks(groupKind: string): boolean {
    return this.#definitionsOf(groupKind).some(({ hooks }) => Object.keys(hooks).length > 0);
  }

  mayHaveDependencies(groupKind: string): boolean {
    return BUILT_IN.get(groupKind)?.dependencies !== undefined || this.#definitionsOf(groupKind).length > 0;
  }

  countRules(groupKind: string): readonly CountRule[] | undefined {
    return this.#definitionsOf(groupKind).find(({ spec }) => spec.rules?.counts)?.spec.rules?.counts;
  }

  podTemplatePath(groupKind: string): string {
    const declaring = this.#definitionsOf(groupKind).find(({ spec }) => spec.rules?.podTemplatePath);
    return declaring?.spec.rules?.podTemplatePath ?? '/spec/template';
  }

  async status(object: KubeObject): Promise<unknown> {
    const { hooks, paths } = this.kindOf(object);
    return hooks.InterpretStatus ? hooks.InterpretStatus(object) : statusAtPaths(object, paths);
  }

  async health(object: KubeObject, hints: MemberHints = {}): Promise<HealthResult> {
    const kind = this.kindOf(object);
    return { rule: kind.healthRule, ...withRest(await this.#healthResult(object, hints), object, kind, hints) };
  }

  activity(object: KubeObject, present: KubeObject | undefined): Activity {
    return activityOf(object, present, this.kindOf(object));
  }

  async #healthResult(object: KubeObject, hints: MemberHints): Promise<HealthResult> {
    const { hooks, interpretation, paths } = this.kindOf(object);
    const usual = withFailingPod(interpretation.health(object), hints);
    if (!hooks.InterpretHealth) return usual;
    const status = getAt(object, paths[0] ?? '');
    const answer = await hooks.InterpretHealth(object).catch((error: unknown) => {
      // Many scripts fail on an object without a status. That counts as not healthy yet, and not as a failed hook.
      if (status === undefined) return false;
      throw error;
    });
    // A plain no leaves it to the kind's usual interpretation whether the object has failed.
    if (answer === false) {
      const { rule: _, resting, ...cause } = usual;
      const agrees = !resting && (cause.health === 'Progressing' || cause.health === 'Unhealthy');
      return agrees ? cause : progressing('its ResourceInterpreter does not find it healthy');
    }
    // A status that describes earlier content neither passes nor fails the present content.
    if (!hasObserved(object, fieldsOf(status))) return UNOBSERVED;
    return answer === true ? HEALTHY : answer;
  }

  aggregate(aggregation: Aggregation): Promise<KubeObject> {
    return aggregate(aggregation, this.kindOf(aggregation.object));
  }

  withUnknownStatus(object: KubeObject): KubeObject {
    return markStatusUnknown(object, this.kindOf(object).paths);
  }

  async replicas(object: KubeObject): Promise<Replicas | undefined> {
    const { hooks, interpretation } = this.kindOf(object);
    return (hooks.InterpretReplica ?? interpretation.replicas)(object);
  }

  async reviseReplicas(object: KubeObject, replicas: number): Promise<KubeObject> {
    const { hooks, interpretation } = this.kindOf(object);
    return (hooks.ReviseReplica ?? interpretation.reviseReplicas)(object, replicas);
  }

  async dependencies(object: KubeObject): Promise<Dependency[]> {
    const { hooks, interpretation } = this.kindOf(object);
    return (hooks.InterpretDependency ?? interpretation.dependencies)(object);
  }

  withoutHooks(object: KubeObject): ReturnType<Interpreter['withoutHooks']> {
    return this.kindOf(object).interpretation;
  }

  /** Among equal targets, interpreters for the object's own version go first, then those for others; each lot by name. */
  kindOf(type: { apiVersion: string; kind: string }): Kind {
    const key = `${type.apiVersion}/${type.kind}`;
    const known = this.#kinds.get(key);
    if (known) return known;
    const groupKind = groupKindOf(type);
    const distance = ({ spec }: Definition): number =>
      Number(versionOf(spec.target.apiVersion) !== versionOf(type.apiVersion));
    const kind = resolveKind({
      groupKind,
      paths: this.statusPaths(groupKind),
      scale: this.#scales.get(groupKind),
      shape: this.#shapes.get(groupKind),
      definitions: this.#definitionsOf(groupKind).toSorted(
        (a, b) => compareTargets(a.spec.target, b.spec.target) || distance(a) - distance(b),
      ),
    });
    this.#kinds.set(key, kind);
    return kind;
  }

  #definitionsOf(groupKind: string): Definition[] {
    const definitions =
      this.#byKind.get(groupKind) ??
      [...this.#definitions.values()]
        .filter(({ spec }) => serves(spec.target, groupKind))
        .sort((a, b) => compareTargets(a.spec.target, b.spec.target) || compareText(a.name, b.name));
    this.#byKind.set(groupKind, definitions);
    return definitions;
  }
}
