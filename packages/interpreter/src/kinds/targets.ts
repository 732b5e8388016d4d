// Which kinds a ResourceInterpreter serves, and which of several goes first.
import type { InterpreterSpec } from '@skein/common';
import { groupKindOf, versionOf } from '@skein/kube';
import { fits } from '../model/wildcard.ts';

type Target = InterpreterSpec['target'];

/** A `*` for the group never stands for the core group, and nothing serves Secrets. */
export function serves(target: Target, groupKind: string): boolean {
  const pattern = groupKindOf(target);
  return groupKind !== '/Secret' && pattern.startsWith('/') === groupKind.startsWith('/') && fits(pattern, groupKind);
}

/** An exact kind goes first, and then the pattern that spells out more. A named version goes before `*`. */
export function compareTargets(a: Target, b: Target): number {
  const spelt = (target: Target): number => {
    const parts = groupKindOf(target).split('*');
    return parts.length === 1 ? Number.MAX_SAFE_INTEGER : parts.join('').length;
  };
  const anyVersion = ({ apiVersion }: Target): number => Number(versionOf(apiVersion) === '*');
  return spelt(b) - spelt(a) || anyVersion(a) - anyVersion(b);
}
