// Runs the hooks of one step in order. Each change of state is stored before the next write, so that a crash neither
// skips a hook nor repeats one.
import { randomUUID } from 'node:crypto';
import {
  describeObject,
  groupKindOfKey,
  HookReport_State,
  Hooks_Step,
  runsOnce,
  shortHash,
  type Hook,
  type Hooks,
} from '@skein/common';
import { backoffMs, sleep, type Log } from '@skein/kube';
import { explainFailure } from '../apply/failure.ts';
import { isStale } from '../apply/write.ts';
import { metrics } from '../metrics/metrics.ts';
import { advanceHook, createIfMissing, deleteHook, HookRefused, restoreTtl, type HookContext } from './hook-objects.ts';
import { hooksOf, type HookRecord, type Look, type Progress } from './progress.ts';

const FIRST_POLL_MS = 50;
const LONGEST_POLL_MS = 500;
/** A refusal may pass, as while a new CRD or a new namespace's ServiceAccount arrives. After this long it is final. */
const REFUSAL_PATIENCE_MS = 5000;
/** Charts that put the revision in a hook's name leave a Job each time. The agent remembers this many. */
const MAX_LEFT = 100;

export interface StepOptions extends HookContext {
  message: Hooks;
  /** Aborts when a newer message has come. A hook that has started goes on running. */
  signal: AbortSignal;
  store: (progress: Progress) => Promise<void>;
  /** Reports what the stored progress is waiting for. */
  waiting: (key: string, message: string) => void;
  log: Log;
}

export class StepRun {
  readonly #options: StepOptions;
  #progress: Progress;
  /** By key: the UIDs of the prerequisites that this process has created. */
  readonly #created = new Map<string, string>();

  constructor(options: StepOptions, progress: Progress) {
    this.#options = options;
    this.#progress = progress;
  }

  async run(): Promise<void> {
    const { message, signal } = this.#options;
    const hooks = hooksOf(this.#progress, message);
    const digestOf = ({ json }: Hook): string => shortHash(json, 16);
    const hasFailed = (hook: Hook): boolean => {
      const record = this.#progress.hooks[hook.key];
      return record?.state === 'Failed' && record.digest === digestOf(hook);
    };
    let failed = hooks.some(hasFailed);
    for (const object of hooks.length > 0 && !failed ? message.prerequisites : []) {
      const look = await this.#poll(object.key, async () => {
        const uid = await createIfMissing(this.#options, object);
        if (uid) this.#created.set(object.key, uid);
        return { state: 'Succeeded' };
      });
      if (look?.state === 'Failed') await this.#record(object.key, { ...look, digest: '', token: '' });
      failed = look?.state === 'Failed';
      if (failed) break;
    }
    for (const hook of hooks) {
      if (failed || signal.aborted) break;
      failed = (await this.#runHook(hook, digestOf(hook))) === 'Failed';
    }
    const isOver = failed || hooks.every(({ key }) => this.#progress.hooks[key]?.state === 'Succeeded');
    if (isOver) await this.#conclude(hooks, failed);
  }

  #record(key: string, record: HookRecord, left: Progress['left'] = this.#progress.left): Promise<void> {
    // The hook that changed last is last, and is the one that a failure is reported for.
    const { [key]: _before, ...others } = this.#progress.hooks;
    return this.#save({ hooks: { ...others, [key]: record }, left });
  }

  #save(change: Partial<Progress>): Promise<void> {
    this.#progress = { ...this.#progress, ...change };
    return this.#options.store(this.#progress);
  }

