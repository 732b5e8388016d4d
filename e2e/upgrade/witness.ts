import { PLACEMENTS, RESOURCE_SNAPSHOTS } from '@skein/common';
import { Cache, findCondition, type ResourceRef } from '@skein/kube';
import type { ControlPlane } from '@skein/sandbox';
import type { AnyObject } from '../support/index.ts';

const type = (apiVersion: string, kind: string): ResourceRef => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

const ON_MEMBERS = [
  ...['Pod', 'ConfigMap', 'Secret', 'Service', 'PersistentVolumeClaim'].map((kind) => type('v1', kind)),
  ...['Deployment', 'ReplicaSet', 'StatefulSet', 'ControllerRevision'].map((kind) => type('apps/v1', kind)),
  type('batch/v1', 'Job'),
  type('policy/v1', 'PodDisruptionBudget'),
];

function awaitedApprovals(placement: AnyObject | undefined): string[] {
  const stages: AnyObject[] = placement?.['status']?.rollout?.stages ?? [];
  return stages.filter((stage) => stage['phase'] === 'AwaitingApproval').map((stage) => stage['name']);
}

const isBehind = (placement: AnyObject | undefined) =>
  findCondition(placement?.['status']?.conditions, 'Ready')?.reason === 'HubBehind';

/** Watches one namespace for what an upgrade must not cause, so that what lasts only a moment is seen too. */
export class Witness {
  readonly #namespace: string;
  readonly #caches: Cache<AnyObject>[] = [];
  readonly #seen: string[] = [];

  constructor(namespace: string) {
    this.#namespace = namespace;
  }

  /** A restarted pod, a rerun Job and a deletion all show as an object that comes or goes. */
  async watchMember(member: ControlPlane): Promise<void> {
    for (const resource of ON_MEMBERS) {
      await this.#watch(member, resource, (current, previous) => {
        const what = `${resource.kind} ${(current ?? previous)?.metadata.name}`;
        const other = current?.metadata.uid !== previous?.metadata.uid;
        const ending = other || current?.metadata.deletionTimestamp;
        if (previous && ending && !previous.metadata.deletionTimestamp) this.#note(member, `deleted ${what}`);
        if (current && other) this.#note(member, `created ${what}`);
      });
    }
  }

  async watchHub(hub: ControlPlane): Promise<void> {
    await this.#watch(hub, RESOURCE_SNAPSHOTS, (current, previous) => {
      const { metadata, spec } = current ?? previous ?? {};
      const what = `revision ${spec.revision} of ${metadata?.labels?.['skein.dev/placement']}`;
      if (!current || !previous) this.#note(hub, `${current ? 'made' : 'deleted'} ${what}`);
    });
    await this.#watch(hub, PLACEMENTS, (current, previous) => {
      const name = current?.metadata.name;
      for (const stage of awaitedApprovals(current).filter((each) => !awaitedApprovals(previous).includes(each)))
        this.#note(hub, `asked for approval of ${name}/${stage}`);
      if (isBehind(current) && !isBehind(previous)) this.#note(hub, `${name} is HubBehind`);
    });
  }

  /** All that has happened since the last call, such as `east: deleted Pod web-1`. */
  async take(): Promise<string[]> {
    await Promise.all(this.#caches.map((cache) => cache.relist()));
    return this.#seen.splice(0);
  }

  stop(): void {
    for (const cache of this.#caches.splice(0)) cache.stop();
  }

  #note({ name }: ControlPlane, event: string): void {
    this.#seen.push(`${name}: ${event}`);
  }

  async #watch(
    { client }: ControlPlane,
    resource: ResourceRef,
    listener: (current: AnyObject | undefined, previous: AnyObject | undefined) => void,
  ): Promise<void> {
    const cache = new Cache<AnyObject>(client, resource, { namespace: this.#namespace });
    this.#caches.push(cache);
    await cache.whenSynced();
    cache.onChange(listener);
  }
}
