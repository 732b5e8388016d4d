import { ANNOTATIONS, MEMBER_CLUSTERS, PLACEMENTS, type Placement } from '@skein/common';
import { messageOf, NAMESPACES, sleep, type ResourceRef } from '@skein/kube';
import { eventually, type Fleet } from '@skein/sandbox';
import { placement } from '../support/fixtures.ts';
import type { AnyObject } from '../support/objects.ts';
import type { Check, Verdicts } from './checks.ts';
import type { Dice } from './dice.ts';
import type { Injector } from './injector.ts';
import { TOLERATIONS } from './intent.ts';
import { readiness } from './ledger.ts';
import { HUB, PLACED_TYPES, type Witness } from './witness.ts';

const POLL_MS = 100;
const WRITE_PATIENCE = { timeoutMs: 180_000, intervalMs: 200 };
/** On what an agent holds. It goes when the agent releases the object. */
export const HUB_LABEL = 'skein.dev/hub';

/** Something that users do, as a script that states what must and must not follow. */
export interface Scenario {
  /** Begins the names of its namespaces. */
  name: string;
  play(episode: Episode): Promise<void>;
}

/** What all episodes of a run share. */
export interface Surroundings {
  fleet: Pick<Fleet, 'hub' | 'members'>;
  /** What Placements choose, unless a scenario says otherwise. Default: every member. */
  clusters?: object;
  witness: Witness;
  injector: Injector;
  /** The faults in a region, when the members are partly its leaves. */
  below?: Injector;
  verdicts: Verdicts;
  /** How long Skein may take over something, counting only time without faults. */
  patienceMs: number;
  trace(line: string): void;
}

/** Ends an episode whose violation has been recorded. */
class Abandoned extends Error {}

function typeOf({ kind }: AnyObject): ResourceRef {
  return PLACED_TYPES.find((type) => type.kind === kind) ?? PLACEMENTS;
}

/** Tries a write until it is answered. It must be one that can be repeated, since a fault may hide that it went through. */
export async function persist<T>(write: () => Promise<T>): Promise<T> {
  return (await eventually(async () => ({ answer: await write() }), WRITE_PATIENCE)).answer;
}

/**
 * One play of a scenario, in a namespace of its own with one Placement, while faults go on. A script takes a step only
 * when it has seen the last one's effect, so what it demands does not depend on how long anything took.
 */
export class Episode {
  readonly namespace: string;
  readonly dice: Dice;
  readonly around: Surroundings;
  /** Every member, in an order of this episode's own. `a` and `b` are the first two. */
  readonly members: string[];
  readonly a: string;
  readonly b: string;
  readonly #placement: AnyObject;
  #generation = 0;
  readonly #written = new Map<string, AnyObject>();
  readonly #undo: (() => unknown)[] = [];
  #violated = false;

  constructor(around: Surroundings, namespace: string, dice: Dice) {
    this.around = around;
    this.namespace = namespace;
    this.dice = dice;
    this.members = dice.shuffled(around.fleet.members.map(({ name }) => name));
    [this.a = '', this.b = ''] = this.members;
    this.#placement = placement(namespace);
  }

