import type { KubeObject } from '@skein/kube';
import { ANNOTATIONS } from './api/names.ts';

/** By approval, such as `4/canary`: the user whom its writer named. Anyone who may edit the placement can write any name. */
export function claimedApprovers({ metadata }: KubeObject): Map<string, string> {
  const lines = metadata.annotations?.[ANNOTATIONS.approvedBy]?.split('\n') ?? [];
  return new Map(
    lines.flatMap((line): [string, string][] => {
      const [, approval, user] = /^([^=]+)=(.+)$/.exec(line) ?? [];
      return approval && user ? [[approval, user]] : [];
    }),
  );
}
