// Rolls a workload's pods when the hub's list of their config has changed. The list and the restart go in one write, and
// the member's object says which list its pods started with. So no crash or retry can lose a restart or repeat it.
import { changedConfig, CONFIG_DIGESTS, configDigestsOf, GROUP, shortHash } from '@skein/common';
import { cloneJson, getAt, joinPointer, setAt, type KubeObject } from '@skein/kube';

const RESTART = joinPointer(['spec', 'template', 'metadata', 'annotations', `${GROUP}/config-restart`]);

/** The mark of the last restart for config, in the pod template. */
export function configRestartOf(workload: KubeObject): string | undefined {
  const mark = getAt(workload, RESTART);
  return typeof mark === 'string' ? mark : undefined;
}

export interface ConfigChangeInput {
  manifest: KubeObject;
  live: KubeObject;
  /** The manifest last written. It stands in if someone has taken the list off the member's object. */
  previous: KubeObject | undefined;
}

/** The keys of the ConfigMaps and Secrets for whose sake writing this manifest restarts the pods. */
export function configToRestartFor({ manifest, live, previous }: ConfigChangeInput): string[] {
  return changedConfig(configDigestsOf(live) ?? configDigestsOf(previous), manifest);
}

/**
 * `wanted`, which is `manifest` as it is to be written, with a new mark if it `restarts`. Otherwise the member's mark
 * stays, also once the setting is off, since to drop it would roll the pods.
 */
export function withConfigRestart(
  wanted: KubeObject,
  { manifest, live }: Omit<ConfigChangeInput, 'previous'>,
  restarts: boolean,
): KubeObject {
  const [digests, last] = [configDigestsOf(manifest), configRestartOf(live)];
  // A manifest that brings a mark and no list is another hub's copy, and that hub decides.
  if (digests === undefined && (last === undefined || configRestartOf(manifest) !== undefined)) return wanted;
  const result = cloneJson(wanted);
  // Even `sync.ignoreFields` must not keep an old list, or every later write would restart.
  if (digests !== undefined) setAt(result, joinPointer(['metadata', 'annotations', CONFIG_DIGESTS]), digests);
  // The mark builds on the last, so that a return to earlier data gets new pods too.
  const mark = restarts ? shortHash(`${last} ${digests}`, 16) : last;
  if (mark !== undefined) setAt(result, RESTART, mark);
  return result;
}
