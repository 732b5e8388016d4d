import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  HELM,
  HookReport_State,
  Hooks_Step,
  isSameRelease,
  owningRelease,
  parsePlacementKey,
  serviceAccountUser,
  type HookReportSchema,
  type Hooks,
} from '@skein/common';
import { backoffMs, isRecord, messageOf, parseJson, sleep, Topic, type KubeObject, type Log } from '@skein/kube';
import { relateRevisions, revisionName } from '../inventory/revisions.ts';
import { toPolicy } from '../inventory/stored.ts';
import type { Item } from '../store/page.ts';
import type { Store } from '../store/state-store.ts';
import { deleteHook, type HookContext } from './hook-objects.ts';
import { leavingProgress, takeUp, type Progress } from './progress.ts';
import { StepRun } from './step.ts';

export type HookReport = MessageInitShape<typeof HookReportSchema>;

export interface HookRunnerOptions extends Omit<HookContext, 'placement' | 'policy'> {
  defaultServiceAccount?: string | undefined;
  store: Store;
  /** By store key. The store reads it whenever it writes. */
  stored: Map<string, Progress>;
  log: Log;
}

/** The message that is being worked on for one store key. */
interface Task {
  digest: string;
  superseded: AbortController;
  done: Promise<void>;
}

/** `helm test` has its own progress, since it may run beside a revision's hooks. */
function storeKey({ placement, test }: Pick<Hooks, 'placement' | 'test'>): string {
  return `${test ? 'tests' : 'hooks'} ${placement}`;
}

/** The progress among the items of the agent's stored state. */
export function storedProgress(items: readonly Item[]): [string, Progress][] {
  const isProgress = (value: unknown): value is Progress =>
    isRecord(value) && typeof value['run'] === 'string' && isRecord(value['hooks']) && isRecord(value['left']);
  return items.flatMap(([key, value]): [string, Progress][] =>
    /^(hooks|tests) /.test(key) && isProgress(value) ? [[key, value]] : [],
  );
}

function reportOf(key: string, { run, digest, step, state, hooks, finishedRun = '' }: Progress): HookReport {
  const records = Object.entries(hooks);
  const failure =
    state === HookReport_State.FAILED ? records.findLast(([, each]) => each.state === 'Failed') : undefined;
  return {
    placement: key.slice(key.indexOf(' ') + 1),
    test: key.startsWith('tests '),
    run,
    digest,
    step,
    state,
    key: failure?.[0] ?? '',
    message: failure?.[1].message ?? '',
    succeeded: records.flatMap(([each, record]) => (record.state === 'Succeeded' ? each : [])),
    finishedRun,
  };
}

/** Runs the hooks that the hub asks for, one message at a time for each placement. */
export class HookRunner {
  readonly reported = new Topic<HookReport>();
  readonly #options: HookRunnerOptions;
  readonly #tasks = new Map<string, Task>();
  /** By store key. They describe only what has been stored. */
  readonly #reports = new Map<string, HookReport>();
  #stopped = false;

  constructor(options: HookRunnerOptions) {
    this.#options = options;
    for (const [key, progress] of options.stored) this.#reports.set(key, reportOf(key, progress));
  }

  reports(): HookReport[] {
    return [...this.#reports.values()];
  }

  receive(message: Hooks): void {
    const key = storeKey(message);
    const before = this.#tasks.get(key);
    if (this.#stopped || before?.digest === message.digest) return;
    // This is decided now, since the assignment that follows may change the revision that the agent holds.
    const aheadAt = this.#aheadAt(message);
    const superseded = new AbortController();
    before?.superseded.abort();
    const work = async (): Promise<void> => {
      await before?.done;
      for (let failures = 1; !this.#stopped; failures++) {
        try {
          await this.#handle(key, message, aheadAt, superseded.signal);
          break;
        } catch (error) {
          if (failures === 1)
            this.#options.log.warn('cannot go on with hooks; retrying', {
              placement: message.placement,
              error: messageOf(error),
            });
          await sleep(backoffMs(failures, 250, 10_000), superseded.signal);
          if (superseded.signal.aborted) break;
        }
      }
      if (this.#tasks.get(key)?.superseded === superseded) this.#tasks.delete(key);
    };
    this.#tasks.set(key, { digest: message.digest, superseded, done: work() });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const { superseded } of this.#tasks.values()) superseded.abort();
    await Promise.all(this.#tasks.values().map(({ done }) => done));
  }

  /** The cluster's revision, if the hub does not know it. A restored hub must not roll it back by hooks either. */
  #aheadAt({ placement, ancestry }: Hooks): string | undefined {
    const accepted = this.#options.inventory.assignments.get(placement);
    const held = accepted?.keys.size && !accepted.withdrawn ? accepted.revision : undefined;
    const relation = relateRevisions(held, { ancestry, withdrawn: false, final: false, rewindFrom: '' }, () => false);
    return held && relation !== 'follows' ? revisionName(held) : undefined;
  }

  /** Whether any placement has objects of the release on the cluster. */
  #hasObjects({ release }: Hooks): boolean {
    const owners = this.#options.inventory.entries.values().flatMap((entry) => entry.owners);
    return owners.some(
      ({ json }) =>
        json.includes(HELM.releaseName) && isSameRelease(release, owningRelease(parseJson<KubeObject>(json))),
    );
  }

