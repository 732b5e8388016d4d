import { objectKey } from '@skein/common';
import { getAt, type KubeObject } from '@skein/kube';
import { storedShards } from '../../model/revision.ts';
import type { Plan } from '../../model/plan.ts';
import { assess } from '../health/assess.ts';
import { placementStatus } from '../status/placement-status.ts';
import { sent, World } from './world.fixture.ts';

export const key = (name: string): string => `/ConfigMap/shop/${name}`;

export function settings(name: string, value: string): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name }, data: { value } };
}

/** By name: the image or value of each object that a cluster is sent. */
export function running(plan: Plan, cluster: string = 'east'): Record<string, string> {
  const valueOf = (object: KubeObject): string =>
    String(getAt(object, '/data/value') ?? getAt(object, '/spec/template/spec/containers/0/image'));
  return Object.fromEntries(
    Object.values(sent(plan)[cluster] ?? {}).map((each) => [each.metadata.name, valueOf(each)]),
  );
}

/** A world whose user applies, deletes and annotates, and whose hub may drop history. */
export class UserWorld extends World {
  put(...objects: KubeObject[]): this {
    this.drop(...objects.map(objectKey)).objects.push(...objects);
    return this;
  }

  drop(...keys: string[]): this {
    this.objects = this.objects.filter((each) => !keys.includes(objectKey(each)));
    for (const each of keys) this.edited.add(each);
    return this;
  }

  respec(spec: object): this {
    const { metadata } = this.placement;
    const generation = (metadata.generation ?? 0) + 1;
    this.placement = {
      ...this.placement,
      metadata: { ...metadata, generation },
      spec: { ...this.placement.spec, ...spec },
    };
    return this;
  }

  annotate(name: string, value: string): this {
    this.placement.metadata.annotations = { ...this.placement.metadata.annotations, [name]: value };
    return this;
  }

  get revision(): number {
    return this.stored.snapshots.at(-1)?.spec.revision ?? 0;
  }

  /** Drops every snapshot and shard that the last plan does not hold. */
  collect(): this {
    const held = [...(this.last?.held.revisions.values() ?? [])];
    if (held.length === 0) return this;
    const names = new Set(held.flatMap(storedShards).map(({ name }) => name));
    this.stored.snapshots = this.stored.snapshots.filter((each) => held.some(({ snapshot }) => snapshot === each));
    for (const name of this.shards.keys()) if (!names.has(name)) this.shards.delete(name);
    return this;
  }

  status(): ReturnType<typeof placementStatus> {
    const plan = this.last!;
    const assessed = [...plan.targets.values()].map(
      (target) => [target, assess(plan, target, this.members.get(target.cluster)!)] as const,
    );
    return placementStatus({ placement: this.placement, plan, assessed, statusFaults: [], failure: undefined });
  }

  ready(): { reason?: string; message?: string } | undefined {
    return this.status().conditions?.find(({ type }) => type === 'Ready');
  }
}
