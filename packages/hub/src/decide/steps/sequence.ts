// Takes each cluster through a revision's steps. A cluster that is bound to a revision goes on being sent its last one
// until its dependencies are available and its agent has reported the Before hooks as done. So an agent that cannot run
// hooks is never sent objects out of order.
import { describePlacement, Hooks_Step, objectKey, SkeinError, type BindingSpec } from '@skein/common';
import { timestamp } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import { frozenFault } from '../../model/freeze.ts';
import { hasReceipt, type Members } from '../../model/member.ts';
import type { Pins } from '../../model/pins.ts';
import { roleOf, type Plan, type Target } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { HookProgress } from '../../model/report.ts';
import { dataSourcesOf, type Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import type { HookCopy, PlanSteps, Steps, TargetSteps } from '../../model/steps.ts';
import { PLANNING } from '../../model/timing.ts';
import type { Freezes } from '../freeze/freezes.ts';
import { hasFailedHook, hasPassed, hasRun, mayRunHooks } from '../health/hook-health.ts';
import { mergeSummaries, summarizeWork } from '../health/summary.ts';
import { sparingLimits } from '../overrides/overrides.ts';
import { stageOf } from '../rollout/rollout.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import type { Revisions } from '../snapshot/revisions.ts';
import { sparesLimits } from '../tenancy/rules.ts';
import {
  dependenciesOf,
  dependencyFault,
  whyUnavailable,
  type Dependents,
  type OtherPlacements,
} from './depends-on.ts';
import { isPlainHook, type DraftSteps } from './draft-steps.ts';
import {
  attemptOf,
  hooksMessage,
  hooksToRun,
  noHooksMessage,
  runPolicy,
  type MessageSources,
  type Run,
} from './messages.ts';
import { OnceChoices } from './once.ts';

const { BEFORE, OBJECTS, AFTER } = Hooks_Step;

export interface SequenceInput extends MessageSources {
  key: string;
  selection: Selection;
  drafted: DraftSteps | undefined;
  pins: Pins | undefined;
  revisions: Revisions;
  members: Members;
  last?: Plan | undefined;
  stored: { once?: Entries };
  others: OtherPlacements;
  dependents: Dependents;
  freezes: Freezes;
  nowMs: number;
}

/** Which revision each cluster is to be sent. */
export interface Moves {
  specs: ReadonlyMap<string, BindingSpec>;
  bind: ReadonlyMap<string, string>;
  /** The clusters in `bind` whose progress deadline does not start again. */
  continuing: ReadonlySet<string> | undefined;
  /** The clusters whose assignment must not rewind them, since their Before hooks come first. */
  heldRewinds?: ReadonlySet<string>;
}

type Step = Pick<TargetSteps, 'message' | 'blocked'>;

function runOf(revision: Revision | undefined): Run | undefined {
  if (!revision?.steps) return undefined;
  const { steps, snapshot, overrides, shards } = revision;
  const undo = snapshot.spec.undoneTo === undefined ? undefined : snapshot.spec.revision;
  return { steps, snapshot, undo, overrides, manifests: manifestsOf(shards), dataSources: dataSourcesOf(revision) };
}

/** Whether a placement has only begun to name a release whose objects the cluster was sent already. */
function isTakenOver(from: Revision | undefined, { steps, manifests }: Run): boolean {
  if (!from || from.steps?.release || !steps.release) return false;
  const held = manifestsOf(from.shards);
  const shared = Object.keys(steps.release.documents).filter((key) => held.has(key));
  return shared.length > 0 && shared.every((key) => held.get(key)?.digest === manifests.get(key)?.digest);
}

/** One plan's pass over the clusters. `holdBack` comes before rendering, and `conclude` after it. */
class Sequence {
  readonly #input: SequenceInput;
  /** The chosen clusters. Those that a run should reach first come first. */
  readonly #order: BindingSpec[];
  readonly #firstStage: string[];
  readonly #once: OnceChoices;
  readonly #fault: Fault | undefined;
  readonly #waitsFor = new Set<string>();
  /** By cluster: the binding of one that is held back, and the step that it is in. */
  readonly #held = new Map<string, { spec: Partial<BindingSpec>; step: Step }>();
  #answers: { open?: string[]; frozen?: string[] } | undefined;
  #wakeAtMs = Infinity;

  constructor(input: SequenceInput, specs: Moves['specs']) {
    const { placement, members, identityOf, others } = input;
    const { rollout = {} } = placement.spec;
    const rankOf = ({ clusterName }: BindingSpec): number => {
      const index = rollout.stages?.indexOf(stageOf(rollout, identityOf(clusterName))) ?? -1;
      return index < 0 ? Number.MAX_SAFE_INTEGER : index;
    };
    const chosen = [...specs.values()].filter((spec) => roleOf(spec) === 'Chosen');
    const ranks = new Map(chosen.map((spec) => [spec, rankOf(spec)]));
    const isNew = ({ snapshotName, waiting }: BindingSpec): number =>
      Number(!(waiting ? waiting.snapshotName : snapshotName));
    const first = Math.min(...ranks.values());
    this.#input = input;
    this.#order = chosen.sort((a, b) => isNew(a) - isNew(b) || (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    this.#firstStage = chosen.filter((spec) => ranks.get(spec) === first).map(({ clusterName }) => clusterName);
    this.#fault = dependencyFault(placement, others.placement);
    this.#once = new OnceChoices({
      stored: input.stored.once ?? new Map(),
      attempt: attemptOf(placement),
      clusters: new Set(chosen.map(({ clusterName }) => clusterName)),
      isReady: (cluster) => members.get(cluster)?.liveness === 'Live' && mayRunHooks(members.get(cluster)),
      isRewinding: (cluster) => this.#isRewinding(specs.get(cluster)),
      reportOf: (cluster, test) => this.#report(cluster, test),
    });
  }

  /** The moves that may be sent now. A cluster that is held back stays on the revision that it was last sent. */
  holdBack(moves: Moves): Moves {
    const { placement, revisions, nowMs } = this.#input;
    const [specs, bind, continuing] = [new Map(moves.specs), new Map(moves.bind), new Set(moves.continuing)];
    for (const [cluster, { waiting, ...spec }] of specs)
      if (waiting) specs.set(cluster, { ...spec, snapshotName: waiting.snapshotName });
    for (const spec of this.#order) {
      const cluster = spec.clusterName;
      const [from, to] = [specs.get(cluster)?.snapshotName, bind.get(cluster) ?? spec.snapshotName];
      if (to === undefined || to === from) continue;
      const goesOn = to === spec.snapshotName || continuing.has(cluster);
      const step = this.#beforeObjects(spec, from, to);
      if (!step) {
        bind.set(cluster, to);
        if (goesOn) continuing.add(cluster);
        continue;
      }
      const boundAt = placement.spec.rollout && ((goesOn && spec.boundAt) || timestamp(Math.ceil(nowMs / 1000) * 1000));
      bind.delete(cluster);
      this.#held.set(cluster, { spec: { snapshotName: to, boundAt, waiting: { snapshotName: from } }, step });
    }
    const heldRewinds = this.#order.flatMap(({ clusterName: cluster, rewindFrom }) => {
      const run = rewindFrom ? runOf(revisions.get(bind.get(cluster) ?? specs.get(cluster)?.snapshotName)) : undefined;
      return this.#hasHooks(run) && !hasRun(this.#report(cluster), run.steps.run, BEFORE) ? cluster : [];
    });
    return { specs, bind, continuing, heldRewinds: new Set(heldRewinds) };
  }

  /** Adds the steps to the rendered targets. */
  conclude(rendered: ReadonlyMap<string, Target>): {
    targets: Map<string, Target>;
    steps: PlanSteps;
    wakeAtMs: number;
  } {
    const { selection, drafted, revisions } = this.#input;
    const [latest] = revisions.snapshots;
    const targets = new Map(rendered);
    const test = this.#testRun();
    const tested: string[] = [];
    for (const { clusterName: cluster } of this.#order) {
      const target = targets.get(cluster);
      if (!target) continue;
      const held = this.#held.get(cluster);
      const spec = { ...target.spec, ...held?.spec };
      let steps: TargetSteps = held ? { ...held.step, open: true } : this.#afterObjects(target);
      const early = this.#earlyRun(cluster);
      if (early) steps = { ...steps, ...this.#beforeHooks(early, spec, !target.revision), early: true, open: true };
      else if (
        test &&
        !held &&
        !this.#frozen(spec, 'a test') &&
        target.revision?.steps?.run === selection.release?.record?.id
      ) {
        steps = { ...steps, test: this.#step(test, BEFORE, spec).message, open: true };
        tested.push(cluster);
      }
      targets.set(cluster, { ...target, spec, steps });
    }
    for (const target of rendered.values()) {
      const message = target.role === 'Removing' && noHooksMessage(this.#input, latest, target.spec);
      if (message) targets.set(target.cluster, { ...target, steps: { message, open: false } });
    }
    const inUse = [latest?.metadata.name, ...targets.values().map(({ spec }) => spec.snapshotName)];
    const runs = [...new Set(inUse)].map((name) => revisions.get(name)?.steps?.run);
    const failed = this.#order.find(({ clusterName }) =>
      hasFailedHook(targets.get(clusterName), this.#report(clusterName)),
    );
    return {
      targets,
      wakeAtMs: Math.min(this.#wakeAtMs, drafted?.wakeAtMs ?? Infinity),
      steps: {
        faults: [...(drafted?.faults ?? []), ...(this.#fault ? [this.#fault] : [])],
        hold: drafted?.hold,
        failure: failed && { reason: 'HookFailed', message: `a hook has failed on ${failed.clusterName}` },
        abandonedRun: selection.release?.abandoned,
        copies: [...this.#helmCopy(test, tested), ...this.#plainCopies()],
        once: this.#once.entries(new Set([...runs, drafted?.early?.run, test?.steps.run])),
        waitsFor: this.#waitsFor,
      },
    };
  }

  #report(cluster: string, test: boolean = false): HookProgress | undefined {
    const reported = this.#input.members.get(cluster)?.placements.get(this.#input.key);
    return test ? reported?.testHooks : reported?.hooks;
  }

  /** Whether the cluster has passed over hooks while it held the revision that a user has since asked to replace. */
  #isRewinding(spec: BindingSpec | undefined): boolean {
    return Boolean(spec?.rewindFrom && this.#report(spec.clusterName)?.aheadAt === spec.rewindFrom);
  }

  /** Why the cluster may begin no step of the revision that it is bound to. */
  #frozen({ clusterName, snapshotName }: BindingSpec, what: string): Fault | undefined {
    const freeze = this.#input.freezes.on(clusterName, snapshotName);
    return freeze && frozenFault(what, freeze);
  }

  /** The hooks of a dry run are not run, since they would write. */
  #hasHooks(run: Run | undefined): run is Run {
    const { placement } = this.#input;
    return run !== undefined && !placement.spec.sync?.dryRun && hooksToRun(placement, run.steps).length > 0;
  }

  /** Why another placement keeps this cluster from beginning a run. */
  #otherPlacements(cluster: string, steps: Steps | undefined): Fault | undefined {
    const { placement, members, others, dependents } = this.#input;
    const member = members.get(cluster);
    const waitFor = (other: string, message: string): Fault => {
      this.#waitsFor.add(other);
      return { reason: 'WaitingForDependency', message };
    };
    if (steps?.release?.uninstalled) {
      const dependent = dependents.on(cluster);
      return dependent
        ? waitFor(dependent, `${describePlacement(dependent)} depends on it, and must leave first`)
        : undefined;
    }
    if (this.#fault) return this.#fault;
    for (const other of dependenciesOf(placement)) {
      const cause = whyUnavailable(others.plan(other), member);
      if (cause) return waitFor(other, `waiting for ${describePlacement(other)}, which ${cause}`);
    }
    return undefined;
  }

  /** The step that holds a cluster back from a revision, or `undefined` once it may be sent the objects. */
  #beforeObjects(spec: BindingSpec, from: string | undefined, to: string): Step | undefined {
    const { placement, revisions } = this.#input;
    const [before, run] = [revisions.get(from), runOf(revisions.get(to))];
    if (spec.waiting && placement.spec.paused)
      return { blocked: { reason: 'Paused', message: 'paused between its steps; run "kubectl skein rollout resume"' } };
    const frozen = this.#frozen({ ...spec, snapshotName: to }, 'the next step');
    if (frozen && spec.waiting) return { blocked: frozen };
    if (!this.#hasHooks(run) || run.steps.run === before?.steps?.run || isTakenOver(before, run)) {
      const blocked = this.#otherPlacements(spec.clusterName, run?.steps);
      return blocked && { blocked };
    }
    if (frozen) return { blocked: frozen };
    const step = this.#beforeHooks(run, spec, from === undefined);
    const passed =
      step.message && hasPassed(this.#report(spec.clusterName), run.steps.run, BEFORE, step.message.digest);
    return passed ? undefined : step;
  }

  #beforeHooks(run: Run, spec: BindingSpec, isFirst: boolean): Step {
    const blocked = this.#otherPlacements(spec.clusterName, run.steps);
    return blocked ? { blocked, message: undefined } : this.#step(run, BEFORE, spec, isFirst);
  }

  #step(run: Run, step: Hooks_Step, spec: BindingSpec, isFirst: boolean = false): Step {
    const { placement } = this.#input.freezes.settingsOn(spec.clusterName);
    const all = hooksToRun(placement, run.steps, step);
    const each = all.filter(({ object }) => runPolicy(placement, object) === 'EachCluster');
    const turn = { run: run.steps.run, step, test: run.test ?? false, undo: run.undo };
    const once = each.length < all.length ? this.#once.take(turn, spec.clusterName) : 'Run';
    if (typeof once !== 'string') return { blocked: once, message: undefined };
    try {
      return {
        blocked: undefined,
        message: hooksMessage(
          { ...this.#input, placement },
          { run, step, spec, hooks: once === 'Run' ? all : each, isFirst },
        ),
      };
    } catch (error) {
      if (!(error instanceof SkeinError) || error.code === 'InvalidInput') throw error;
      return { blocked: { reason: error.code, message: error.message }, message: undefined };
    }
  }

  /** The steps of a cluster that is sent the revision that it is bound to. */
  #afterObjects(target: Target): TargetSteps {
    const { placement, drafted } = this.#input;
    const { cluster, spec, revision } = target;
    const run = runOf(revision);
    if (!run)
      return { message: revision && drafted && noHooksMessage(this.#input, revision.snapshot, spec), open: false };
    const report = this.#report(cluster);
    const bare = (step: Hooks_Step): TargetSteps['message'] =>
      hooksMessage(this.#input, { run, step, spec, hooks: [] });
    if (placement.spec.sync?.dryRun) return { open: false };
    if (spec.rewindFrom && this.#hasHooks(run) && !hasRun(report, run.steps.run, BEFORE)) {
      // Any message has the agent say whether it is ahead.
      const begun = report?.run === run.steps.run && !report.aheadAt;
      if (begun || (this.#isRewinding(spec) && !this.#frozen(spec, 'a rewind')))
        return { ...this.#step(run, BEFORE, spec), owedRun: run.steps.run, rewinding: true, open: true };
      return { ...this.#fromObjectsOn(target, run, bare), open: true };
    }
    return this.#fromObjectsOn(target, run, bare);
  }

  #fromObjectsOn(target: Target, run: Run, bare: (step: Hooks_Step) => TargetSteps['message']): TargetSteps {
    const { placement } = this.#input;
    const { cluster, spec } = target;
    const report = this.#report(cluster);
    // The agent is told even so, since the next run's hooks depend on which release the cluster has.
    if (!this.#hasHooks(run) || hooksToRun(placement, run.steps, AFTER).length === 0)
      return { message: bare(AFTER), open: false };
    const owedRun = run.steps.run;
    if (hasPassed(report, owedRun, AFTER)) return { message: bare(AFTER), owedRun, open: false };
    const begun = report?.run === owedRun && report.step === AFTER;
    const { ready, appliedAtMs } = begun
      ? { ready: true, appliedAtMs: undefined }
      : this.#awaitObjects(target, run.steps);
    const blocked = ready && !begun ? this.#frozen(spec, 'the next step') : undefined;
    const step: Step =
      ready && !blocked && (begun || !placement.spec.paused) ? this.#step(run, AFTER, spec) : { blocked };
    return { ...step, message: step.message ?? bare(OBJECTS), owedRun, appliedAtMs, open: true };
  }

  /**
   * After hooks wait for healthy objects, as under `helm --wait`. Without that flag Helm runs them at once, and a chart
   * may need them to become healthy. So they do not wait while Helm does, and not for long once Helm has finished.
   */
  #awaitObjects(
    { cluster, works, assignment }: Target,
    { run, release }: Steps,
  ): { ready: boolean; appliedAtMs?: number } {
    const { key, members, selection, drafted, last, nowMs } = this.#input;
    const member = members.get(cluster);
    const reported = member?.placements.get(key);
    if (member?.liveness !== 'Live' || !hasReceipt(reported, 'ACCEPTED', assignment?.digest)) return { ready: false };
    if (release?.uninstalled) return { ready: reported?.leftovers.size === 0 };
    const { selected, synchronized, available } = mergeSummaries(
      Array.from(works.values(), (work) => summarizeWork(work, reported)),
    );
    if (available === selected) return { ready: true };
    const record = selection.release?.record;
    if (!release || synchronized < selected) return { ready: false };
    if (record?.id === run && record.status !== 'deployed')
      return { ready: Boolean(drafted?.awaitsPostHook) && this.#firstStage.includes(cluster) };
    const before = last?.targets.get(cluster)?.steps;
    const appliedAtMs = (before?.owedRun === run ? before.appliedAtMs : undefined) ?? nowMs;
    const dueMs = appliedAtMs + PLANNING.afterHooksPatienceMs;
    if (dueMs > nowMs) this.#wakeAtMs = Math.min(this.#wakeAtMs, dueMs);
    return { ready: dueMs <= nowMs, appliedAtMs };
  }

  /**
   * The clusters that answer for a hook that Helm waits for. An uninstallation has no stages. A frozen cluster runs the
   * hook later, so that it keeps Helm from no other cluster.
   */
  #answering(): { open?: string[]; frozen?: string[] } {
    return (this.#answers ??= this.#chooseAnswering());
  }

  #chooseAnswering(): { open?: string[]; frozen?: string[] } {
    const { selection, revisions, drafted, freezes } = this.#input;
    const uninstalls = selection.release?.record?.operation === 'delete';
    const clusters = uninstalls ? this.#order.map(({ clusterName }) => clusterName) : this.#firstStage;
    const latest = revisions.snapshots[0]?.metadata.name;
    return Object.groupBy(clusters, (name) =>
      (drafted?.early ? freezes.onNextRevision(name) : freezes.on(name, latest)) ? 'frozen' : 'open',
    );
  }

  #ofHubObjects(steps: Steps): Run {
    const { placement, selection, revisions } = this.#input;
    const written = placement.spec.overrides ?? [];
    const overrides = sparesLimits(this.#input) ? sparingLimits(written) : written;
    const { manifests, dataSources } = selection;
    return { steps, snapshot: revisions.snapshots[0], overrides, manifests, dataSources };
  }

  /** Helm applies nothing until its first hooks have run, so the first clusters run them before there is a revision. */
  #earlyRun(cluster: string): Run | undefined {
    const { placement, drafted } = this.#input;
    const { paused, sync } = placement.spec;
    const isDue = drafted?.early && !paused && !sync?.dryRun && this.#answering().open?.includes(cluster);
    return isDue && drafted.early ? this.#ofHubObjects(drafted.early) : undefined;
  }

  /** The hooks of `helm test`, while Helm waits for one of them. */
  #testRun(): Run | undefined {
    const { placement, selection } = this.#input;
    const { record, awaited } = selection.release ?? {};
    if (!record || !awaited?.hook.events.includes('test') || placement.spec.sync?.dryRun) return undefined;
    if (record.status.startsWith('pending') || record.operation === 'delete') return undefined;
    const hooks = record.hooks.filter(({ events }) => events.includes('test'));
    return { ...this.#ofHubObjects({ run: `${record.id}/test/${hooks[0]?.startedAt}`, hooks }), test: true };
  }

  #helmCopy(test: Run | undefined, tested: string[]): HookCopy[] {
    const { placement, selection, drafted } = this.#input;
    const { record, awaited } = selection.release ?? {};
    if (!record || !awaited) return [];
    const { key, uid, hook } = awaited;
    const { open = [], frozen } = test ? { open: tested } : this.#answering();
    const clusters = runPolicy(placement, hook.object) === 'Never' ? undefined : open;
    const step = !test && drafted?.awaitsPostHook ? AFTER : BEFORE;
    const uninstalls = record.operation === 'delete';
    const isPinned = !test && this.#input.pins?.release?.id === record.id;
    const rolledBack = isPinned ? this.#input.revisions.snapshots[0]?.spec.rollback?.message : undefined;
    const run = test?.steps.run ?? record.id;
    return [{ key, uid, run, step, test: test !== undefined, uninstalls, clusters, frozen, rolledBack }];
  }

  /** No tool waits for a Job with `skein.dev/hook` before it applies the rest, so it answers for all clusters. */
  #plainCopies(): HookCopy[] {
    const { placement, selection, revisions, drafted, pins } = this.#input;
    const [latest, ofHub] = [revisions.snapshots[0]?.spec, revisions.ofHubObjects()];
    const steps = ofHub?.digest === drafted?.draft?.content.digest ? revisions.stepsOf(ofHub) : undefined;
    if (!steps || drafted?.hold) return [];
    const { run } = revisions.stepsOf(latest) ?? steps;
    return steps.hooks.filter(isPlainHook).flatMap(({ object, events }) => {
      const key = objectKey(object);
      const rolledBack = pins?.hooks.includes(key) ? latest?.rollback?.message : undefined;
      if (pins?.hooks.includes(key) && !rolledBack) return [];
      const uid = selection.hooks.get(key)?.run;
      const clusters =
        runPolicy(placement, object) === 'Never' ? undefined : this.#order.map(({ clusterName }) => clusterName);
      return uid
        ? [{ key, uid, run, step: events.includes('After') ? AFTER : BEFORE, test: false, clusters, rolledBack }]
        : [];
    });
  }
}

/** `undefined` for a placement that has neither hooks, a release nor `dependsOn`, and holds no cluster back. */
export function startSequence(
  { others, ...input }: Omit<SequenceInput, 'others'> & { others?: OtherPlacements | undefined },
  specs: Moves['specs'],
): Sequence | undefined {
  const hasSteps = input.drafted ?? input.placement.spec.dependsOn ?? specs.values().some(({ waiting }) => waiting);
  return others && hasSteps ? new Sequence({ ...input, others }, specs) : undefined;
}
