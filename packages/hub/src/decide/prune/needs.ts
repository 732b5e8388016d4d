// A leftover stays for as long as something that runs on its cluster needs it. Whatever is not known counts as a need.
import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Member, Need } from '../../model/member.ts';
import { findReference, type Reference } from '../../model/references.ts';
import { isWritten, type Report } from '../../model/report.ts';
import { findRendered, type Rendered } from '../../model/works.ts';
import { hasRun, mayUseEarlierSpec } from '../health/object-health.ts';
import type { PruneInputs } from './inputs.ts';
import { usersByDependency } from './references.ts';

/** One placement's copy, on one cluster, of an object that refers or referred to a dependency. */
export interface UserCopy {
  key: string;
  rendered: Rendered | undefined;
  report: Report | undefined;
  /** How the rendered manifest refers to the dependency. */
  reference: Reference | undefined;
  /** What the cluster serves. */
  types: Member['types'];
}

/** Whether the member runs no copy that Skein wrote. One that lacks only the manifest's version may run an earlier one. */
function hasNoCopy({ key, rendered, report, types }: UserCopy): boolean {
  if (report?.state === 'TypeMissing') return types?.presence(groupKindOfKey(key), []) === 'NotPresent';
  return report ? report.state === 'DryRun' || report.state === 'AlreadyExists' : !rendered;
}

/** Why this copy needs the dependency, if it does. */
export function needOf(copy: UserCopy): Need['because'] | undefined {
  const { key, rendered, report, reference } = copy;
  if (report?.state === 'Leftover' && !rendered) return 'Removing';
  if (hasNoCopy(copy)) return undefined;
  if (!report || !isWritten(report) || report.digest !== rendered?.digest)
    return reference === 'Required' ? 'Required' : 'NotUpdated';
  if (hasRun(key, report)) return undefined;
  if (reference) return reference === 'Required' ? 'Required' : undefined;
  return mayUseEarlierSpec(key, report) ? 'RollingOut' : undefined;
}

/**
 * Why a leftover must stay, given the direct needs of each object. Leftovers that need each other are removed together.
 */
export function firstNeed(leftover: string, needsOf: (key: string) => Need[]): Need | undefined {
  const above = (key: string): Need[] => {
    const [seen, needs] = [new Set([key]), [] as Need[]];
    for (const each of seen) {
      const found = needsOf(each);
      needs.push(...found);
      for (const { user, because } of found) if (because === 'Removing') seen.add(user);
    }
    return needs;
  };
  const needs = above(leftover);
  const isInCycle = ({ user }: Need): boolean => above(user).some((need) => need.user === leftover);
  return needs.find(({ because }) => because !== 'Removing') ?? needs.find((need) => !isInCycle(need));
}

/** The keys of the placements that have something on the member, and could hold this object. */
function placementsOn({ member, placementsReaching }: PruneInputs, key: string): string[] {
  const placements = placementsReaching(parseObjectKey(key).namespace).map(({ metadata }) => nameKey(metadata));
  return placements.filter((placement) => member.placements.has(placement));
}

/** The objects that refer or referred to this one, by the references of every placement that reaches it. */
function usersOf(inputs: PruneInputs, key: string): string[] {
  const users = placementsOn(inputs, key).flatMap((placement) => {
    const entries = inputs.plans.get(placement)?.references.entries ?? inputs.storedReferences(placement);
    return usersByDependency(entries).get(key) ?? [];
  });
  return [...new Set(users)].filter((user) => user !== key);
}

function directNeeds(inputs: PruneInputs, dependency: string): Need[] {
  const { member, plans } = inputs;
  return usersOf(inputs, dependency).flatMap((user) =>
    placementsOn(inputs, user).flatMap((placement) => {
      const plan = plans.get(placement);
      const works = plan?.targets.get(member.name)?.works;
      const rendered = works && findRendered(works, user);
      const reference = rendered && findReference(plan?.references.current.get(member.name), user, dependency);
      const because = needOf({
        key: user,
        rendered,
        report: member.report(placement, user),
        reference,
        types: member.types,
      });
      return because ? [{ user, because }] : [];
    }),
  );
}

/** The object on the member for whose sake a leftover must stay, if there is one. */
export function needOfLeftover(inputs: PruneInputs, leftover: string): Need | undefined {
  return firstNeed(leftover, (key) => directNeeds(inputs, key));
}

/** The objects that refer or referred to this one, and that no placement has on the member any more. */
export function departedUsers(inputs: PruneInputs, key: string): string[] {
  const placements = placementsOn(inputs, key);
  return usersOf(inputs, key).filter((user) => !placements.some((placement) => inputs.member.report(placement, user)));
}
