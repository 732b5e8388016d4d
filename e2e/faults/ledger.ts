import { findCondition, nameKey, type Condition, type KubeObject } from '@skein/kube';
import type { Verdicts } from './checks.ts';
import { copiesOf, copyName, stepOf, versionOf, wantsOf, type Intent, type Want } from './intent.ts';

type Live = KubeObject & Record<string, any>;

/** Whether `kubectl rollout status` would end with success. */
export function readsAsRolledOut({ metadata, spec, status = {} }: Live): boolean {
  const { observedGeneration = 0, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  return (
    observedGeneration >= (metadata.generation ?? 1) &&
    updatedReplicas >= Math.max(spec.replicas, replicas) &&
    availableReplicas >= updatedReplicas
  );
}

/** The Ready condition, if it is about the present generation. */
export function readiness({ metadata, status }: Live): Condition | undefined {
  const ready = findCondition<Condition>(status?.conditions, 'Ready');
  return ready?.observedGeneration === metadata.generation ? ready : undefined;
}

/**
 * Holds what users asked for against what members did and what the hub says. Changes are numbered in the order in
 * which the hub's API server took them. Skein may lag behind them, but may never act as if they came in another order.
 */
export class Ledger {
  readonly #verdicts: Verdicts;
  /** Copies that have been wanted without a break since the fleet last converged. None of them may go. */
  #guarded = new Set<string>();
  /** The step since which each copy has been wanted without a break: by any placement, and by each. */
  readonly #copies = new Map<string, Want & { since: number }>();
  readonly #wants = new Map<string, Want & { since: number }>();
  /** Every version of each Deployment, oldest first. */
  readonly #versions = new Map<string, number[]>();
  /** By copy: the versions that the member has rolled out. */
  readonly #made = new Map<string, Set<number>>();

  constructor(verdicts: Verdicts) {
    this.#verdicts = verdicts;
  }

  /** Call before the write, since Skein may act on it before it is answered. */
  willChange(next: Intent): void {
    const copies = copiesOf(next);
    const wants = new Set(wantsOf(next).map((want) => `${want.placement} ${copyName(want)}`));
    this.#guarded = this.#guarded.intersection(copies);
    for (const key of this.#copies.keys()) if (!copies.has(key)) this.#copies.delete(key);
    for (const key of this.#wants.keys()) if (!wants.has(key)) this.#wants.delete(key);
  }

  changed(intent: Intent, step: number): void {
    for (const want of wantsOf(intent)) {
      const [copy, key] = [copyName(want), `${want.placement} ${copyName(want)}`];
      if (!this.#copies.has(copy)) this.#copies.set(copy, { ...want, since: step });
      if (!this.#wants.has(key)) this.#wants.set(key, { ...want, since: step });
    }
    for (const [key, { kind, version }] of intent.objects) {
      if (kind === 'Deployment' && version === step)
        this.#versions.set(key, [...(this.#versions.get(key) ?? []), step]);
    }
  }

  converged(): void {
    this.#verdicts.count('wanted-copy-stays', this.#guarded.size);
    this.#guarded = new Set(this.#copies.keys());
  }

  /** A member's own record shows that the object with this UID is gone. */
  sawDeletion(cluster: string, { metadata }: KubeObject): void {
    const copy = copyName({ cluster, object: nameKey(metadata) });
    if (this.#guarded.has(copy))
      this.#verdicts.fail('wanted-copy-stays', `${copy} was deleted while it was wanted (UID ${metadata.uid})`);
  }

  /** A member is about to say that it has rolled this Deployment out. */
  rolledOut(cluster: string, object: KubeObject): void {
    const copy = copyName({ cluster, object: nameKey(object.metadata) });
    this.#made.set(copy, (this.#made.get(copy) ?? new Set<number>()).add(versionOf(object)));
  }

  /** Some cluster must have made this version, and so must each that has been meant to since it was written. */
  sawHubDeployment(deployment: KubeObject): void {
    if (!readsAsRolledOut(deployment)) return;
    const [object, version] = [nameKey(deployment.metadata), versionOf(deployment)];
    const lacking = [...this.#copies]
      .filter(([copy, want]) => want.object === object && want.since <= version && !this.#made.get(copy)?.has(version))
      .map(([, { cluster }]) => cluster);
    if (lacking.length === 0 && !this.#made.values().some((made) => made.has(version))) lacking.push('any cluster');
    this.#verdicts.count('rollout-status-true');
    if (lacking.length > 0)
      this.#verdicts.fail(
        'rollout-status-true',
        `${object} reads as rolled out, but version ${version} is not on ${lacking.join(', ')}`,
      );
  }

  /** Each Deployment that it has selected since its last edit must be out, at least as it was at that edit. */
  sawPlacement(placement: KubeObject): void {
    if (readiness(placement)?.status !== 'True') return;
    const [key, step] = [nameKey(placement.metadata), stepOf(placement)];
    this.#verdicts.count('ready-true');
    for (const want of this.#wants.values()) {
      const version = this.#versions.get(want.object)?.findLast((each) => each <= step);
      if (want.placement !== key || want.since > step || version === undefined) continue;
      if (Math.max(...(this.#made.get(copyName(want)) ?? [])) < version)
        this.#verdicts.fail(
          'ready-true',
          `${key} is Ready after step ${step}, but version ${version} of ${copyName(want)} is not rolled out`,
        );
    }
  }
}
