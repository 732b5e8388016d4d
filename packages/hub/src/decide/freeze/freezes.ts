// What freezes do to one plan. A frozen cluster stays on the revision and the settings that it was last sent.
import type { BindingSpec, MemberCluster, Placement, ResourceSnapshot } from '@skein/common';
import { timestamp } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import { frozenFault, objectsDigest, type Freeze } from '../../model/freeze.ts';
import { roleOf, sentSnapshot, type Plan, type Target } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import { overridesDigest, overridesFor } from '../overrides/overrides.ts';
import type { Revisions } from '../snapshot/revisions.ts';
import { freezeOn, freezeOnTarget, freezeState, numbersOf } from './freeze.ts';
import { placementEntry, settingsEntries, withStored, type Settings } from './settings.ts';

export interface FreezesInput {
  key: string;
  placement: Placement;
  clusters: ReadonlyMap<string, MemberCluster>;
  stored: { bindings: ReadonlyMap<string, { spec: BindingSpec }>; frozen?: Entries };
  last?: Plan | undefined;
  revisions: Revisions;
  nowMs: number;
}

/** Whether a cluster that moves from one revision to the other is sent the same objects. */
function hasSameObjects(from: ResourceSnapshot | undefined, to: ResourceSnapshot | undefined): boolean {
  return from !== undefined && to !== undefined && objectsDigest(from) === objectsDigest(to);
}

export class Freezes {
  readonly #input: FreezesInput;
  /** By cluster. */
  readonly #settings = new Map<string, Settings>();

  constructor(input: FreezesInput) {
    this.#input = input;
  }

  /** The freeze that holds this revision back from the cluster. Without one, the freeze that holds a removal back. */
  on(cluster: string, snapshotName?: string): Freeze | undefined {
    const freeze = this.#onNumbers(cluster, []);
    return freeze && this.#onNumbers(cluster, numbersOf(this.#snapshot(snapshotName)));
  }

  /** The same for the revision that is still to be made, whose first hooks Helm waits for. */
  onNextRevision(cluster: string): Freeze | undefined {
    return this.#onNumbers(cluster, [(this.#input.revisions.snapshots[0]?.spec.revision ?? 0) + 1]);
  }

  /** The present settings, or for a frozen cluster those that it was last sent. */
  settingsOn(cluster: string): Settings {
    const known = this.#settings.get(cluster) ?? this.#keptSettings(cluster) ?? this.#presentSettings(cluster);
    this.#settings.set(cluster, known);
    return known;
  }

  /** Stops the progress deadline of each cluster that has frozen, and moves it on for each that has thawed. */
  withDeadlines(specs: ReadonlyMap<string, BindingSpec>): ReadonlyMap<string, BindingSpec> {
    const { placement, last, nowMs } = this.#input;
    const stable = (last ? last.rollout?.status : placement.status?.rollout)?.stableSnapshotName;
    const withDeadline = (spec: BindingSpec): BindingSpec => {
      const { clusterName, snapshotName, boundAt, frozenAt } = spec;
      const runs = boundAt !== undefined && snapshotName !== stable && roleOf(spec) === 'Chosen';
      if (runs && this.on(clusterName, snapshotName)) return frozenAt ? spec : { ...spec, frozenAt: timestamp(nowMs) };
      if (!frozenAt || !boundAt) return frozenAt ? { ...spec, frozenAt: undefined } : spec;
      const spentMs = Math.max(0, Date.parse(frozenAt) - Date.parse(boundAt));
      return { ...spec, boundAt: timestamp(Math.ceil((nowMs - spentMs) / 1000) * 1000), frozenAt: undefined };
    };
    return new Map(specs.entries().map(([cluster, spec]) => [cluster, withDeadline(spec)]));
  }

