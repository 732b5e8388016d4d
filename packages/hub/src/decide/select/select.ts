import { describeObject, groupKindOfKey, listSome, objectKey, type Placement } from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import { canonicalJson, groupKindOf, groupOf, parseJson, type KubeObject, type ServedResource } from '@skein/kube';
import type { Digester } from '../../model/digester.ts';
import type { Answer } from '../../model/hooks.ts';
import { isSameSource, isTooDeep, MAX_NESTING, toManifest, type Manifest } from '../../model/manifest.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Entries } from '../../model/records.ts';
import type { LastRevision } from '../../model/revision.ts';
import type { OverrideVariants, Selected, Selection } from '../../model/selection.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { mayStillBeNeeded } from './affected.ts';
import { readAutoscaler } from './autoscaler-spec.ts';
import { readDependencies, unreferenced } from './cluster-dependencies.ts';
import { fitsDataFrom, isNamed, namesInUse, placesOfSources, toDataSource, withheldBy } from './data-sources.ts';
import { matchesDependency, type DependencyReader } from './dependency-reader.ts';
import { askDivisible, autoscalerTarget, refuseDivision } from './divisible.ts';
import { followerKinds, follows } from './followers.ts';
import { controllerOf, isHookJob } from './placeable.ts';
import { isHelmsCopy, selectRelease, type ReleaseSelection } from './release.ts';
import {
  bringsContentsOf,
  reaches,
  selectableTypes,
  matchesSelectors,
  takesContents,
  typeToSend,
  unservedSelectors,
} from './scope.ts';

export interface SelectInput {
  placement: Placement;
  source: ObjectSource;
  hooks: Hooks;
  dependencies: DependencyReader;
  variants: OverrideVariants;
  digester: Digester;
  /** The last selection's objects, whose answers are reused. */
  known?: ReadonlyMap<string, Selected> | undefined;
  /** The last selection, if this leader has made one. */
  before?: Selection | undefined;
  /** The content of the latest revision. What cannot be seen keeps it. */
  lastRevision: LastRevision;
  replacements?: Entries | undefined;
}

export interface SelectResult {
  /** `undefined` while the first list of some type, or a call to a hook, is due. */
  selection: Selection | undefined;
  /** The types that it looked at, and that must therefore be watched. */
  typesRead: ServedResource[];
}

/**
 * What a placement selects. An object that cannot be seen, because its type or a hook fails, keeps the content that it
 * had in the last revision. Only a deletion that the hub has seen takes it out.
 */
export function select(input: SelectInput): SelectResult {
  const pass = new SelectionPass(input);
  return { selection: pass.run(), typesRead: [...pass.typesRead] };
}

