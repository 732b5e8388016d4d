import { RESOURCE_INTERPRETERS, truncate, type ResourceInterpreter } from '@skein/common';
import { Interpreters, readCrd, type CrdFacts, type Interpreter } from '@skein/interpreter';
import {
  Cache,
  CRDS,
  groupKindOf,
  jsonEqual,
  stampConditions,
  WorkQueue,
  type Condition,
  type KubeClient,
  type KubeObject,
  type Log,
  type Outcome,
} from '@skein/kube';
import { crdRules, type Rules } from '../../decide/defaults/rules.ts';
import { Deletions } from '../../state/interpreters/deletions.ts';
import { FAILURE_LIFETIME_MS, HookFailures } from '../../state/interpreters/failures.ts';

/** The least time between two looks at one interpreter, so that a flapping hook is not a stream of writes. */
const REST_MS = 2000;
/** API servers learn of a new schema by a watch of their own, which may be behind the hub's. */
const SCHEMA_DELAY_MS = 2000;

export interface InterpreterControllerOptions {
  client: KubeClient;
  log: Log;
  /** What a `group/Kind` means has changed. */
  onChange: (groupKind: string) => void;
  /** Its CRD has changed, so a status that was refused may now be taken. */
  onSchemaChange: (groupKind: string) => void;
}

/** CRDs are large, so only their facts and defaults are kept. */
interface KeptCrd extends KubeObject {
  facts?: CrdFacts;
  /** By API version. */
  defaults?: Record<string, Rules | undefined>;
}

function keepFacts(crd: KeptCrd): KeptCrd {
  const { name, uid, resourceVersion, generation } = crd.metadata;
  return {
    apiVersion: crd.apiVersion,
    kind: crd.kind,
    metadata: { name, uid, resourceVersion, generation },
    facts: readCrd(crd),
    defaults: crdRules(crd),
  };
}

function conditionsFor(problems: string[], failure: string | undefined): Condition[] {
  return [
    problems.length > 0
      ? { type: 'Valid', status: 'False', reason: 'Invalid', message: truncate(problems.join('; '), 2048) }
      : { type: 'Valid', status: 'True', reason: 'Valid' },
    failure
      ? { type: 'Failing', status: 'True', reason: 'InterpreterFailed', message: failure }
      : { type: 'Failing', status: 'False', reason: 'NoFailures' },
  ];
}

/** Keeps an interpreter in step with the hub's CRDs and ResourceInterpreters, and reports on the latter. */
export class InterpreterController {
  readonly #failures = new HookFailures();
  readonly #interpreters = new Interpreters({
    onCall: (call) => {
      if (this.#failures.note(call)) this.#queue?.add(call.interpreter);
    },
  });
  readonly interpreter: Interpreter = this.#interpreters;
  readonly #log: Log;
  readonly #crds: Cache<KeptCrd>;
  readonly #definitions: Cache<ResourceInterpreter>;
  readonly #deletions: Deletions;
  /** Names whose present spec has no problems, so that scripts are not loaded at every look. */
  readonly #valid = new Set<string>();
  #queue: WorkQueue | undefined;

  constructor({ client, log, onChange, onSchemaChange }: InterpreterControllerOptions) {
    this.#log = log;
    this.#crds = new Cache<KeptCrd>(client, CRDS, { keep: keepFacts, index: ({ facts }) => facts?.groupKind, log });
    this.#crds.onChange((current, previous) => {
      const groupKind = (current ?? previous)?.facts?.groupKind;
      if (groupKind === undefined) return;
      if (current && previous && current.metadata.generation !== previous.metadata.generation)
        setTimeout(onSchemaChange, SCHEMA_DELAY_MS, groupKind).unref();
      if (jsonEqual(current?.facts, previous?.facts) && jsonEqual(current?.defaults, previous?.defaults)) return;
      this.#interpreters.setScale(groupKind, current?.facts?.scale);
      this.#interpreters.setStatusShape(groupKind, current?.facts?.shape);
      onChange(groupKind);
    });
    this.#definitions = new Cache<ResourceInterpreter>(client, RESOURCE_INTERPRETERS, { log });
    const redefine = (current: ResourceInterpreter | undefined, previous: ResourceInterpreter | undefined): void => {
      const name = (current ?? previous)?.metadata.name ?? '';
      this.#queue?.add(name);
      if (jsonEqual(current?.spec, previous?.spec)) return;
      this.#interpreters.setDefinition(name, current?.spec);
      this.#failures.forget(name);
      this.#valid.delete(name);
      const targets = [current, previous].flatMap((version) => (version ? groupKindOf(version.spec.target) : []));
      for (const groupKind of new Set(targets)) onChange(groupKind);
    };
    this.#deletions = new Deletions({
      client,
      log,
      definitions: this.#definitions,
      leading: () => this.#queue !== undefined,
      onMeant: (previous) => redefine(undefined, previous),
    });
    this.#definitions.onChange((current, previous) => {
      if (current) redefine(current, previous ?? this.#deletions.cancel(current.metadata.name));
      else if (previous) this.#deletions.add(previous);
    });
  }

  async whenSynced(): Promise<void> {
    await Promise.all([this.#crds.whenSynced(), this.#definitions.whenSynced()]);
  }

  /** The defaults that the hub's CRD gives an object of this kind and version. */
  schemaOf(object: KubeObject): Rules | undefined {
    return this.#crds.indexed(groupKindOf(object))[0]?.defaults?.[object.apiVersion];
  }

  /** Nothing is written before this. */
  lead(): void {
    this.#queue ??= new WorkQueue({
      name: 'interpreters',
      reconcile: (name) => this.#report(name),
      concurrency: 2,
      restMs: () => REST_MS,
      log: this.#log,
    });
    for (const { metadata } of this.#definitions.all()) this.#queue.add(metadata.name);
  }

  stop(): void {
    this.#crds.stop();
    this.#definitions.stop();
    this.#deletions.stop();
    void this.#queue?.stop();
    this.#interpreters.close();
  }

  async #report(name: string): Promise<Outcome> {
    const object = this.#definitions.get({ name });
    if (!object) return;
    const problems = this.#valid.has(name) ? [] : await this.#interpreters.problems(object.spec);
    if (this.#definitions.get({ name }) !== object) return;
    if (problems.length === 0) this.#valid.add(name);
    const failure = this.#failures.first(name);
    const observedGeneration = object.metadata.generation;
    const conditions = conditionsFor(problems, failure).map((condition) => ({ ...condition, observedGeneration }));
    const status = { observedGeneration, conditions: stampConditions(conditions, object.status?.conditions) };
    if (!jsonEqual(status, object.status)) await this.#definitions.updateStatus({ ...object, status });
    // Failures expire, and a script may have overrun only because the machine was busy.
    if (failure || problems.length > 0) return { afterMs: FAILURE_LIFETIME_MS / 2 };
  }
}
