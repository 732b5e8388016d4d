import { ANNOTATIONS, describeObject, MEMBER_CLUSTERS, objectKey, runsOnce } from '@skein/common';
import {
  discover,
  groupKindOf,
  ignoreCodes,
  isApiError,
  sleep,
  type Discovery,
  type KubeClient,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';

const WRITES_AT_ONCE = 8;
/** A new CRD, or a namespace's default account, takes a moment to appear. */
const RETRY_WAITS_MS = [250, 500, 1000, 2000, 4000];

interface Failure {
  object: KubeObject;
  cause: string;
}

/** Creates objects that are missing, and counts what became of each. */
export class Loader {
  created = 0;
  existing = 0;
  /** A line for each object that the hub refused. */
  readonly failures: string[] = [];
  readonly #client: KubeClient;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  async load(objects: readonly KubeObject[]): Promise<void> {
    let failed = await this.#createAll(objects);
    for (const waitMs of RETRY_WAITS_MS) {
      if (failed.length === 0) return;
      await sleep(waitMs);
      failed = await this.#createAll(failed.map(({ object }) => object));
    }
    for (const { object, cause } of failed) this.failures.push(`${describeObject(objectKey(object))}: ${cause}`);
  }

  async #createAll(objects: readonly KubeObject[]): Promise<Failure[]> {
    if (objects.length === 0) return [];
    const discovery = await discover(this.#client);
    const failed: Failure[] = [];
    const remaining = objects.values();
    const work = async (): Promise<void> => {
      for (const object of remaining) {
        const cause = await this.#create(discovery, object);
        if (cause) failed.push({ object, cause });
      }
    };
    await Promise.all(Array.from({ length: WRITES_AT_ONCE }, work));
    return failed;
  }

  /** Creates the object. Returns the reason if the hub refuses it, and throws if the hub cannot be reached. */
  async #create(discovery: Discovery, object: KubeObject): Promise<string | undefined> {
    const resource = discovery.find(object);
    if (!resource) return `the hub does not serve ${object.apiVersion} ${object.kind}`;
    const { managedFields, ...metadata } = object.metadata;
    try {
      const isRun = runsOnce(groupKindOf(object));
      if (isRun) metadata.annotations = { ...metadata.annotations, [ANNOTATIONS.restored]: '' };
      const created = await this.#client.create(resource, { ...object, metadata });
      this.created++;
      if (isRun) await this.#markRestored(resource, created);
      // A create makes its caller the manager of every field, so the saved managers are written afterwards.
      if (managedFields) await this.#setManagers(resource, object);
      return undefined;
    } catch (error) {
      if (!isApiError(error) || error.code === 401) throw error;
      // Validation and quota come before the test for a name in use, and can fail because of the object itself.
      const live = await this.#client.get(resource, metadata).catch(ignoreCodes(400, 403, 500, 503));
      if (!live) return error.message;
      this.existing++;
      if (groupKindOf(object) === groupKindOf(MEMBER_CLUSTERS)) await this.#enrol(live, object);
      return undefined;
    }
  }

  /** Annotates a restored Job or Pod with its own UID, so that it is not run again but a copy of it is. */
  async #markRestored(resource: ResourceRef, { metadata }: KubeObject): Promise<void> {
    const patch = { metadata: { annotations: { [ANNOTATIONS.restored]: metadata.uid } } };
    await this.#client.patch(resource, metadata, 'merge', patch).catch(ignoreCodes(400, 403, 404, 422));
  }

  async #setManagers(resource: ResourceRef, { metadata }: KubeObject): Promise<void> {
    const patch = { metadata: { managedFields: metadata.managedFields } };
    await this.#client.patch(resource, metadata, 'merge', patch).catch(ignoreCodes(400, 403, 404, 422));
  }

  /**
   * Adds the saved enrolment to a MemberCluster that already exists, as one from Git may. Its agent is refused without
   * it.
   */
  async #enrol({ metadata }: KubeObject, saved: KubeObject): Promise<void> {
    const enrolment = saved.metadata.annotations?.[ANNOTATIONS.enrolment];
    if (!enrolment || metadata.annotations?.[ANNOTATIONS.enrolment]) return;
    const patch = { metadata: { annotations: { [ANNOTATIONS.enrolment]: enrolment } } };
    await this.#client.patch(MEMBER_CLUSTERS, metadata, 'merge', patch);
  }
}
