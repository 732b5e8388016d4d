// A leftover stays for as long as something that runs on its cluster needs it. Whatever is not known counts as a need.
import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { usesEarlierSpec } from '@skein/interpreter';
import { hasFinished, nameKey } from '@skein/kube';
import type { Member, Need } from '../../model/member.ts';
import type { Plans } from '../../model/plan.ts';
import { findReference, type Reference } from '../../model/references.ts';
import { isWritten, type Report } from '../../model/report.ts';
import { findRendered, type Rendered } from '../../model/works.ts';
import type { Context } from '../../state/context.ts';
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
  if (hasFinished(groupKindOfKey(key), report.observed)) return undefined;
  if (reference) return reference === 'Required' ? 'Required' : undefined;
  const { healthCheck } = report.run;
  const health = healthCheck?.of === report ? healthCheck.healthResult.health : 'Unknown';
  return usesEarlierSpec(groupKindOfKey(key), report.observed, health) ? 'RollingOut' : undefined;
}

/** The first need of a leftover, given the needs of each object's own users. Leftovers that need each other go together. */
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

/** Which objects on one member use which, by the references of every placement that reaches them. */
export class Needs {
  readonly #context: Context;
  readonly #plans: Plans;
  readonly #member: Member;

  constructor(context: Context, plans: Plans, member: Member) {
    this.#context = context;
    this.#plans = plans;
    this.#member = member;
  }

  of(leftover: string): Need | undefined {
    return firstNeed(leftover, (key) => this.#direct(key));
  }

  /** The objects that refer or referred to this one, and that no placement has on the member any more. */
  departedUsers(key: string): string[] {
    const placements = this.#placementsReaching(key);
    return this.#users(key).filter((user) => !placements.some((placement) => this.#member.report(placement, user)));
  }

  #placementsReaching(key: string): string[] {
    const { namespace } = parseObjectKey(key);
    const placements = this.#context.stores.placementsReaching(namespace).map(({ metadata }) => nameKey(metadata));
    return placements.filter((placement) => this.#member.placements.has(placement));
  }

  #users(key: string): string[] {
    const users = this.#placementsReaching(key).flatMap((placement) => {
      const entries =
        this.#plans.get(placement)?.references.entries ?? this.#context.stores.intents.read('references', placement);
      return usersByDependency(entries).get(key) ?? [];
    });
    return [...new Set(users)].filter((user) => user !== key);
  }

  #direct(dependency: string): Need[] {
    const { name, types } = this.#member;
    return this.#users(dependency).flatMap((user) =>
      this.#placementsReaching(user).flatMap((placement) => {
        const plan = this.#plans.get(placement);
        const works = plan?.targets.get(name)?.works;
        const rendered = works && findRendered(works, user);
        const report = this.#member.report(placement, user);
        const reference = rendered && findReference(plan?.references.current.get(name), user, dependency);
        const because = needOf({ key: user, rendered, report, reference, types });
        return because ? [{ user, because }] : [];
      }),
    );
  }
}
