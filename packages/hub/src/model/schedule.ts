import type { Rejection } from '@skein/common';

export interface Rejected {
  reason: Rejection;
  message: string;
}

export interface Schedule {
  /** Sorted. */
  chosen: string[];
  /** Every other cluster. */
  rejected: Map<string, Rejected>;
  /** How many more clusters `count` asks for. */
  shortBy: number;
}
