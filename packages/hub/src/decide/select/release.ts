// Which of the hub's objects make up a Helm release. Helm's record lists them, and the live objects give their content.
import {
  describeObject,
  groupKindOfKey,
  HELM,
  isKeptByHelm,
  isSameRelease,
  listSome,
  objectKey,
  owningRelease,
  parseObjectKey,
  releaseOf,
  runsOnce,
  GROUP,
  type Placement,
  type ReleaseName,
} from '@skein/common';
import { CRDS, groupKindOf, groupOf, hasFinished, SECRETS, type KubeObject, type ServedResource } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Entries } from '../../model/records.ts';
import type { HelmRecord, SelectedRelease } from '../../model/release.ts';
import type { Hook, ReleaseRevision } from '../../model/steps.ts';
import { storedReplacement } from '../helm/api-service.ts';
import { isRecordOf, MAX_RECORD_BYTES, readOutline, readRecord, recordSecrets } from '../helm/record.ts';
import { whyNeverSent } from './placeable.ts';

const CRD_KIND = groupKindOf(CRDS);
/** Helm installs `crds/` just before it dates the installation. This allows for that wait, and for a client's clock. */
const CRD_LEAD_MS = 3 * 60_000;

/** The hub looks past this many records that failed early, if together they are no larger than one record may be. */
const MAX_FAILED_RECORDS = 100;

const EDITORS_GROUPS = ['', 'apps', 'batch', 'autoscaling', 'policy', 'networking.k8s.io'];

export interface ReleaseInput {
  placement: Placement;
  source: ObjectSource;
  /** Notes that the type must be watched, and says whether it has been listed. */
  canSee: (type: ServedResource) => boolean;
  /** The release in the revision that the hub's objects last made. */
  last: ReleaseRevision | undefined;
  /** By key: the APIServices that the hub is replacing, and that count as there meanwhile. */
  replacements?: Entries | undefined;
}

export interface ReleaseSelection {
  release: SelectedRelease;
  objects: KubeObject[];
  faults: Fault[];
}

/** Whether Helm applied the object for the release that the placement names. */
export function isOfRelease(placement: Placement, object: KubeObject): boolean {
  return isSameRelease(releaseOf(placement), owningRelease(object)) && !whyNotPlaced(placement, object);
}

/** Whether the object is a hook as Helm created it on the hub. Clusters get hooks from the record, and not as objects. */
export function isHelmsCopy(release: SelectedRelease | undefined, object: KubeObject): boolean {
  if (!release || !object.metadata.annotations?.[HELM.hook]) return false;
  const isSame = (hook: Hook): boolean => objectKey(hook.object) === objectKey(object);
  return runsOnce(groupKindOf(object)) || (release.record?.hooks.some(isSame) ?? false);
}

/**
 * Hooks come from a Secret, so the hub's RBAC has not checked their author's rights. A Placement therefore runs only
 * the kinds that Kubernetes' role `edit` allows, unless a service account lets the member's RBAC do the check.
 */
export function needsServiceAccount(hook: KubeObject): boolean {
  return !EDITORS_GROUPS.includes(groupOf(hook.apiVersion)) || ['ResourceQuota', 'LimitRange'].includes(hook.kind);
}

/** Whether a change to an object that is not selected can change what is known of the release. */
export function concernsRelease(release: SelectedRelease, object: KubeObject): boolean {
  const isNewCrd = groupKindOf(object) === CRD_KIND && Boolean(release.record?.subchartGroups.length);
  return isRecordOf(object, release) || isNewCrd || release.watched.has(objectKey(object));
}

/** A ClusterPlacement reaches `kube-*` for a release, since Helm says exactly which objects there are the release's. */
function whyNotPlaced({ metadata: { namespace } }: Placement, head: KubeObject): string | undefined {
  if (namespace && head.metadata.namespace !== namespace)
    return `a Placement reaches only its own namespace; name the release in a ClusterPlacement instead`;
  const { deletionTimestamp: _deletionTimestamp, ...metadata } = head.metadata;
  const cause = whyNeverSent({ ...head, metadata });
  return cause && `${cause}; leave it out of the release`;
}

class ReleasePass {
  readonly #input: ReleaseInput;
  readonly #release: SelectedRelease & { watched: Set<string> };
  readonly #objects: KubeObject[] = [];
  /** By cause: the keys of what the release has, and the placement may not place. */
  readonly #refused = new Map<string, Set<string>>();

