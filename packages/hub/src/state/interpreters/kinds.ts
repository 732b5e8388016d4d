import { RESOURCE_INTERPRETERS, type ResourceInterpreter } from '@skein/common';
import { Interpreters, readCrd, type CrdFacts } from '@skein/interpreter';
import { Cache, CRDS, groupKindOf, jsonEqual, Topic, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import { crdRules, type Rules } from '../../decide/defaults/rules.ts';
import { WATCHES } from '../../model/timing.ts';
import { Deletions } from './deletions.ts';
import { HookFailures } from './failures.ts';

/** CRDs are large, so only their scale paths, status shape and defaults are kept. */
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

/** What each kind means, kept in step with the hub's CRDs and ResourceInterpreters. */
export class Kinds {
  /** What this `group/Kind` means has changed. */
  readonly changed = new Topic<string>();
  /** The CRD of this `group/Kind` has changed, so a status that was refused may now be accepted. */
  readonly schemaChanged = new Topic<string>();
  /** The ResourceInterpreter of this name has changed, or has begun or stopped to fail. */
  readonly definitionChanged = new Topic<string>();
  readonly failures = new HookFailures();
  readonly interpreter = new Interpreters({
    onCall: (call) => {
      if (this.failures.note(call)) this.definitionChanged.emit(call.interpreter);
    },
  });
  readonly definitions: Cache<ResourceInterpreter>;
  /** Nothing is written before this is set. */
  leading = false;
  readonly #crds: Cache<KeptCrd>;
  readonly #deletions: Deletions;
  /** By `group/Kind`. An entry stays, because with wildcards a kind that has none may still have an interpreter. */
  readonly #versions = new Map<string, number>();
  #changes = 0;

  constructor(client: KubeClient, log: Log) {
    this.#crds = new Cache<KeptCrd>(client, CRDS, { keep: keepFacts, index: ({ facts }) => facts?.groupKind, log });
    this.#crds.onChange((current, previous) => this.#crdChanged(current, previous));
    this.definitions = new Cache<ResourceInterpreter>(client, RESOURCE_INTERPRETERS, { log });
    this.#deletions = new Deletions({
      client,
      log,
      definitions: this.definitions,
      leading: () => this.leading,
      onDeleted: (previous) => this.#redefine(undefined, previous),
    });
    this.definitions.onChange((current, previous) => {
      if (current) this.#redefine(current, previous ?? this.#deletions.cancel(current.metadata.name));
      else if (previous) this.#deletions.add(previous);
    });
  }

  async whenSynced(): Promise<void> {
    await Promise.all([this.#crds.whenSynced(), this.definitions.whenSynced()]);
  }

  /** The defaults that the hub's CRD gives an object of this kind and version. */
  schemaOf(object: KubeObject): Rules | undefined {
    return this.#crds.indexed(groupKindOf(object))[0]?.defaults?.[object.apiVersion];
  }

  /** Differs after each change of what the kind means. */
  versionOf(groupKind: string): number {
    return this.#versions.get(groupKind) ?? 0;
  }

  stop(): void {
    this.#crds.stop();
    this.definitions.stop();
    this.#deletions.stop();
    this.interpreter.close();
  }

  #crdChanged(current: KeptCrd | undefined, previous: KeptCrd | undefined): void {
    const groupKind = (current ?? previous)?.facts?.groupKind;
    if (groupKind === undefined) return;
    if (current && previous && current.metadata.generation !== previous.metadata.generation)
      setTimeout(() => this.schemaChanged.emit(groupKind), WATCHES.schemaDelayMs).unref();
    if (jsonEqual(current?.facts, previous?.facts) && jsonEqual(current?.defaults, previous?.defaults)) return;
    this.interpreter.setScale(groupKind, current?.facts?.scale);
    this.interpreter.setStatusShape(groupKind, current?.facts?.shape);
    this.#announce(groupKind);
  }

  #redefine(current: ResourceInterpreter | undefined, previous: ResourceInterpreter | undefined): void {
    const name = (current ?? previous)?.metadata.name ?? '';
    this.definitionChanged.emit(name);
    if (jsonEqual(current?.spec, previous?.spec)) return;
    const affected = this.interpreter.setDefinition(name, current?.spec);
    this.failures.forget(name);
    for (const groupKind of affected) this.#announce(groupKind);
  }

  #announce(groupKind: string): void {
    this.#versions.set(groupKind, ++this.#changes);
    this.changed.emit(groupKind);
  }
}
