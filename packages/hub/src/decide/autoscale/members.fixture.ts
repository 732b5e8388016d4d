// Members whose agents, autoscalers and pods each take their steps only when a test says so.
import { create } from '@bufbuild/protobuf';
import { CAPABILITIES, ObjectReportSchema, Receipt_Outcome, type PlacementBinding } from '@skein/common';
import { DEPLOYMENTS, Discovery, parseJson, type KubeObject } from '@skein/kube';
import { partEntries } from '../../model/autoscaling.ts';
import type { Question, Questions } from '../../model/capacity.ts';
import type { Member } from '../../model/member.ts';
import type { Plan, Target } from '../../model/plan.ts';
import { findRendered, type Rendered } from '../../model/works.ts';
import type { PlanInputs } from '../plan/inputs.ts';
import { plan } from '../plan/plan.ts';
import { shareEntries } from '../plan/sent-shares.ts';
import { web, WEB, World } from '../plan/world.fixture.ts';

export const SCALER = 'autoscaling/HorizontalPodAutoscaler/shop/web';
const PLACEMENT = 'shop/app';
const served = { verbs: ['get', 'list', 'watch', 'create'], subresources: [], singular: '', shortNames: [] };
const AUTOSCALERS = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', plural: 'autoscalers' };
const BUDGETS = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', plural: 'budgets' };
const discovery = new Discovery(
  [DEPLOYMENTS, AUTOSCALERS, BUDGETS].map((type) => ({ namespaced: true, ...type, ...served })),
  [],
);

interface Spec {
  replicas: number;
  minReplicas: number;
  maxReplicas: number;
}
const specOf = ({ json }: Rendered): Spec => parseJson<{ spec: Spec }>(json).spec;

/** It aims at a load of 1 on each pod. */
export function scaler(minReplicas: number, maxReplicas: number, more: object = {}): KubeObject {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const metrics = [{ type: 'Resource', resource: { name: 'cpu', target: { averageUtilization: 100 } } }];
  const { apiVersion, kind } = AUTOSCALERS;
  const spec = { scaleTargetRef, minReplicas, maxReplicas, metrics, ...more };
  return { apiVersion, kind, metadata: { namespace: 'shop', name: 'web' }, spec };
}

export class SimulatedMember {
  /** What the hub has sent and the agent has yet to accept. */
  readonly inbox: Target[] = [];
  /** What the agent has reported and the hub has yet to read. */
  readonly outbox: (() => void)[] = [];
  replicas = 0;
  available = 0;
  /** How many pods its nodes can run. */
  room = Infinity;
  /** What its agent estimates, where that is not its room. `null` is an estimate that fails. */
  estimate: number | null | undefined;
  /** It is a quota that limits it, so the pods beyond its room never exist. */
  hasQuota = false;
  /** No more of its pods become available. */
  isBroken = false;
  /** How many manifests the agent has written or deleted. */
  writes = 0;
  readonly #member: Member;
  #accepted: Target | undefined;
  #workload: Rendered | undefined;
  #scaler: Rendered | undefined;
  #status: object | undefined;

  constructor(member: Member) {
    this.#member = member;
    member.capabilities = [CAPABILITIES.capacity];
  }

  /** Those in force. */
  get bounds(): [min: number, max: number] | undefined {
    return this.#scaler && [specOf(this.#scaler).minReplicas, specOf(this.#scaler).maxReplicas];
  }

  accept(): void {
    this.#accepted = this.inbox.shift() ?? this.#accepted;
  }

