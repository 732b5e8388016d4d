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
}

export interface OnceInput {
  stored: Entries;
  attempt: string;
  /** The clusters that have the placement, or are to get it. */
  clusters: ReadonlySet<string>;
  /** Whether the cluster could run a hook now. */
  isReady: (cluster: string) => boolean;
  reportOf: (cluster: string, test: boolean) => HookProgress | undefined;
}

export class OnceChoices {
  readonly #input: OnceInput;
  readonly #choices = new Map<string, Choice>();

  constructor(input: OnceInput) {
    this.#input = input;
    for (const [id, text] of input.stored) {
      const choice = parseJson<Choice>(text);
      this.#choices.set(id, {
        ...choice,
        done: choice.done || this.#hasPassed(choice.cluster, parseJson(id)) || undefined,
      });
    }
  }

  /** Whether this cluster runs the step's hooks that run once, leaves them out, or must wait. */
  take(turn: Turn, cluster: string): 'Run' | 'Skip' | Fault {
    const { attempt, clusters, isReady } = this.#input;
    const id = JSON.stringify(turn);
    let choice = this.#choices.get(id);
    const isLost = choice && !choice.done && !(clusters.has(choice.cluster) && isReady(choice.cluster));
    if ((!choice || (isLost && choice.attempt !== attempt)) && isReady(cluster)) {
      // The run may be older than the rule, or than a hub that was restored.
      const earlier = turn.undo ? undefined : clusters.values().find((other) => this.#hasPassed(other, turn));
      choice = earlier ? { cluster: earlier, attempt, done: true } : { cluster, attempt };
    }
    if (!choice)
      return { reason: 'RunningHooks', message: 'waiting for a cluster that can run the hooks which run once' };
    this.#choices.set(id, choice.cluster === cluster && isReady(cluster) ? { ...choice, attempt } : choice);
    if (choice.cluster === cluster) return 'Run';
    if (choice.done) return 'Skip';
    const retry = 'run "kubectl skein rollout retry" to have another cluster run them';
    if (!clusters.has(choice.cluster))
      return {
        reason: 'HookFailed',
        message: `${choice.cluster} left with the hooks that run once, and their outcome is unknown; ${retry}`,
      };
    const silent = isReady(choice.cluster) ? '' : `. It is not connected; ${retry}`;
    return { reason: 'RunningHooks', message: `waiting for ${choice.cluster} to run the hooks that run once${silent}` };
  }

  /** The choices for these runs, to be stored. */
  entries(runs: ReadonlySet<string | undefined>): Entries {
    const kept = [...this.#choices].filter(([id]) => runs.has(parseJson<Turn>(id).run));
    return new Map(kept.map(([id, choice]) => [id, JSON.stringify(choice)]));
  }

  #hasPassed(cluster: string, { run, step, test }: Turn): boolean {
    return hasPassed(this.#input.reportOf(cluster, test), run, step);
  }
}
