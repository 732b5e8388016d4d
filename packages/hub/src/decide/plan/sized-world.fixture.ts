import { CAPABILITIES, type MemberCluster } from '@skein/common';
import { getAt, parseJson, type KubeObject } from '@skein/kube';
import type { Questions } from '../../model/capacity.ts';
import { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import { plan } from './plan.ts';
import { WEB, World } from './world.fixture.ts';

export function sized(replicas: number, name: string = 'web', requests: object | null = { cpu: '1' }): KubeObject {
  const template = { spec: { containers: [{ name: 'app', image: 'v1', resources: requests ? { requests } : {} }] } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'shop', name },
    spec: { replicas, template },
  };
}

/** A world whose members have room for so many replicas, answer questions about it, and run no more than that. */
export class SizedWorld extends World {
  /** By cluster: what its agent estimates, and what its scheduler really places where that is less. */
  room: Record<string, number>;
  real: Record<string, number> = {};
  /** The pool of every answer. */
  pool = 'common';
  /** The clusters whose agents do not answer. */
  readonly mute = new Set<string>();
  /** How many plans had to wait for answers. */
  waited = 0;

  constructor(spec: object, room: Record<string, number>, replicas: number) {
    super(spec);
    this.room = { ...room };
    this.objects = [sized(replicas)];
    this.members.clear();
    for (const name of Object.keys(room)) {
      this.members.set(name, Object.assign(new Member(name, 'Live', 0), { capabilities: [CAPABILITIES.capacity] }));
    }
    this.more = {
      clusters: new Map(Object.keys(room).map((name) => [name, { metadata: { name }, spec: {} } as MemberCluster])),
      members: {
        get: (name) => this.members.get(name),
        failingSinceMs: ({ liveness }) => (liveness === 'Silent' ? 0 : undefined),
      },
    };
  }

  sentTo(cluster: string, key: string = WEB): number {
    const works = this.last?.targets.get(cluster)?.works;
    const json = works && findRendered(works, key)?.json;
    return json ? Number(getAt(parseJson(json), '/spec/replicas')) : 0;
  }

  /** By cluster, for those that have any. */
  shares(key: string = WEB): Record<string, number> {
    return Object.fromEntries(
      this.members
        .keys()
        .map((name) => [name, this.sentTo(name, key)])
        .filter(([, replicas]) => replicas),
    );
  }

  runningOn(cluster: string, key: string = WEB): number {
    return Math.min(this.sentTo(cluster, key), this.room[cluster] ?? 0, this.real[cluster] ?? Infinity);
  }

  setSpec(spec: object): void {
    const { metadata } = this.placement;
    const generation = (metadata.generation ?? 0) + 1;
    this.placement = {
      ...this.placement,
      metadata: { ...metadata, generation },
      spec: { ...this.placement.spec, ...spec },
    };
  }

  override newLeader(): void {
    super.newLeader();
    for (const member of this.members.values()) member.inquiries.clear();
  }

  override step(): Plan {
    if (this.last) this.answer(this.last.capacity?.questions ?? new Map());
    const { awaited } = plan(this.inputs());
    if (awaited) {
      this.waited++;
      this.answer(awaited.questions);
    }
    const next = super.step();
    this.stored.capacity = next.capacity?.entries;
    this.answer(next.capacity?.questions ?? new Map());
    return next;
  }

  /** Lets time pass, with a plan at each end. */
  pass(timeMs: number): Plan {
    this.step();
    this.nowMs += timeMs;
    return this.settle();
  }

  answer(asked: Questions): void {
    for (const [name, member] of this.members) {
      const key = 'shop/app';
      const report = member.report(key, WEB);
      if (report?.shared.healthCheck) {
        const isShort = this.runningOn(name) < this.sentTo(name);
        const healthResult = { health: isShort ? 'Progressing' : 'Healthy' } as const;
        member.setHealthCheck(key, WEB, report, { ...report.shared.healthCheck, healthResult });
      }
      const questions = asked.get(name);
      const answers = (this.mute.has(name) ? [] : (questions ?? [])).map(({ key: workload, digest }) => {
        const scheduled = this.runningOn(name, workload);
        const unschedulable = this.sentTo(name, workload) - scheduled;
        const fits = this.room[name] ?? 0;
        return [
          workload,
          { digest, error: '', fits, scheduled, unschedulable, limitedBy: 'cpu', byAdmission: false, pool: this.pool },
        ] as const;
      });
      const askedAtMs = member.inquiries.get(key)?.askedAtMs ?? this.nowMs;
      if (questions) member.inquiries.set(key, { questions, askedAtMs, answers: new Map(answers) });
      else member.inquiries.delete(key);
    }
  }
}