  /** What it made stays, with its prohibitions in force, until {@link clear}. After a violation it is cleared at once. */
  async play(scenario: Scenario): Promise<void> {
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.namespace } };
    this.#trace(`begins on ${this.members.join(', ')}`);
    await persist(() => this.around.fleet.hub.client.apply(NAMESPACES, namespace));
    try {
      await scenario.play(this);
      this.#trace('ends');
    } catch (error) {
      if (!(error instanceof Abandoned)) throw new Error(`${this.namespace}: ${messageOf(error)}`, { cause: error });
      await this.clear();
    }
  }

  /** Deletes the Placement, and resolves with true as soon as that is gone. False if the episode was cleared already. */
  async withdraw(): Promise<boolean> {
    for (const undo of this.#undo.splice(0)) await undo();
    if (this.#written.size === 0) return false;
    await this.remove(this.#placement);
    return this.#waitFor('withdrawal-ends', 'the Placement goes', () => !this.placement);
  }

  /** Deletes the Placement, which must take every copy with it, and then the hub's objects. */
  async clear(): Promise<void> {
    for (const undo of this.#undo.splice(0)) await undo();
    if (this.#written.size === 0) return;
    this.#violated = false;
    const { witness } = this.around;
    const held = (member: string) =>
      PLACED_TYPES.flatMap(({ kind }) => witness.cache(member, kind).all()).some(
        ({ metadata }) => metadata.namespace === this.namespace && metadata.labels?.[HUB_LABEL],
      );
    await this.remove(this.#placement);
    const gone = () => !this.placement && !this.members.some(held);
    if (!(await this.#waitFor('withdrawal-ends', 'the Placement and its copies go', gone))) this.#violated = false;
    for (const object of this.#written.values()) await this.remove(object);
  }

  /** Applies objects to the hub. */
  async put(...objects: AnyObject[]): Promise<void> {
    for (const object of objects) {
      const { metadata } = await persist(() =>
        this.around.fleet.hub.client.apply(typeOf(object), object, { force: true }),
      );
      if (object.kind === PLACEMENTS.kind) this.#generation = metadata.generation ?? 0;
      this.#written.set(`${object.kind} ${metadata.name}`, object);
      this.#trace(`put ${object.kind} ${metadata.name} at ${metadata.resourceVersion}`);
    }
  }

  async remove(object: AnyObject): Promise<void> {
    await persist(() => this.around.fleet.hub.client.delete(typeOf(object), object.metadata));
    this.#written.delete(`${object.kind} ${object.metadata.name}`);
    this.#trace(`removed ${object.kind} ${object.metadata.name}`);
  }

  /** Applies the Placement. It ignores the drains of other episodes, unless it is given `tolerations`. */
  place(spec: { clusters?: object } & Record<string, unknown> = {}): Promise<void> {
    return this.put({
      ...this.#placement,
      spec: { ...spec, clusters: { tolerations: TOLERATIONS, ...this.around.clusters, ...spec.clusters } },
    });
  }

  async approve(stage: string): Promise<void> {
    const annotations = { [ANNOTATIONS.approved]: `${this.placement?.status?.revision}/${stage}` };
    const { client } = this.around.fleet.hub;
    await persist(() => client.patch(PLACEMENTS, this.#placement.metadata, 'merge', { metadata: { annotations } }));
    this.#trace(`approved ${Object.values(annotations).join()}`);
  }

  async patchCluster(name: string, patch: object): Promise<void> {
    await persist(() => this.around.fleet.hub.client.patch(MEMBER_CLUSTERS, { name }, 'merge', patch));
    this.#trace(`patched ${name}: ${JSON.stringify(patch)}`);
  }

  /** Edits a copy as `kubectl edit` does. From then on {@link copy} shows the edit, or something later. */
  async edit(
    member: string,
    object: AnyObject,
    change: (live: AnyObject) => void,
    subresource?: string,
  ): Promise<void> {
    const cache = this.around.witness.cache(member, object.kind);
    await persist(async () => {
      const live = structuredClone(await cache.refresh(object.metadata));
      if (!live) throw new Error(`${object.metadata.name} is not on ${member}`);
      change(live);
      await cache.update(live, { fieldManager: 'kubectl-edit', subresource });
    });
    this.#trace(`edited ${object.kind} ${object.metadata.name} on ${member}`);
  }

  /** The object as last seen on a member, or on {@link HUB}. */
  copy(cluster: string, { kind, metadata }: AnyObject): AnyObject | undefined {
    return this.around.witness.cache(cluster, kind).get(metadata);
  }

  /** The workload as its pods on that member run it. */
  running(member: string, workload: AnyObject): AnyObject | undefined {
    const last = this.around.witness.finished(member, workload).at(-1);
    return last?.metadata.uid === this.copy(member, workload)?.metadata.uid ? last : undefined;
  }

  get placement(): Placement | undefined {
    return this.copy(HUB, this.#placement) as Placement | undefined;
  }

  /** The Placement's status, once it is about the last edit. */
  get status(): Placement['status'] {
    const live = this.placement;
    const current = live && live.status?.observedGeneration === live.metadata.generation;
    return current && (live.metadata.generation ?? 0) >= this.#generation ? live.status : undefined;
  }

  /** The reason of its Ready condition. */
  get reason(): string | undefined {
    return this.status && this.placement && readiness(this.placement)?.reason;
  }

  /** Keeps new pods from becoming ready. Returns the function that lets them. */
  stall(applies: (member: string, workload: AnyObject) => boolean): () => void {
    const { stalls } = this.around.witness;
    const stall = (member: string, workload: AnyObject) =>
      workload.metadata.namespace === this.namespace && applies(member, workload);
    stalls.add(stall);
    return this.atEnd(() => void stalls.delete(stall));
  }

  /** Waits for something that must come about. */
  async expect(check: Check, what: string, holds: () => unknown): Promise<void> {
    if (!(await this.#waitFor(check, what, holds))) throw new Abandoned();
  }

  expectEverywhere(check: Check, what: string, holds: (member: string) => unknown): Promise<void> {
    return this.expect(check, `${what} on every member`, () => this.members.every(holds));
  }

  expectReady(): Promise<void> {
    return this.expect('change-arrives', 'the Placement is Ready', () => this.reason === 'Ready');
  }

  /** Judges every change that the witness sees from now on. Returns the function that lifts the prohibition. */
  forbid(check: Check, what: string, happens: () => unknown): () => void {
    const { witness, verdicts } = this.around;
    const lift = () => void witness.listeners.delete(judge);
    const judge = () => {
      const found = happens();
      if (!found) return;
      lift();
      this.#fail(check, typeof found === 'string' ? `${what}: ${found}` : what);
    };
    verdicts.count(check);
    witness.listeners.add(judge);
    judge();
    return this.atEnd(lift);
  }

  /** Forbids deleting a copy that is there now, while `needed`. Making it again does not mend that. */
  protect(check: Check, member: string, object: AnyObject, needed: () => unknown = () => true): () => void {
    const uid = this.copy(member, object)?.metadata.uid;
    const what = `${object.kind} ${object.metadata.name} was deleted on ${member}`;
    return this.forbid(check, what, () => this.copy(member, object)?.metadata.uid !== uid && needed());
  }

  /** Gives a forbidden thing the time to happen. */
  linger(): Promise<void> {
    return sleep(1000 + this.dice.below(2000));
  }

  /** Runs steps that take a part of the fleet away. Only one episode does so at a time. */
  outage(steps: (injector: Injector) => Promise<void>): Promise<void> {
    return this.around.injector.outage(this, () => steps(this.around.injector));
  }

  /** Has {@link clear} call a function, which is returned. */
  atEnd<T extends () => unknown>(undo: T): T {
    this.#undo.push(undo);
    return undo;
  }

  async #waitFor(check: Check, what: string, holds: () => unknown): Promise<boolean> {
    const { injector, below, verdicts, patienceMs } = this.around;
    for (let calmMs = 0; !this.#violated; await sleep(POLL_MS)) {
      if (await holds()) {
        verdicts.count(check);
        this.#trace(`saw that ${what}`);
        return true;
      }
      if (injector.isCalmFor(this) && (below?.isCalmFor(this) ?? true)) calmMs += POLL_MS;
      if (calmMs <= patienceMs) continue;
      const { reason = 'behind', message = '' } = (this.placement && readiness(this.placement)) ?? {};
      verdicts.count(check);
      this.#fail(check, `it never came about that ${what}. The Placement is ${reason}: ${message}`);
    }
    return false;
  }

  #fail(check: Check, what: string): void {
    this.#violated = true;
    this.#trace(`violates ${check}: ${what}`);
    this.around.verdicts.fail(check, `${this.namespace}: ${what}`);
  }

  #trace(line: string): void {
    this.around.trace(`${this.namespace} ${line}`);
  }
}
