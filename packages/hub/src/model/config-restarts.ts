import type { Placement } from '@skein/common';

/** Whether the placement's workloads roll their pods when their ConfigMaps or Secrets change. */
export function restartsForConfig({ spec }: Placement): boolean {
  return spec.sync?.whenConfigChanges === 'Restart';
}
