import type { Dependency, Interpreter, Replicas } from '@skein/interpreter';
import { groupKindOf, messageOf, type KubeObject } from '@skein/kube';
import type { Answer, HookAnswers, HookCall } from '../../model/hooks.ts';

/** What an interpreter can say of a kind without running a script or calling a webhook. */
export type KindRules = Pick<
  Interpreter,
  'hasHooks' | 'withoutHooks' | 'mayHaveDependencies' | 'statusPaths' | 'countRules' | 'podTemplatePath' | 'activity'
>;

/**
 * Answers one plan's questions about objects. A kind without hooks is answered at once. For any other the answer must be
 * among the inputs. If it is not, the call is noted, so that the caller can make it and plan again.
 */
export class Hooks {
  /** By ID: the calls that the inputs have no answer for. */
  readonly missing = new Map<string, HookCall>();
  /** The IDs of the answers that were looked for. */
  readonly asked = new Set<string>();
  readonly kinds: KindRules;
  readonly #answers: HookAnswers;

  constructor(kinds: KindRules, answers: HookAnswers = new Map()) {
    this.kinds = kinds;
    this.#answers = answers;
  }

  /** `digest` names the object's content, here and below. */
  dependencies(object: KubeObject, digest: () => string): Answer<Dependency[]> {
    if (!this.#hasHooks(object)) return attempt(() => this.kinds.withoutHooks(object).dependencies(object));
    return this.#lookUp({ id: `dependencies ${digest()}`, operation: 'dependencies', object });
  }

  replicas(object: KubeObject, digest: () => string): Answer<Replicas | undefined> {
    if (!this.#hasHooks(object)) return attempt(() => this.kinds.withoutHooks(object).replicas(object));
    return this.#lookUp({ id: `replicas ${digest()}`, operation: 'replicas', object });
  }

  reviseReplicas(object: KubeObject, replicas: number, digest: () => string): Answer<KubeObject> {
    if (!this.#hasHooks(object)) return attempt(() => this.kinds.withoutHooks(object).reviseReplicas(object, replicas));
    return this.#lookUp({ id: `revise ${digest()} ${replicas}`, operation: 'reviseReplicas', object, replicas });
  }

  #hasHooks(object: KubeObject): boolean {
    return this.kinds.hasHooks(groupKindOf(object));
  }

  #lookUp<T>(call: HookCall): Answer<T> {
    const answer = this.#answers.get(call.id);
    this.asked.add(call.id);
    if (!answer) this.missing.set(call.id, call);
    return { value: answer?.value, error: answer?.error } as Answer<T>;
  }
}

function attempt<T>(compute: () => T): Answer<T> {
  try {
    return { value: { is: compute() } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
