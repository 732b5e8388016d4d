import type { Entry } from '../inventory/model.ts';

/** This many repairs in quick succession are made at once. */
const FREE_REPAIRS = 5;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 5 * 60_000;
/** The back-off resets when an object has needed no repair for this long after the last wait ended. */
const RESET_AFTER_MS = 10_000;

type RepairBackoff = Entry['repairBackoff'];

function delayMs(repairs: number): number {
  return repairs < FREE_REPAIRS ? 0 : Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (repairs - FREE_REPAIRS));
}

/** How long the next repair must still wait. */
export function backoffLeftMs(backoff: RepairBackoff, nowMs: number): number {
  return backoff ? Math.max(0, backoff.lastAt + delayMs(backoff.repairs) - nowMs) : 0;
}

export function afterRepair(backoff: RepairBackoff, nowMs: number): RepairBackoff {
  const goesOn = backoff !== undefined && nowMs < backoff.lastAt + delayMs(backoff.repairs) + RESET_AFTER_MS;
  return { repairs: goesOn ? backoff.repairs + 1 : 1, lastAt: nowMs };
}