  /** Looks until the outcome is known. `undefined` if a newer message comes first. */
  async #poll(key: string, look: () => Promise<Look>): Promise<Look | undefined> {
    const { signal, waiting } = this.#options;
    let refusedAtMs: number | undefined;
    for (let tries = 1; !signal.aborted; tries++) {
      try {
        const result = await look();
        if (result.state !== 'Started') return result;
        refusedAtMs = undefined;
        waiting(key, result.message ?? 'the hook is running');
      } catch (error) {
        const { state, message = '' } =
          error instanceof HookRefused ? { state: 'ApplyFailed', message: error.message } : explainFailure(key, error);
        // A hook that has been created runs on, whatever keeps the agent from seeing it.
        const isRefusal = state !== 'Pending' && !isStale(error) && this.#progress.hooks[key]?.uid === undefined;
        refusedAtMs = isRefusal ? (refusedAtMs ?? Date.now()) : undefined;
        if (Date.now() - (refusedAtMs ?? Infinity) >= REFUSAL_PATIENCE_MS) return { state: 'Failed', message };
        waiting(key, message);
      }
      await sleep(backoffMs(tries, FIRST_POLL_MS, LONGEST_POLL_MS), signal);
    }
    return undefined;
  }

  async #runHook(hook: Hook, digest: string): Promise<HookRecord['state']> {
    const { message, log, placement } = this.#options;
    const { key } = hook;
    const known = this.#progress.hooks[key];
    if (known?.state === 'Succeeded') return known.state;
    let record: HookRecord = known?.digest === digest ? known : { state: 'Started', digest, token: randomUUID() };
    await this.#record(key, record);
    const lastLeaf = Object.values(this.#progress.hooks).findLast(({ leaf }) => leaf)?.leaf;
    const outcome = await this.#poll(key, async () => {
      const look = await advanceHook(this.#options, hook, record, lastLeaf);
      if (look.uid === undefined || record.uid !== undefined) return look;
      record = { ...record, uid: look.uid };
      if (!runsOnce(groupKindOfKey(key))) return look;
      const run = hook.events.some((event) => event === 'Before' || event === 'After') ? message.run : undefined;
      const { [key]: _earlier, ...others } = this.#progress.left;
      const left = Object.entries({ ...others, [key]: { uid: look.uid, run } }).slice(-MAX_LEFT);
      await this.#record(key, record, Object.fromEntries(left));
      return look;
    });
    if (!outcome) return 'Started';
    await this.#record(key, { ...record, state: outcome.state, message: outcome.message, leaf: outcome.leaf });
    metrics().hooks.inc({ result: outcome.state === 'Succeeded' ? 'success' : 'error' });
    if (outcome.state === 'Failed') log.warn(`${describeObject(key)}: ${outcome.message}`, { placement });
    else log.info('ran a hook', { object: describeObject(key), placement });
    return outcome.state;
  }

  /** Applies the delete policies when the step has ended, as Helm does, since later hooks may need earlier ones. */
  async #conclude(all: readonly Hook[], failed: boolean): Promise<void> {
    const { message, policy, region } = this.#options;
    const [hooks, left] = [{ ...this.#progress.hooks }, { ...this.#progress.left }];
    const drop = async (key: string, uid: string): Promise<void> => {
      if ((await deleteHook(this.#options, key, uid)) && region) left[key] = { uid };
      else delete left[key];
    };
    for (const hook of all.toReversed()) {
      const { key, deletePolicies } = hook;
      const { state, uid, leaf } = hooks[key] ?? {};
      // A retry may fall to another leaf, which lacks what was made for the hook that failed.
      if (failed && leaf && state === 'Succeeded' && !runsOnce(groupKindOfKey(key))) delete hooks[key];
      if (!uid || state === 'Started') continue;
      // A leaf that has left with a hook would run it again if it returned.
      const isLost = state === 'Failed' && leaf !== undefined;
      const deletes = isLost || deletePolicies.includes(state === 'Failed' ? 'hook-failed' : 'hook-succeeded');
      if (!deletes) {
        await restoreTtl(this.#options, hook, uid);
        continue;
      }
      await drop(key, uid);
      // A retry needs the accounts and roles again that were made for the hook which failed.
      if (failed && state === 'Succeeded' && !runsOnce(groupKindOfKey(key))) delete hooks[key];
    }
    const finished = !failed && message.step === Hooks_Step.AFTER;
    if (message.release?.uninstalled && finished) for (const [key, uid] of this.#created) await drop(key, uid);
    for (const [key, { uid, run }] of Object.entries(finished && policy.sync.whenRemoved !== 'Keep' ? left : {})) {
      if (run !== undefined && run !== message.run) await drop(key, uid);
    }
    const state = failed ? HookReport_State.FAILED : HookReport_State.DONE;
    await this.#save({ state, hooks: finished ? {} : hooks, left, ...(finished && { finishedRun: message.run }) });
  }
}
