import { groupKindOf, type KubeObject } from '@skein/kube';
import { aggregate, statusAtPaths } from './aggregation/aggregate.ts';
import type { Aggregation, Dependency, Interpreter, Replicas, Scale, StatusShape, Verdict } from './contract.ts';
import { resolveKind, type Kind } from './kind.ts';

/** What every kind means. For each operation the user's interpreter wins, then the built-in one, then the generic. */
export class Interpreters implements Interpreter {
  readonly #scales = new Map<string, Scale | undefined>();
  readonly #shapes = new Map<string, StatusShape | undefined>();
  readonly #kinds = new Map<string, Kind>();

  setScale(groupKind: string, scale: Scale | undefined): void {
    this.#scales.set(groupKind, scale);
    this.#kinds.clear();
  }

  setStatusShape(groupKind: string, shape: StatusShape | undefined): void {
    this.#shapes.set(groupKind, shape);
    this.#kinds.clear();
  }

  statusPaths(groupKind: string): readonly string[] {
    return this.#kind(groupKind).paths;
  }

  hasHooks(groupKind: string): boolean {
    return Object.keys(this.#kind(groupKind).hooks).length > 0;
  }

  async status(object: KubeObject): Promise<unknown> {
    return statusAtPaths(object, this.#kind(groupKindOf(object)).paths);
  }

  async health(object: KubeObject): Promise<Verdict> {
    return this.#kind(groupKindOf(object)).meaning.health(object);
  }

  aggregate(aggregation: Aggregation): Promise<KubeObject> {
    return aggregate(aggregation, this.#kind(groupKindOf(aggregation.object)));
  }

  async replicas(object: KubeObject): Promise<Replicas | undefined> {
    return this.#kind(groupKindOf(object)).meaning.replicas(object);
  }

  async reviseReplicas(object: KubeObject, replicas: number): Promise<KubeObject> {
    return this.#kind(groupKindOf(object)).meaning.reviseReplicas(object, replicas);
  }

  async dependencies(object: KubeObject): Promise<Dependency[]> {
    return this.#kind(groupKindOf(object)).meaning.dependencies(object);
  }

  #kind(groupKind: string): Kind {
    const kind =
      this.#kinds.get(groupKind) ?? resolveKind(groupKind, this.#scales.get(groupKind), this.#shapes.get(groupKind));
    this.#kinds.set(groupKind, kind);
    return kind;
  }
}
