import type { Entry } from '../inventory/model.ts';

/** This many repairs in quick succession are made at once. */
const FREE_REPAIRS = 5;
const FIRST_REST_MS = 1000;
const LONGEST_REST_MS = 5 * 60_000;
/** An object that is left alone this long after a rest is no longer fought over. */
const PEACE_MS = 10_000;

type Fight = Entry['fight'];

function restMs(repairs: number): number {
  return repairs < FREE_REPAIRS ? 0 : Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (repairs - FREE_REPAIRS));
}

/** How long the next repair must still wait. */
export function restLeftMs(fight: Fight, nowMs: number): number {
  return fight ? Math.max(0, fight.lastAt + restMs(fight.repairs) - nowMs) : 0;
}

export function afterRepair(fight: Fight, nowMs: number): Fight {
  const goesOn = fight !== undefined && nowMs < fight.lastAt + restMs(fight.repairs) + PEACE_MS;
  return { repairs: goesOn ? fight.repairs + 1 : 1, lastAt: nowMs };
}
