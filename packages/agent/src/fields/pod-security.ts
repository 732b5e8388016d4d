import { POD_SECURITY_PREFIX, type PodSecurityLabels } from '@skein/common';
import { jsonEqual } from '@skein/kube';

/** A mode's level and its version belong together, since the version says what the level means. */
const MODES = ['enforce', 'audit', 'warn'].map((mode) => POD_SECURITY_PREFIX + mode);
const LEVELS = ['privileged', 'baseline', 'restricted'];

type Labels = Readonly<Record<string, string>>;

function ofMode(labels: Labels, mode: string): PodSecurityLabels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => key === mode || key === `${mode}-version`));
}

const strictness = (labels: Labels, mode: string): number => LEVELS.indexOf(labels[mode] ?? '');

/** For each mode, the strictest of what several assignments say. One that is behind the others can then loosen nothing. */
export function strictest(candidates: readonly PodSecurityLabels[]): PodSecurityLabels {
  const best = (mode: string): Labels =>
    candidates.reduce((a, b) => (strictness(b, mode) > strictness(a, mode) ? b : a), candidates[0] ?? {});
  return Object.fromEntries(MODES.flatMap((mode) => Object.entries(ofMode(best(mode), mode))));
}

export interface FollowInput {
  live: Labels;
  /** The labels that the agent set last time. */
  lastSet: Labels;
  wanted: PodSecurityLabels;
  /** The Namespace is itself placed, so its manifest sets its labels. */
  placed: boolean;
}

/**
 * How to make a namespace's labels follow the hub's: a merge patch of them, and which are the agent's afterwards. What
 * someone set on the member is replaced only by a stricter level.
 */
export function followLabels({ live, lastSet, wanted, placed }: FollowInput): {
  patch: Record<string, string | null>;
  set: PodSecurityLabels;
} {
  const patch: Record<string, string | null> = {};
  const set: PodSecurityLabels = {};
  for (const mode of MODES) {
    const [has, had, wants] = [ofMode(live, mode), ofMode(lastSet, mode), ofMode(wanted, mode)];
    if (placed) {
      // An apply cannot remove a label that the namespace had before it was placed.
      for (const [key, value] of Object.entries(had).filter(([each, text]) => has[each] === text)) {
        if (key in wants) set[key] = value;
        else patch[key] = null;
      }
    } else if (jsonEqual(has, had) || strictness(wants, mode) > strictness(has, mode)) {
      for (const key of Object.keys({ ...has, ...wants })) if (has[key] !== wants[key]) patch[key] = wants[key] ?? null;
      Object.assign(set, wants);
    }
  }
  return { patch, set };
}
