import { Interpreters, readCrd, type CrdFacts, type Interpreter } from '@skein/interpreter';
import { Cache, CRDS, jsonEqual, type KubeClient, type KubeObject, type Log } from '@skein/kube';

export interface InterpreterControllerOptions {
  client: KubeClient;
  log: Log;
  /** What a `group/Kind` means has changed. */
  onChange: (groupKind: string) => void;
}

/** CRDs are large, so only their facts are kept. */
interface KeptCrd extends KubeObject {
  facts?: CrdFacts;
}

function keepFacts(crd: KeptCrd): KeptCrd {
  const { name, uid, resourceVersion } = crd.metadata;
  return { apiVersion: crd.apiVersion, kind: crd.kind, metadata: { name, uid, resourceVersion }, facts: readCrd(crd) };
}

/** Keeps an interpreter in step with the hub's CRDs. */
export class InterpreterController {
  readonly #interpreters = new Interpreters();
  readonly interpreter: Interpreter = this.#interpreters;
  readonly #crds: Cache<KeptCrd>;

  constructor({ client, log, onChange }: InterpreterControllerOptions) {
    this.#crds = new Cache<KeptCrd>(client, CRDS, { keep: keepFacts, log });
    this.#crds.onChange((current, previous) => {
      const groupKind = (current ?? previous)?.facts?.groupKind;
      if (groupKind === undefined || jsonEqual(current?.facts, previous?.facts)) return;
      this.#interpreters.setScale(groupKind, current?.facts?.scale);
      this.#interpreters.setStatusShape(groupKind, current?.facts?.shape);
      onChange(groupKind);
    });
  }

  whenSynced(): Promise<void> {
    return this.#crds.whenSynced();
  }

  /** Nothing is written before this. */
  lead(): void {}

  stop(): void {
    this.#crds.stop();
  }
}