class SelectionPass {
  readonly typesRead = new Set<ServedResource>();
  readonly #input: SelectInput;
  readonly #selection: Selection & { manifests: Map<string, Manifest>; objects: Map<string, Selected> } = {
    manifests: new Map(),
    objects: new Map(),
    hooks: new Map(),
    dataSources: new Map(),
    formerSources: [],
    divided: new Map(),
    autoscalers: new Map(),
    types: new Map(),
    wholeNamespaces: new Set(),
    wanted: new Set(),
    wantedByLabel: [],
    variants: new Map(),
    clusterDependencies: [],
    ownedDependencies: new Set(),
    faults: [],
    incomplete: false,
    unseenTypes: new Set(),
    unsureIn: new Set(),
  };
  /** In the order of selection. It grows while dependencies are followed. */
  readonly #found: { object: KubeObject; selected: Selected }[] = [];
  /** The keys that are selected only because another object refers to them. */
  readonly #referredTo = new Set<string>();
  /** What would be selected, if its name did not fit a `dataFrom`. */
  readonly #withheld: KubeObject[] = [];
  readonly #seenTypes = new Set<string>();
  readonly #tooDeep = new Set<string>();
  /** Dependencies by label that have been looked for. Many objects may name the same. */
  readonly #queries = new Set<string>();
  #pending = false;

  constructor(input: SelectInput) {
    this.#input = input;
    this.#selection.variants = input.variants;
  }

  run(): Selection | undefined {
    const { placement, source } = this.#input;
    const selection = this.#selection;
    const types = selectableTypes(placement, source.discovery).filter((type) => this.#canSee(type));
    const canSee = (type: ServedResource): boolean => this.#canSee(type);
    const helm = selectRelease({ ...this.#input, canSee, last: this.#input.lastRevision.release });
    if (this.#pending) return undefined;
    this.#findWholeNamespaces(types);
    if (helm) this.#addRelease(helm);
    const { manifests: last, partial, clusterDependencies } = this.#input.lastRevision;
    const lastForSome = new Set(clusterDependencies);
    // Gaining a controller is no request to remove an object from members.
    const wasPlaced = (key: string): boolean => last.has(key) && !lastForSome.has(key);
    for (const type of types) {
      for (const object of source.list(type, placement.metadata.namespace)) {
        if (!matchesSelectors(placement, object, selection.wholeNamespaces)) continue;
        if (isHelmsCopy(selection.release, object) || this.#withholds(object)) continue;
        if (!controllerOf(object) || wasPlaced(objectKey(object))) this.#add(object);
      }
    }
    this.#carry(
      last,
      (manifest) =>
        !this.#seenTypes.has(groupKindOfKey(manifest.key)) &&
        matchesSelectors(placement, parseJson(manifest.json), selection.wholeNamespaces),
    );
    selection.formerSources = [...(this.#input.lastRevision.dataSources?.keys() ?? [])]
      .filter((key) => groupKindOfKey(key) === '/Secret' && selection.objects.has(key))
      .filter((key) => !wasPlaced(key) && !isNamed(placement, key))
      .sort();
    for (const groupKind of followerKinds(placement)) this.#addFollowers(groupKind, last);
    if (placement.spec.includeDependencies !== false) this.#followDependencies(last);
    for (const key of this.#input.lastRevision.unselected ?? []) this.#watch(key);
    this.#findDataSources();
    // The caller makes the calls that are missing, and selects again.
    if (this.#pending || this.#input.hooks.missing.size > 0) return undefined;
    if (partial && !this.#seesAll())
      throw new Error('part of the last revision cannot be read, and some types or dependencies cannot be seen either');
    if (selection.unsureIn.size > 0) this.#carry(last, mayStillBeNeeded(selection, this.#input.before));
    for (const key of this.#tooDeep) {
      const message = `${describeObject(key)} nests more than ${MAX_NESTING} levels, so members keep what they have of it; flatten it`;
      selection.faults.push({ reason: 'ApplyFailed', key, message });
    }
    if (selection.variants.size > 0) this.#findClusterDependencies(lastForSome);
    if (placement.spec.replicas?.mode === 'Divide') this.#divide(last);
    this.#reportMissingTypes();
    for (const { key, apiVersion } of selection.manifests.values())
      selection.types.set(groupKindOfKey(key), apiVersion);
    return selection;
  }

  #seesAll(): boolean {
    const { placement, source } = this.#input;
    const unseen = this.#selection.unseenTypes.size + this.#selection.unsureIn.size + source.discovery.failed.length;
    return unseen === 0 && unservedSelectors(placement, source.discovery).length === 0;
  }

  #canSee(type: ServedResource): boolean {
    const state = this.#input.source.state(type);
    this.typesRead.add(type);
    if (state === 'Pending') this.#pending = true;
    (state === 'Known' ? this.#seenTypes : this.#selection.unseenTypes).add(groupKindOf(type));
    return state === 'Known';
  }

  /** Has a change to an object make a new draft, although the object is not selected. */
  #watch(key: string): void {
    const { placement, source } = this.#input;
    const type = typeToSend(placement, source.discovery, groupKindOfKey(key));
    if (type && this.#canSee(type)) this.#selection.wanted.add(key);
  }

  #findWholeNamespaces(types: ServedResource[]): void {
    const { placement, source } = this.#input;
    if (!takesContents(placement)) return;
    const type = types.find((candidate) => groupKindOf(candidate) === '/Namespace');
    if (!type) throw new Error('the hub cannot list Namespaces; restore its access to them');
    for (const namespace of source.list(type, undefined)) {
      if (source.manifest(namespace) && bringsContentsOf(placement, namespace))
        this.#selection.wholeNamespaces.add(namespace.metadata.name);
    }
  }

  #addRelease({ release, objects, faults }: ReleaseSelection): void {
    const { lastRevision, digester } = this.#input;
    this.#selection.release = release;
    this.#selection.faults.push(...faults);
    for (const object of objects) if (!this.#withholds(object)) this.#add(object);
    this.#carry(lastRevision.manifests, ({ key }) => release.unseen.includes(key));
    // What hooks refer to is placed too, for as long as the release is. Only the record says what that is.
    if (!release.record && release.present.length + release.unseen.length > 0)
      this.#selection.unsureIn.add(this.#input.placement.metadata.namespace);
    for (const { object } of release.record?.operation === 'delete' ? [] : (release.record?.hooks ?? []))
      this.#found.push({ object, selected: { source: toManifest(object, digester) } });
  }

  /** A name that merely fits a `dataFrom` is no request to remove an object from members. Being a cluster's source is. */
  #withholds(object: KubeObject): boolean {
    const { placement, lastRevision, variants } = this.#input;
    const key = placement.spec.overrides && objectKey(object);
    if (!key || withheldBy(placement, key) === undefined) return false;
    const wasPlaced = lastRevision.manifests.has(key) && !lastRevision.clusterDependencies?.includes(key);
    if (wasPlaced && !namesInUse(variants).has(object.metadata.name)) return false;
    this.#withheld.push(object);
    return true;
  }

  /** Whatever is withheld counts, so that the next revision knows of it. Sources that cannot be seen stay as they were. */
  #findDataSources(): void {
    const { placement, source, lastRevision, digester } = this.#input;
    const objects = [...this.#withheld];
    const keys = this.#found.values().map(({ selected }) => selected.source.key);
    for (const { groupKind, namespace, fits } of placesOfSources(placement, keys)) {
      const type = typeToSend(placement, source.discovery, groupKind);
      if (!type || !this.#canSee(type)) continue;
      for (const object of source.list(type, namespace)) if (fits(objectKey(object))) objects.push(object);
    }
    const unseen = [...(lastRevision.dataSources?.values() ?? [])].filter(
      ({ key }) => fitsDataFrom(placement, key) && this.#isUnseen(groupKindOfKey(key)),
    );
    const seen = objects.flatMap((object) => source.manifest(object) ?? []).map((each) => toDataSource(each, digester));
    this.#selection.dataSources = new Map([...unseen, ...seen].map((each) => [each.key, each]));
  }

  #isUnseen(groupKind: string): boolean {
    return this.#selection.unseenTypes.has(groupKind) || this.#input.source.discovery.versions(groupKind).length === 0;
  }

  /** Returns whether the object is newly selected. */
  #add(object: KubeObject): boolean {
    const source = this.#input.source.manifest(object);
    if (!source && isTooDeep(object)) {
      this.#tooDeep.add(objectKey(object));
      // What a refused object refers to is unknown too.
      this.#selection.unsureIn.add(object.metadata.namespace);
    }
    if (!source || this.#selection.manifests.has(source.key) || this.#selection.hooks.has(source.key)) return false;
    if (isHookJob(object)) {
      this.#selection.hooks.set(source.key, source);
      this.#found.push({ object, selected: { source } });
      return false;
    }
    const known = this.#input.known?.get(source.key);
    const selected = known && isSameSource(source, known.source) ? known : { source };
    this.#selection.objects.set(source.key, selected);
    this.#selection.manifests.set(source.key, selected.source);
    this.#found.push({ object, selected });
    return true;
  }

  #carry(last: ReadonlyMap<string, Manifest>, wanted: (manifest: Manifest) => boolean): void {
    for (const [key, manifest] of last) {
      if (this.#selection.manifests.has(key) || !wanted(manifest) || this.#input.source.knownAbsent(key)) continue;
      this.#selection.manifests.set(key, manifest);
      this.#found.push({ object: parseJson(manifest.json), selected: { source: manifest } });
    }
  }

  /** The value, after noting a failure or delay. */
  #valueOf<T>(answer: Answer<T>, key: string): { is: T } | undefined {
    if (answer.error)
      this.#selection.faults.push({
        reason: 'InterpreterFailed',
        key,
        message: `${describeObject(key)}: ${answer.error}`,
      });
    else if (!answer.value) this.#selection.incomplete = true;
    return answer.value;
  }

  #addFollowers(groupKind: string, last: ReadonlyMap<string, Manifest>): void {
    const { placement, source, hooks } = this.#input;
    const type = typeToSend(placement, source.discovery, groupKind);
    if (!type || !this.#canSee(type)) return this.#carry(last, ({ key }) => groupKindOfKey(key) === groupKind);
    const workloads = this.#found.flatMap(({ object }) => (object.metadata.namespace ? object : []));
    for (const [namespace, own] of Map.groupBy(workloads, ({ metadata }) => metadata.namespace)) {
      this.#selection.wantedByLabel.push({ apiVersion: type.apiVersion, kind: type.kind, namespace });
      for (const object of source.list(type, namespace)) {
        // One that has a controller, as KEDA's autoscalers do, is made by that controller on each cluster.
        // But gaining a controller is no request to remove one.
        if (controllerOf(object) && !last.has(objectKey(object))) continue;
        if (isHelmsCopy(this.#selection.release, object)) continue;
        if (own.some((workload) => follows(object, workload, hooks.kinds)) && this.#add(object))
          this.#referredTo.add(objectKey(object));
      }
    }
  }

  #followDependencies(last: ReadonlyMap<string, Manifest>): void {
    const unseen = new Set<string>();
    const { variants, dependencies } = this.#input;
    for (const { object, selected } of this.#found) {
      const { source } = selected;
      selected.dependencies ??= this.#valueOf(readDependencies(source, variants, dependencies), source.key)?.is;
      if (!selected.dependencies) this.#selection.unsureIn.add(object.metadata.namespace);
      for (const dependency of selected.dependencies?.any ?? []) {
        const groupKind = groupKindOf(dependency);
        if (this.#addDependency(dependency) || unseen.has(groupKind)) continue;
        unseen.add(groupKind);
        this.#carry(last, ({ key }) => groupKindOfKey(key) === groupKind);
      }
    }
  }

  /** False when its type cannot be seen. */
  #addDependency(dependency: Dependency): boolean {
    const { placement, source } = this.#input;
    const groupKind = groupKindOf(dependency);
    const type = typeToSend(placement, source.discovery, groupKind);
    // A type that is served but has no version to send is out of this placement's reach.
    if (!type) return source.discovery.versions(groupKind).length > 0;
    if (!this.#canSee(type)) return false;
    const namespace = type.namespaced ? dependency.namespace : undefined;
    let objects: (KubeObject | undefined)[] = [];
    if (dependency.labelSelector) {
      const query = canonicalJson([groupKind, dependency.namespace, dependency.labelSelector]);
      if (this.#queries.has(query)) return true;
      this.#queries.add(query);
      this.#selection.wantedByLabel.push(dependency);
      objects = source.list(type, namespace).filter((object) => matchesDependency(dependency, object));
    } else if (dependency.name) {
      this.#selection.wanted.add(`${groupKind}/${namespace ?? ''}/${dependency.name}`);
      objects = [source.get(type, namespace, dependency.name)];
    }
    for (const object of objects) {
      if (!object || !reaches(placement, object)) continue;
      // A hook makes this on each cluster. One that was placed before the release was named stays so.
      const isHook = isHelmsCopy(this.#selection.release, object);
      if ((isHook && !this.#input.lastRevision.manifests.has(objectKey(object))) || !this.#add(object)) continue;
      this.#referredTo.add(objectKey(object));
      if (controllerOf(object)) this.#selection.ownedDependencies.add(objectKey(object));
    }
    return true;
  }

  /** An object that cannot be seen stays as it was: for every cluster, or for some. */
  #findClusterDependencies(lastForSome: ReadonlySet<string>): void {
    const { manifests, objects } = this.#selection;
    const carried = [...lastForSome].filter((key) => manifests.has(key) && !objects.has(key));
    const found = new Map(this.#found.map(({ selected }) => [selected.source.key, selected.dependencies?.every]));
    const withHooks = new Map([
      ...this.#found.map(({ selected: { source } }) => [source.key, source] as const),
      ...manifests,
    ]);
    const forSome = unreferenced(withHooks, [...this.#referredTo, ...carried], ({ key }) => found.get(key) ?? []);
    this.#selection.clusterDependencies = [...forSome].sort();
  }

  #divide(last: ReadonlyMap<string, Manifest>): void {
    const { placement, hooks, digester } = this.#input;
    const { manifests, objects, divided, autoscalers, faults } = this.#selection;
    const byTarget = Map.groupBy(
      this.#found.flatMap(({ object, selected }) => (manifests.has(selected.source.key) ? object : [])),
      autoscalerTarget,
    );
    for (const { object, selected } of this.#found) {
      const { key } = selected.source;
      if (!objects.has(key)) continue;
      selected.division ??= this.#valueOf(askDivisible(selected.source, hooks, digester), key);
      const divisible = selected.division?.is;
      if (selected.division && !divisible) continue;
      const scalers = byTarget.get(key) ?? [];
      const refusal = divisible && refuseDivision(placement, object, divisible, scalers);
      if (refusal) faults.push(refusal);
      const manifest = divisible && !refusal ? divisible.manifest : last.get(key);
      if (divisible && !refusal) divided.set(key, divisible);
      if (divided.has(key) && scalers[0]) autoscalers.set(key, readAutoscaler(scalers[0]));
      if (manifest) manifests.set(key, manifest);
      else manifests.delete(key);
    }
  }

  #reportMissingTypes(): void {
    const { placement, source } = this.#input;
    const { manifests, objects, faults } = this.#selection;
    const report = (message: string): number => faults.push({ reason: 'TypeMissing', message });
    for (const { kind, apiVersion } of unservedSelectors(placement, source.discovery)) {
      const type = apiVersion ? `${kind} (${apiVersion})` : kind;
      if (apiVersion && source.discovery.groupFailed(groupOf(apiVersion)))
        report(`the hub's discovery of ${type} fails; check its APIService`);
      else report(`the hub does not serve ${type}; install its CRD on the hub, or correct spec.resources`);
    }
    const unseen =
      manifests.size === objects.size
        ? []
        : [...manifests.keys()].filter((key) => !objects.has(key)).map(groupKindOfKey);
    const named = [...this.#selection.unseenTypes].filter((type) =>
      placement.spec.resources?.some(({ kind }) => type.endsWith(`/${kind}`)),
    );
    const kinds = [...new Set([...unseen, ...named])].filter(
      (type) =>
        !this.#seenTypes.has(type) &&
        (this.#selection.unseenTypes.has(type) || source.discovery.versions(type).length === 0),
    );
    if (kinds.length > 0) {
      report(
        `the hub cannot list ${listSome(kinds.map((type) => type.replace(/^\//, '')))}, so members keep what they have of it; restore the type or the hub's access to it, or stop selecting it`,
      );
    }
  }
}
