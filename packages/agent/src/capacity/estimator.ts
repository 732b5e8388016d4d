import type { CapacityQuestion, CapacityQuestions } from '@skein/common';
import { jsonEqual, lazily, messageOf, Topic, type KubeClient, type Log } from '@skein/kube';
import { Gauge } from 'prom-client';
import { ClusterWatch } from './cluster-watch.ts';
import { estimate, type Estimate } from './estimate.ts';
import type { PodSpec } from './pod-demand.ts';

/** The watches outlast the last question by this long, since a reconnection would otherwise list every pod again. */
const LINGER_MS = 30_000;
/** A pass is followed by a rest of 20 times its length, and at least this long. */
const MIN_REST_MS = 250;
/** Each answer costs the hub a plan, so the room must change by this part of itself before it is sent again. */
const NOTABLE_CHANGE = 0.05;

export type Answer = Partial<Estimate> & { key: string; digest: string; error?: string };

const questionsGauge = lazily(
  () => new Gauge({ name: 'skein_agent_capacity_questions', help: 'Workloads whose room the hub asks about.' }),
);

export function isNotable(answer: Answer, sent: Answer | undefined): boolean {
  const { fits = 0, scheduled = 0 } = answer;
  const isSmall = Math.abs(fits - (sent?.fits ?? 0)) <= NOTABLE_CHANGE * Math.max(0, fits - scheduled);
  return !isSmall || !jsonEqual({ ...answer, fits }, { ...sent, fits });
}

function answerTo(question: CapacityQuestion, watch: ClusterWatch): Answer {
  const { key, digest, podJson } = question;
  if (watch.error) return { key, digest, error: watch.error };
  try {
    return { key, digest, ...estimate({ ...question, spec: JSON.parse(podJson) as PodSpec }, watch) };
  } catch (error) {
    return { key, digest, error: `its agent cannot read the pod template: ${messageOf(error)}` };
  }
}

/** Answers the hub's questions about room, and again when an answer changes. It watches nothing while none is open. */
export class Estimator {
  readonly answered = new Topic<{ placement: string; answers: Answer[] }>();
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #lingerMs: number;
  readonly #asked = new Map<string, { questions: readonly CapacityQuestion[]; sent?: Answer[] }>();
  #watch: ClusterWatch | undefined;
  #nextPass: NodeJS.Timeout | undefined;
  #linger: NodeJS.Timeout | undefined;
  #restUntilMs = 0;

  constructor(client: KubeClient, log: Log, lingerMs: number = LINGER_MS) {
    this.#client = client;
    this.#log = log;
    this.#lingerMs = lingerMs;
  }

  ask({ placement, questions }: Pick<CapacityQuestions, 'placement' | 'questions'>): void {
    if (questions.length > 0) this.#asked.set(placement, { questions });
    else this.#asked.delete(placement);
    this.#askedChanged();
  }

  /** Questions end with the stream that brought them. */
  forgetAll(): void {
    this.#asked.clear();
    this.#askedChanged();
  }

  stop(): void {
    for (const timer of [this.#nextPass, this.#linger]) clearTimeout(timer);
    this.#watch?.stop();
    this.#watch = this.#nextPass = this.#linger = undefined;
  }

  #askedChanged(): void {
    questionsGauge().set(this.#asked.values().reduce((all, { questions }) => all + questions.length, 0));
    if (this.#asked.size === 0) {
      if (this.#watch) this.#linger ??= setTimeout(() => this.stop(), this.#lingerMs);
      return;
    }
    clearTimeout(this.#linger);
    this.#linger = undefined;
    this.#watch ??= new ClusterWatch(this.#client, this.#log, () => this.#wake());
    this.#wake();
  }

  #wake(): void {
    if (this.#asked.size > 0)
      this.#nextPass ??= setTimeout(() => this.#pass(), Math.max(0, this.#restUntilMs - performance.now()));
  }

  #pass(): void {
    const watch = this.#watch;
    this.#nextPass = undefined;
    if (!watch || (!watch.listed && !watch.error)) return;
    const startedAtMs = performance.now();
    for (const [placement, asked] of this.#asked) {
      const answers = asked.questions.map((question) => answerTo(question, watch));
      if (!answers.some((answer, index) => isNotable(answer, asked.sent?.[index]))) continue;
      asked.sent = answers;
      this.answered.emit({ placement, answers });
    }
    this.#restUntilMs = performance.now() + Math.max(MIN_REST_MS, 20 * (performance.now() - startedAtMs));
  }
}