  /** Hooks go by the policy in their own message, since they may come before any assignment. */
  #contextFor({ placement, policyJson }: Hooks): HookContext {
    const { client, defaultServiceAccount } = this.#options;
    const policy = toPolicy(JSON.parse(Buffer.from(policyJson).toString()));
    const { namespace } = parsePlacementKey(placement);
    const account = policy.sync.serviceAccountName ?? defaultServiceAccount;
    return {
      ...this.#options,
      placement,
      policy,
      client: namespace && account ? client.as(serviceAccountUser(namespace, account)) : client,
    };
  }

  #report(key: string, report: HookReport): void {
    this.#reports.set(key, report);
    this.reported.emit(report);
  }

  #reportWait(key: string, hook: string, message: string): void {
    const last = this.#reports.get(key);
    if (last?.key !== hook || last.message !== message) this.#report(key, { ...last, key: hook, message });
  }

  async #store(key: string, progress: Progress | undefined): Promise<void> {
    const { store, stored } = this.#options;
    if (progress) stored.set(key, progress);
    else stored.delete(key);
    store.touch(key, JSON.stringify(progress ?? '').length);
    await store.flush();
    if (progress) this.#report(key, reportOf(key, progress));
    else this.#reports.delete(key);
  }

  async #handle(key: string, message: Hooks, aheadAt: string | undefined, signal: AbortSignal): Promise<void> {
    const { store, stored } = this.#options;
    const { placement, test, run, step, digest } = message;
    const context = this.#contextFor(message);
    const before = stored.get(key);
    if (run === '' && !aheadAt) return this.#forget(context, digest, signal);
    // The hub holds a region's withdrawal for as long as that reports any progress.
    if (run === '' && context.region) for (const each of [false, true]) this.reported.emit({ placement, test: each });
    if (run === '') return;
    // A run that began at a later step would take no hooks.
    const rewinds = message.rewindFrom === aheadAt && step === Hooks_Step.BEFORE && !test;
    if (aheadAt && !rewinds && before?.run !== run) {
      // The hub then sends the objects, and learns from the receipt that it is behind.
      const finishedRun = step === Hooks_Step.AFTER ? run : '';
      const state = HookReport_State.DONE;
      return this.reported.emit({ placement, test, run, digest, step, state, finishedRun, aheadAt });
    }
    const progress = takeUp(before, message, () => this.#hasObjects(message));
    if (progress !== before || store.isPending(key)) await this.#store(key, progress);
    else this.#report(key, reportOf(key, progress));
    if (progress.digest !== digest || progress.state !== HookReport_State.RUNNING) return;
    const waiting = (hook: string, text: string): void => this.#reportWait(key, hook, text);
    const stepRun = new StepRun(
      { ...this.#options, ...context, message, signal, waiting, store: (next) => this.#store(key, next) },
      progress,
    );
    await context.namespaces.withPolicy(context.policy, () => stepRun.run());
  }

  /** The placement has left the cluster, or has no hooks any more. Its Jobs and Pods go, and other hook objects stay. */
  async #forget(context: HookContext, digest: string, signal: AbortSignal): Promise<void> {
    const [{ placement }, keep] = [context, context.policy.sync.whenRemoved === 'Keep'];
    const tests = this.#tasks.get(storeKey({ placement, test: true }));
    tests?.superseded.abort();
    await tests?.done;
    for (const test of [false, true]) {
      const key = storeKey({ placement, test });
      const progress = this.#options.stored.get(key);
      if (!progress) continue;
      const left = keep ? {} : progress.left;
      if (context.region) await this.#store(key, leavingProgress(progress, digest));
      for (const [object, { uid }] of Object.entries(left)) await deleteHook(context, object, uid);
      await this.#awaitLeaves(context, key, left, signal);
      if (context.region && signal.aborted) return;
      await this.#store(key, undefined);
      this.reported.emit({ placement, test });
    }
  }

  /** In a region, resolves when no leaf has the hook objects that were deleted, or when a newer message has come. */
  async #awaitLeaves(context: HookContext, key: string, left: Progress['left'], signal: AbortSignal): Promise<void> {
    const { region, inventory } = context;
    if (!region) return;
    let waiting = Object.entries(left);
    for (let tries = 1; waiting.length > 0 && !signal.aborted; tries++) {
      const causes = new Map<string, string>();
      for (const [object, { uid }] of waiting) {
        // Someone may have made the object again meanwhile, and then it stays.
        const cause = (await deleteHook(context, object, uid)) && region.whyRemains(object, uid);
        if (cause) causes.set(object, cause);
        else if (!inventory.entries.has(object)) region.forget(object);
      }
      waiting = waiting.filter(([object]) => causes.has(object));
      const [first] = causes;
      if (!first) return;
      this.#reportWait(key, ...first);
      await sleep(backoffMs(tries, 50, 2000), signal);
    }
  }
}