  applyWorkload(): void {
    if (!this.#accepted) return;
    const wanted = findRendered(this.#accepted.works, WEB);
    if (wanted?.digest !== this.#workload?.digest) this.writes++;
    if (!wanted || !this.#workload || !this.#scaler) this.replicas = wanted ? specOf(wanted).replicas : 0;
    this.#workload = wanted;
  }

  applyScaler(): void {
    const wanted = this.#accepted && findRendered(this.#accepted.works, SCALER);
    if (wanted?.digest !== this.#scaler?.digest) this.writes++;
    if (!wanted) this.#status = undefined;
    this.#scaler = wanted;
  }

  startPods(): void {
    this.available = Math.min(this.replicas, this.room, this.isBroken ? this.available : Infinity);
  }

  answer(questions: readonly Question[] | undefined): void {
    const { inquiries } = this.#member;
    if (!questions) return void inquiries.delete(PLACEMENT);
    const scheduled = Math.min(this.replicas, this.room);
    const answer = {
      error: this.estimate === null ? 'it may not watch nodes' : '',
      fits: Math.min(1000, this.estimate ?? this.room),
      scheduled,
      unschedulable: this.hasQuota ? 0 : this.replicas - scheduled,
      limitedBy: 'cpu',
      byAdmission: this.hasQuota,
      pool: 'common',
    };
    const answers = new Map(questions.map(({ key, digest }) => [key, { ...answer, digest }]));
    inquiries.set(PLACEMENT, { questions, askedAtMs: 0, answers });
  }

  /** One pass of Kubernetes' autoscaler, without its policies. */
  autoscale(load: number): void {
    const { bounds, replicas } = this;
    const available = Math.min(this.available, replicas);
    if (!bounds || replicas === 0) return;
    const ratio = available > 0 ? load / available : 1;
    const asked = Math.abs(ratio - 1) <= 0.1 ? replicas : Math.ceil(ratio * available - 1e-9);
    const wanted = ratio > 1 ? Math.max(asked, replicas) : asked;
    this.replicas = Math.min(bounds[1], Math.max(bounds[0], wanted));
    const current = { averageUtilization: Math.floor(100 * ratio) };
    this.#status = {
      currentReplicas: replicas,
      currentMetrics: [{ type: 'Resource', resource: { name: 'cpu', current } }],
      conditions: [
        { type: 'ScalingActive', status: available > 0 ? 'True' : 'False' },
        { type: 'ScalingLimited', status: wanted > bounds[1] ? 'True' : 'False', reason: 'TooManyReplicas' },
      ],
    };
  }

  report(): void {
    const { replicas, bounds } = this;
    const [accepted, available] = [this.#accepted, Math.min(this.available, replicas)];
    const workload = { status: { availableReplicas: available }, spec: bounds && { replicas } };
    const scaler = { status: this.#status, spec: { minReplicas: bounds?.[0], maxReplicas: bounds?.[1] } };
    const reports = [
      [WEB, this.#workload, workload, available === replicas],
      [SCALER, this.#scaler, scaler, true],
    ] as const;
    this.outbox.push(() => {
      const member = this.#member;
      const outcome =
        accepted?.role === 'Removing' && replicas === 0 && !bounds
          ? Receipt_Outcome.RELEASED
          : Receipt_Outcome.ACCEPTED;
      const assignmentDigest = accepted?.assignment?.digest ?? '';
      member.reportsOf(PLACEMENT).receipt = { assignmentDigest, outcome, heldRevision: '', message: '' };
      for (const [key, applied, observed, healthy] of reports) {
        const wanted = accepted && findRendered(accepted.works, key);
        const state = !wanted ? 'Leftover' : wanted.digest === applied?.digest ? 'Applied' : 'Pending';
        const observedJson = Buffer.from(wanted && applied ? JSON.stringify(observed) : '');
        const about = { placement: PLACEMENT, key, digest: wanted?.digest ?? '', gone: !wanted && !applied };
        const autoscaled = key === WEB && bounds !== undefined;
        const report = member.take(create(ObjectReportSchema, { ...about, state, observedJson, autoscaled }));
        const healthResult = { health: healthy ? 'Healthy' : 'Progressing' } as const;
        if (report) member.setHealthCheck(PLACEMENT, key, report, { of: report, kindVersion: 0, healthResult });
      }
    });
  }
}

/** A divided Deployment, with or without an autoscaler, on three simulated members. */
export class ScaledWorld extends World {
  readonly simulated = new Map([...this.members].map(([name, member]) => [name, new SimulatedMember(member)]));
  /** In pods: spread over all that are available, or by cluster. */
  load: number | Record<string, number> = 0;
  /** The fewest pods that were available at once, since a test last set this. */
  fewest = Infinity;
  /** Autoscalers see the load that each pod had a round earlier. */
  hasLateMetrics = false;
  afterRound: (() => void) | undefined;

  #loadOnEachPod = new Map<string, number>();

  constructor(autoscaler: KubeObject | undefined, spec: object = {}, replicas: number = 1) {
    super({ resources: undefined, replicas: { mode: 'Divide' }, ...spec });
    this.objects = [web('v1', replicas, 'a'), ...(autoscaler ? [autoscaler] : [])];
  }

  override inputs(more: Partial<PlanInputs> = {}): PlanInputs {
    const inputs = super.inputs(more);
    const failingSinceMs = ({ liveness }: Member): number | undefined => (liveness === 'Silent' ? 0 : undefined);
    return { ...inputs, objects: { ...inputs.objects, discovery }, members: { ...inputs.members, failingSinceMs } };
  }

  on(name: string): SimulatedMember {
    return this.simulated.get(name) as SimulatedMember;
  }

  /** By cluster. */
  get pods(): Record<string, number> {
    return Object.fromEntries([...this.simulated].map(([name, { replicas }]) => [name, replicas]));
  }

  get available(): number {
    return this.simulated.values().reduce((all, each) => all + Math.min(each.available, each.replicas), 0);
  }

  /** The sum of the minima or maxima that are in force. */
  boundsSum(which: 0 | 1): number {
    return this.simulated.values().reduce((all, { bounds }) => all + (bounds?.[which] ?? 0), 0);
  }

  setScaler(autoscaler: KubeObject | undefined): void {
    this.objects = [...this.objects.slice(0, 1), ...(autoscaler ? [autoscaler] : [])];
    this.edited.add(SCALER);
  }

  change(spec: object): void {
    const { metadata } = this.placement;
    const generation = (metadata.generation ?? 0) + 1;
    this.placement = {
      ...this.placement,
      metadata: { ...metadata, generation },
      spec: { ...this.placement.spec, ...spec },
    };
  }

  loadOn(name: string): number {
    const { available, replicas } = this.on(name);
    if (typeof this.load !== 'number') return this.load[name] ?? 0;
    return (this.load * Math.min(available, replicas)) / Math.max(1, this.available);
  }

  answer(questions: Questions | undefined = this.last?.capacity?.questions): void {
    for (const [name, each] of this.simulated)
      if (this.members.get(name)?.liveness === 'Live') each.answer(questions?.get(name));
  }

  /** Plans, stores, sends, and writes the fleet's count to the workload. */
  override step(): Plan {
    let result = plan(this.inputs());
    if (result.awaited) {
      this.answer(result.awaited.questions);
      result = plan(this.inputs());
    }
    const { plan: next, draft } = result;
    if (!next) throw new Error('no plan was made');
    Object.assign(this, { last: next, draft, edited: new Set() });
    if (next.revised && next.latest) this.stored.snapshots = [...this.stored.snapshots, next.latest];
    for (const [name, shard] of next.held.shards) this.shards.set(name, shard);
    const bindings = next.targets
      .values()
      .map(({ cluster, spec }) => [cluster, { metadata: {}, spec } as PlacementBinding] as const);
    this.stored.bindings = new Map(bindings);
    this.stored.shares = shareEntries(next);
    this.stored.capacity = next.capacity?.entries;
    this.stored.parts = partEntries(next.autoscaling);
    for (const [name, target] of next.targets) if (target.assignment) this.on(name).inbox.push(target);
    const { autoscaler, replicas } = next.autoscaling?.workloads.get(WEB) ?? {};
    if (autoscaler && replicas && replicas !== next.selection.divided.get(WEB)?.replicas)
      this.edit(web('v1', replicas, 'a'));
    return next;
  }

  #measure(): Map<string, number> {
    const loads = new Map<string, number>();
    for (const [name, { available, replicas }] of this.simulated) {
      const [load, pods] = [this.loadOn(name), Math.min(available, replicas)];
      const earlier = this.hasLateMetrics ? this.#loadOnEachPod.get(name) : undefined;
      loads.set(name, earlier ? earlier * pods : load);
      this.#loadOnEachPod.set(name, pods && load / pods);
    }
    return loads;
  }

  /** Lets the hub and every member take each of their steps, 15 s apart. A silent member only autoscales. */
  run(rounds: number = 12): void {
    const note = (): number => (this.fewest = Math.min(this.fewest, this.available));
    for (let round = 0; round < rounds; round++) {
      this.nowMs += 15_000;
      this.step();
      const loads = this.#measure();
      for (const [name, each] of this.simulated) {
        const isLive = this.members.get(name)?.liveness === 'Live';
        while (isLive && each.inbox.length > 0) each.accept();
        each.applyScaler();
        each.applyWorkload();
        note();
        each.autoscale(loads.get(name) ?? 0);
        note();
      }
      for (const [name, each] of this.simulated) {
        // The hub first hears of new pods before they are available.
        if (this.members.get(name)?.liveness === 'Live') {
          each.report();
          for (const deliver of each.outbox.splice(0)) deliver();
        }
        each.startPods();
      }
      this.answer();
      this.afterRound?.();
    }
  }
}