  /** The moves that may be made now. A revision that is let through brings the present settings with it. */
  allowed(specs: ReadonlyMap<string, BindingSpec>, bind: ReadonlyMap<string, string>): Map<string, string> {
    const moves = new Map(bind);
    for (const [cluster, to] of bind) {
      const spec = specs.get(cluster);
      if (!spec || !this.on(cluster)) continue;
      if (!this.on(cluster, to)) this.#settings.set(cluster, this.#presentSettings(cluster));
      else if (!hasSameObjects(this.#snapshot(sentSnapshot(spec)), this.#snapshot(to))) moves.delete(cluster);
    }
    return moves;
  }

  /** Notes on each target what it waits for, and gives the settings to store. */
  conclude(rendered: ReadonlyMap<string, Target>): {
    targets: Map<string, Target>;
    entries: Entries;
    wakeAtMs: number;
  } {
    const { key, clusters, nowMs } = this.#input;
    const [targets, entries] = [new Map<string, Target>(), new Map<string, string>()];
    let wakeAtMs = Infinity;
    for (const [name, target] of rendered) {
      const cluster = clusters.get(name);
      const { freeze, changesAtMs } = freezeState(cluster, nowMs);
      const identity = this.settingsOn(name).identity;
      if (!freeze && changesAtMs === Infinity) {
        targets.set(name, { ...target, identity });
        continue;
      }
      wakeAtMs = Math.min(wakeAtMs, changesAtMs);
      const [holds, deferred] = [freezeOnTarget(cluster, nowMs, key, target), freeze && this.#deferred(target, freeze)];
      targets.set(name, { ...target, identity, mayFreeze: true, freeze: holds, deferred });
      const sent = target.spec.removal ? undefined : this.#snapshot(sentSnapshot(target.spec))?.spec;
      for (const entry of sent ? settingsEntries(this.settingsOn(name), sent.overrides ?? '') : [])
        entries.set(...entry);
    }
    return { targets, entries, wakeAtMs };
  }

  #deferred({ cluster, role, spec, revision }: Target, freeze: Freeze): Fault | undefined {
    if (role !== 'Chosen') return role === 'Replaced' ? frozenFault('the removal', freeze) : undefined;
    const [latest] = this.#input.revisions.snapshots;
    if (latest && sentSnapshot(spec) !== latest.metadata.name)
      return this.on(cluster, latest.metadata.name) && frozenFault(`revision ${latest.spec.revision}`, freeze);
    const [kept, present] = [this.settingsOn(cluster), this.#presentSettings(cluster)];
    if (placementEntry(kept.placement)[0] !== placementEntry(present.placement)[0])
      return frozenFault('a change to sync or hooks, or a retry,', freeze);
    const overrides = ({ identity }: Settings): string =>
      overridesDigest(overridesFor(revision?.overrides ?? [], identity));
    return overrides(kept) === overrides(present) ? undefined : frozenFault('a change in its overrides', freeze);
  }

  #onNumbers(cluster: string, numbers: readonly number[]): Freeze | undefined {
    const { key, clusters, nowMs } = this.#input;
    return freezeOn(clusters.get(cluster), nowMs, { placement: key, numbers });
  }

  #snapshot(name: string | undefined): ResourceSnapshot | undefined {
    return this.#input.revisions.snapshots.find(({ metadata }) => metadata.name === name);
  }

  #presentSettings(name: string): Settings {
    const { placement, clusters } = this.#input;
    return { placement, identity: clusters.get(name)?.metadata ?? { name } };
  }

  #keptSettings(cluster: string): Settings | undefined {
    const { stored, last } = this.#input;
    if (!this.on(cluster)) return undefined;
    const before = last?.targets.get(cluster);
    const spec = before?.spec ?? stored.bindings.get(cluster)?.spec;
    const sent = spec && !spec.removal ? this.#snapshot(sentSnapshot(spec)) : undefined;
    if (!sent) return undefined;
    const overrides = sent.spec.overrides ?? '';
    // Nothing is stored yet for a cluster that has only just been frozen.
    const ofLast = last &&
      before?.identity &&
      !before.mayFreeze && { placement: last.placement, identity: before.identity };
    const entries = ofLast ? new Map(settingsEntries(ofLast, overrides)) : (last?.frozen ?? stored.frozen);
    return entries && withStored(this.#presentSettings(cluster), entries, overrides);
  }
}
