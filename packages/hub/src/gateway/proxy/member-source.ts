// Members' pods and Events, under the names that they have on the hub.
import {
  ANNOTATIONS,
  keyOfId,
  LABELS,
  PLACED_OBJECT_ANNOTATION,
  MEMBER_RESOURCES,
  parseObjectKey,
  truncate,
  type MemberItem,
  type MemberResource,
} from '@skein/common';
import { ApiError, groupOf, nameKey, parseJson, readLines, type KubeObject } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import type { Selection as Selected } from '../../model/selection.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { Stores } from '../../state/stores.ts';
import { NotAllowed, unavailable, type PodCalls } from './calls.ts';
import type { Row } from './formats.ts';
import { formatFieldTerms, matchesFields, type FieldTerm } from './selectors.ts';
import type { Change, ReadOptions, Selection, Source } from './source.ts';

/** More than any object that etcd stores. */
const MAX_ITEM_LENGTH = 4 * 1024 * 1024;
/** More than a region names. */
const MAX_MISSING = 50;
/** The columns of a Table of Events that name something. */
const EVENT_COLUMNS = { object: 3, message: 6, name: 9 };

export interface MemberSources {
  calls: PodCalls;
  stores: Stores;
  plans: Plans;
  objects: HubObjects;
}

interface Subject {
  apiVersion?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  uid?: string;
}

/** `NAME.CLUSTER`. A cluster's name has no dot. */
export function splitName(full: string): { name: string; cluster: string } | undefined {
  const [, name, cluster] = /^(.+)\.([^.]+)$/.exec(full) ?? [];
  return name && cluster ? { name, cluster } : undefined;
}

/** Changes the object to how the hub shows it. Whatever an agent sends, it ends up as that agent's cluster's. */
export function markAsOf(cluster: string, object: KubeObject): KubeObject {
  const { metadata } = object;
  metadata.name = `${metadata.name}.${cluster}`;
  metadata.labels = { ...metadata.labels, [LABELS.cluster]: cluster };
  return object;
}

const namespacesOf = memoize(
  ({ manifests }: Selected) => new Set(manifests.keys().map((key) => parseObjectKey(key).namespace)),
);

/** The clusters that hold something in a namespace, or in any. Bindings are stored, so an offline cluster counts too. */
export function holdersOf({ stores, plans }: Pick<MemberSources, 'stores' | 'plans'>, namespace: string): Set<string> {
  const holders = new Set<string>();
  for (const { metadata } of namespace ? stores.placementsReaching(namespace) : stores.allPlacements()) {
    const plan = plans.get(nameKey(metadata));
    if (namespace && !metadata.namespace && plan && !namespacesOf(plan.selection).has(namespace)) continue;
    for (const cluster of stores.bindingsOf(nameKey(metadata)).keys()) holders.add(cluster);
  }
  return new Set(holders.values().filter((name) => stores.clusters.get({ name })));
}

export class MemberSource implements Source {
  readonly #sources: MemberSources;
  readonly #name: string;
  readonly #event: MemberResource['event'];

  /** `name` is one of `MEMBER_RESOURCES`. */
  constructor(sources: MemberSources, name: string) {
    this.#sources = sources;
    this.#name = name;
    this.#event = MEMBER_RESOURCES.get(name)?.event;
  }