  constructor(input: ReleaseInput, name: ReleaseName) {
    this.#input = input;
    this.#release = {
      ...name,
      record: undefined,
      abandoned: undefined,
      previous: undefined,
      unreadable: undefined,
      documents: {},
      crds: [],
      present: [],
      absent: [],
      unseen: [],
      awaited: undefined,
      watched: new Set(),
    };
  }

  run(): ReleaseSelection {
    const release = this.#release;
    const { source, canSee, last } = this.#input;
    const type = source.discovery.find(SECRETS);
    const secrets = type && canSee(type) ? recordSecrets(source.list(type, release.namespace), release) : undefined;
    if (!secrets) release.unreadable = 'the hub cannot list Secrets, where Helm keeps it';
    const record = this.#chooseRecord(secrets ?? []);
    if (record) {
      for (const { head, digest } of record.documents) this.#addDocument(record, head, digest);
      release.record = { ...record, hooks: record.hooks.flatMap((hook) => this.#withNamespace(hook)) };
      this.#findAwaited(release.record);
    }
    // Until Helm has deleted what the release has dropped, it is still a part of it.
    if (!record || record.status.startsWith('pending') || record.status === 'failed')
      for (const key of Object.keys(last?.documents ?? {})) if (!(key in release.documents)) this.#addFormer(key);
    if (record ? record.operation !== 'delete' : release.present.length > 0) this.#addCrds(record, secrets?.at(-1));
    const faults = Array.from(this.#refused, ([cause, keys]): Fault => {
      const names = listSome([...keys].map(describeObject));
      return { reason: 'ReleaseIncomplete', message: `${names} of the Helm release cannot be placed, since ${cause}` };
    });
    return { release, objects: this.#objects, faults };
  }

  /** Only the record that is chosen has its YAML parsed. */
  #chooseRecord(secrets: readonly KubeObject[]): HelmRecord | undefined {
    const release = this.#release;
    let chosen: HelmRecord | undefined;
    let [failed, failedBytes] = [0, 0];
    const giveUp = (cause: string): HelmRecord | undefined => {
      if (!chosen) release.unreadable = cause;
      return chosen;
    };
    for (const [index, secret] of secrets.entries()) {
      const outline = readOutline(secret);
      if ('unreadable' in outline) return giveUp(outline.unreadable);
      if (outline.id !== this.#input.last?.id && outline.failedEarly) {
        if (index === 0) release.abandoned = outline.id;
        [failed, failedBytes] = [failed + 1, failedBytes + outline.size];
        if (failed > MAX_FAILED_RECORDS || failedBytes > MAX_RECORD_BYTES)
          return giveUp(
            `more than ${MAX_FAILED_RECORDS} of its latest revisions, or 64 MiB of them, failed in their hooks; upgrade it or roll it back`,
          );
      } else if (chosen) {
        release.previous = outline.id;
        break;
      } else {
        const record = readRecord(secret);
        if ('unreadable' in record) return giveUp(record.unreadable);
        chosen = record;
      }
    }
    return chosen;
  }

  /** The object with the namespace that Helm gives it, or `undefined` if it is not for members. */
  #resolve(head: KubeObject): KubeObject | undefined {
    // A chart may bring its own Placement, which belongs on the hub.
    if (groupOf(head.apiVersion) === GROUP) return undefined;
    const [type] = this.#input.source.discovery.versions(groupKindOf(head));
    const namespace = type?.namespaced === false ? undefined : head.metadata.namespace || this.#release.namespace;
    const object = { ...head, metadata: { ...head.metadata, namespace } };
    const cause = whyNotPlaced(this.#input.placement, object);
    if (!cause) return object;
    this.#refuse(cause, objectKey(object));
    return undefined;
  }

  #refuse(cause: string, key: string): void {
    this.#refused.set(cause, (this.#refused.get(cause) ?? new Set<string>()).add(key));
  }

  #withNamespace<T extends { object: KubeObject }>(hook: T): T[] {
    const object = this.#resolve(hook.object);
    const { metadata, spec } = this.#input.placement;
    if (!object) return [];
    if (!metadata.namespace || spec.sync?.serviceAccountName || !needsServiceAccount(object))
      return [{ ...hook, object }];
    const cause =
      'a Placement runs such a hook only under sync.serviceAccountName; set that, or use a ClusterPlacement';
    this.#refuse(cause, objectKey(object));
    return [];
  }

  /** `'Unseen'` when the object's type cannot be listed. One that is being deleted counts as gone. */
  #find(key: string, apiVersion?: string): KubeObject | 'Unseen' | undefined {
    const { source, canSee } = this.#input;
    const versions = source.discovery.versions(groupKindOfKey(key));
    const type = versions.find((each) => each.apiVersion === apiVersion) ?? versions[0];
    const { namespace, name } = parseObjectKey(key);
    this.#release.watched.add(key);
    if (!type || !canSee(type)) return 'Unseen';
    const object = source.get(type, namespace, name) ?? storedReplacement(this.#input.replacements, key)?.object;
    return object?.metadata.deletionTimestamp ? undefined : object;
  }

  /** Only Helm's annotations on the live object prove that it is the release's. Anyone may write a record. */
  #addOwned(object: KubeObject, leaving: boolean): boolean {
    if (!isOfRelease(this.#input.placement, object)) return false;
    if (leaving && isKeptByHelm(object)) return true;
    this.#objects.push(object);
    this.#release.present.push(objectKey(object));
    return true;
  }

  #addDocument(record: HelmRecord, head: KubeObject, digest: string): void {
    const resolved = record.status === 'uninstalled' ? undefined : this.#resolve(head);
    if (!resolved) return;
    const { documents, absent, unseen } = this.#release;
    const [key, leaving] = [objectKey(resolved), record.operation === 'delete'];
    const found = this.#find(key, head.apiVersion);
    documents[key] = digest;
    if (found === 'Unseen') {
      // Helm deletes a release's CRDs along with it, and their types go too.
      if (!leaving || this.#input.source.discovery.versions(groupKindOf(head)).length > 0) unseen.push(key);
    } else if (!found || !this.#addOwned(found, leaving)) absent.push(key);
  }

  #addFormer(key: string): void {
    const { discovery } = this.#input.source;
    const isServed = discovery.versions(groupKindOfKey(key)).length > 0;
    const found = isServed || discovery.groupFailed(parseObjectKey(key).group) ? this.#find(key) : undefined;
    if (found === 'Unseen') this.#release.unseen.push(key);
    else if (found) this.#addOwned(found, true);
  }

  /** CRDs that no release owns, of groups that this one uses, which reached the hub along with it. */
  #subchartCrds({ subchartGroups, installation }: HelmRecord, oldest: KubeObject | undefined): string[] {
    const { source, canSee, placement, last } = this.#input;
    const type = source.discovery.find(CRDS);
    if (subchartGroups.length === 0 || placement.metadata.namespace || !type) return [];
    const known = last?.crds.map((key) => parseObjectKey(key).name) ?? [];
    if (!canSee(type)) return known;
    const untilMs = Date.parse(oldest?.metadata.creationTimestamp ?? '');
    const cameAlong = (crd: KubeObject): boolean => {
      const { name, creationTimestamp = '', annotations } = crd.metadata;
      const createdMs = Date.parse(creationTimestamp);
      if (owningRelease(crd) || annotations?.[HELM.hook] || whyNeverSent(crd)) return false;
      const isUsed = subchartGroups.includes(name.slice(name.indexOf('.') + 1));
      return (
        known.includes(name) || (isUsed && createdMs >= Number(installation) - CRD_LEAD_MS && createdMs <= untilMs)
      );
    };
    return source.list(type, undefined).flatMap((crd) => (cameAlong(crd) ? crd.metadata.name : []));
  }

  #addCrds(record: HelmRecord | undefined, oldest: KubeObject | undefined): void {
    const names = record
      ? [...record.crds, ...this.#subchartCrds(record, oldest)]
      : (this.#input.last?.crds.map((key) => parseObjectKey(key).name) ?? []);
    for (const name of new Set(names)) {
      const head = this.#resolve({ apiVersion: CRDS.apiVersion, kind: CRDS.kind, metadata: { name } });
      const found = head && this.#find(objectKey(head));
      if (!head || !found) continue;
      this.#release.crds.push(objectKey(head));
      if (found === 'Unseen') this.#release.unseen.push(objectKey(head));
      else this.#objects.push(found);
    }
  }

  #findAwaited({ hooks }: HelmRecord): void {
    for (const hook of hooks) {
      const [key, groupKind] = [objectKey(hook.object), groupKindOf(hook.object)];
      const copy = runsOnce(groupKind) ? this.#find(key) : undefined;
      if (hook.phase === 'Running' && typeof copy === 'object' && !hasFinished(groupKind, copy))
        this.#release.awaited = { key, uid: copy.metadata.uid ?? '', hook };
    }
  }
}

/** `undefined` for a placement that names no release. */
export function selectRelease(input: ReleaseInput): ReleaseSelection | undefined {
  const name = releaseOf(input.placement);
  const last = isSameRelease(name, input.last) ? input.last : undefined;
  return name && new ReleasePass({ ...input, last }, name).run();
}
