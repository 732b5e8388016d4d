// A hook that runs once for the fleet runs on the first cluster to reach its step. That choice is stored before it is
// sent, and so is its success, since the cluster may leave. The other clusters begin the step after that.
import type { Hooks_Step } from '@skein/common';
import { parseJson } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import type { Entries } from '../../model/records.ts';
import type { HookProgress } from '../../model/report.ts';
import { hasPassed } from '../health/hook-health.ts';

/** One step of one run. */
export interface Turn {
  run: string;
  step: Hooks_Step;
  test: boolean;
  /** The revision of an undo, which goes through an earlier run again. */
  undo?: number | undefined;
}

interface Choice {
  cluster: string;
  /** The retry under which the cluster was chosen. */
  attempt: string;
  done?: boolean;
  /** It is done only in that the cluster is ahead of the hub, and passed over it. A rewind still runs it. */
  assumed?: boolean;
  /** The cluster has left since, so its agent may have forgotten what it ran. */
  left?: boolean;
}

export interface OnceInput {
  stored: Entries;
  attempt: string;
  /** The clusters that have the placement, or are to get it. */
  clusters: ReadonlySet<string>;
  /** Whether the cluster could run a hook now. */
  isReady: (cluster: string) => boolean;
  /** Whether the cluster is to run the hooks that it last reported as passed over. */
  isRewinding: (cluster: string) => boolean;
  reportOf: (cluster: string, test: boolean) => HookProgress | undefined;
}

export class OnceChoices {
  readonly #input: OnceInput;
  readonly #choices = new Map<string, Choice>();

  constructor(input: OnceInput) {
    this.#input = input;
    for (const [id, text] of input.stored) {
      const choice = parseJson<Choice>(text);
      const outcome = choice.done ? {} : this.#outcomeOn(choice.cluster, parseJson(id));
      const left = choice.left || !input.clusters.has(choice.cluster) || undefined;
      this.#choices.set(id, { ...choice, ...outcome, left });
    }
  }

  /** Whether this cluster runs the step's hooks that run once, leaves them out, or must wait. */
  take(turn: Turn, cluster: string): 'Run' | 'Skip' | Fault {
    const { attempt, clusters, isReady, isRewinding } = this.#input;
    const id = JSON.stringify(turn);
    const counts = (choice: Choice | undefined): boolean => !(choice?.assumed && isRewinding(cluster));
    let choice = counts(this.#choices.get(id)) ? this.#choices.get(id) : undefined;
    const isAtWork = ({ left, cluster: chosen }: Choice): boolean => !left && isReady(chosen);
    const isLost = choice && !choice.done && !isAtWork(choice);
    if ((!choice || (isLost && choice.attempt !== attempt)) && isReady(cluster)) {
      // The run may be older than the rule, or than a hub that was restored.
      const others = Array.from(turn.undo ? [] : clusters, (other) => ({
        cluster: other,
        attempt,
        ...this.#outcomeOn(other, turn),
      }));
      choice = others.find((other) => other.done && counts(other)) ?? { cluster, attempt };
    }
    if (!choice)
      return { reason: 'RunningHooks', message: 'waiting for a cluster that can run the hooks which run once' };
    this.#choices.set(id, choice.cluster === cluster && isAtWork(choice) ? { ...choice, attempt } : choice);
    // That goes for the cluster that ran them too, since an agent forgets its progress when the placement leaves.
    if (choice.done) return 'Skip';
    const retry = 'run "kubectl skein rollout retry" to have another cluster run them';
    if (choice.left)
      return {
        reason: 'HookFailed',
        message: `${choice.cluster} left with the hooks that run once, and their outcome is unknown; ${retry}`,
      };
    if (choice.cluster === cluster) return 'Run';
    const silent = isReady(choice.cluster) ? '' : `. It is not connected; ${retry}`;
    return { reason: 'RunningHooks', message: `waiting for ${choice.cluster} to run the hooks that run once${silent}` };
  }

  /** The choices for these runs, to be stored. */
  entries(runs: ReadonlySet<string | undefined>): Entries {
    const kept = [...this.#choices].filter(([id]) => runs.has(parseJson<Turn>(id).run));
    return new Map(kept.map(([id, choice]) => [id, JSON.stringify(choice)]));
  }

  #outcomeOn(cluster: string, { run, step, test }: Turn): Pick<Choice, 'done' | 'assumed'> {
    const report = this.#input.reportOf(cluster, test);
    if (!hasPassed(report, run, step)) return {};
    if (!report?.aheadAt) return { done: true };
    return this.#input.isRewinding(cluster) ? {} : { done: true, assumed: true };
  }
}