  origins({ namespace, labels, fields }: Selection): string[] {
    const onCluster = labels.filter(({ key }) => key === LABELS.cluster);
    const named = this.#namesWithCluster(fields);
    return [...holdersOf(this.#sources, namespace)]
      .filter((cluster) => onCluster.every((term) => term.matches({ [LABELS.cluster]: cluster })))
      .filter((cluster) => named.every(({ value }) => splitName(value)?.cluster === cluster))
      .sort();
  }

  onOrigins(listener: () => void): () => void {
    const stops = [this.#sources.stores.bindings.onChange(listener), this.#sources.plans.published.listen(listener)];
    return () => stops.forEach((stop) => stop());
  }

  async *read(cluster: string, selection: Selection, options: ReadOptions): AsyncGenerator<Change> {
    const { namespace, labels, fields, cells, metadataOnly } = selection;
    const { watch, signal, patienceMs, onMissing } = options;
    const renamed = fields.filter((term) => this.#isRenamed(term));
    const byName = this.#namesWithCluster(fields);
    const list = {
      resource: this.#name,
      labelSelector: labels.flatMap(({ key, text }) => (key === LABELS.cluster ? [] : text)).join(),
      fieldSelector: formatFieldTerms([
        ...fields.filter((term) => !renamed.includes(term)),
        ...byName.map((term) => ({ ...term, value: splitName(term.value)?.name ?? '' })),
      ]),
      cells,
      metadataOnly,
      watch,
    };
    const request = { namespace, verb: { case: 'list', value: list } } as const;
    const { body } = await this.#sources.calls.ask(cluster, request, signal, patienceMs);
    let missing = 0;
    for await (const line of readLines(body, MAX_ITEM_LENGTH)) {
      const change = this.#toChange(cluster, line);
      if (change instanceof ApiError) {
        if (!onMissing || ++missing > MAX_MISSING) throw change;
        onMissing(change);
      } else if (change.type === 'SYNCED') yield change;
      else if ((!namespace || change.object.metadata.namespace === namespace) && matchesFields(renamed, change.object))
        yield change;
    }
  }

  /** The terms that ask for a name which ends in its cluster's, so that only that cluster need be asked. */
  #namesWithCluster(fields: FieldTerm[]): FieldTerm[] {
    const subject = this.#event?.subject;
    const wanted = fields.filter(({ equal }) => equal);
    const aboutPod = wanted.some(({ field, value }) => field === `${subject}.kind` && value === 'Pod');
    return wanted.filter(({ field }) => field === 'metadata.name' || (aboutPod && field === `${subject}.name`));
  }

  /** Whether a field has another value on the hub, so that the member cannot select by it. */
  #isRenamed({ field }: FieldTerm): boolean {
    return ['metadata.name', `${this.#event?.subject}.name`, `${this.#event?.subject}.uid`].includes(field);
  }

  #toChange(cluster: string, line: string): Change | ApiError {
    try {
      const item = parseJson<MemberItem>(line);
      if (item.type === 'SYNCED') return item;
      if (item.type === 'MISSING') {
        const message = `cluster ${cluster}/${truncate(item.message.replace(/^cluster /, ''), 2048)}`;
        return item.notAllowed
          ? new NotAllowed({ code: 403, reason: 'Forbidden', message })
          : new ApiError({ code: 503, reason: 'ServiceUnavailable', message });
      }
      const { type, object, cells } = item;
      const { metadata } = markAsOf(cluster, object);
      const ancestry = { [PLACED_OBJECT_ANNOTATION]: item.root ?? '', [ANNOTATIONS.placement]: item.placement ?? '' };
      metadata.annotations = { ...metadata.annotations, ...ancestry };
      if (this.#event) this.#markEvent(cluster, item, item.placed === true, this.#event);
      else cells?.splice(0, 1, object.metadata.name);
      return { type, object, cells, version: String(metadata.resourceVersion), bytes: line.length };
    } catch {
      // The parser's message would quote the line.
      throw unavailable(cluster, 'its agent sent something that is no object');
    }
  }

  /** `kubectl describe` finds Events by the name and UID of what they are about, so those must be the hub's. */
  #markEvent(
    cluster: string,
    { object, cells }: Row,
    placed: boolean,
    fields: { subject: string; text: string },
  ): void {
    const subject = object[fields.subject] as Subject;
    const { apiVersion = '', kind = '', namespace, name = '' } = subject;
    if (placed && kind !== 'Pod') {
      const own = this.#sources.objects.find(keyOfId({ group: groupOf(apiVersion), kind, namespace, name }));
      subject.uid = own?.object.metadata.uid ?? subject.uid;
    } else {
      subject.name = `${name}.${cluster}`;
    }
    const text = `[${cluster}] ${(object[fields.text] as string | undefined) ?? ''}`;
    object[fields.text] = text;
    if (!cells) return;
    cells[EVENT_COLUMNS.object] = `${kind.toLowerCase()}/${subject.name}`;
    cells[EVENT_COLUMNS.message] = text.trim();
    cells[EVENT_COLUMNS.name] = object.metadata.name;
  }
}
