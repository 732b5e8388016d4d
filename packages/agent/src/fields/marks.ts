import { GROUP, LABELS, shortHash } from '@skein/common';
import type { KubeObject } from '@skein/kube';

/** The labels and annotations that the agent adds to an object. */
export const MARKS = {
  /** Label: the hub that owns it. The agent's watches select by it. */
  hub: LABELS.hub,
  /** Label: the hub that released the object, and may manage it again. */
  releasedBy: LABELS.releasedBy,
  /**
   * Annotation: the digest of the last applied manifest. It shows that a change is the agent's unrecorded write, not
   * drift.
   */
  digest: `${GROUP}/digest`,
  /** Annotation: the object existed before Skein adopted it. */
  adopted: `${GROUP}/adopted`,
  /** Annotation on a released Job or Pod: the hub's identifier for its run. */
  run: `${GROUP}/run`,
  /** Annotation on a namespace that Skein made: the pod security labels that came from the hub. */
  podSecurity: `${GROUP}/pod-security`,
} as const;

/** Kubernetes' limit on all of an object's annotations, less room for ours. */
const ANNOTATION_ROOM_BYTES = 256 * 1024 - 256;

/** A hub's identity as a label value. */
export function hubMark(hubId: string): string {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/i.test(hubId) ? hubId : shortHash(hubId, 32);
}

/** A copy with the marks. The annotations are left out where they would not fit. */
export function withMarks(object: KubeObject, marks: { hub: string; digest: string; adopted: boolean }): KubeObject {
  const labels = { ...object.metadata.labels, [MARKS.hub]: marks.hub };
  const annotations = { ...object.metadata.annotations };
  const bytes = Object.entries(annotations).reduce((sum, [key, value]) => sum + Buffer.byteLength(key + value), 0);
  if (bytes < ANNOTATION_ROOM_BYTES) {
    annotations[MARKS.digest] = marks.digest;
    if (marks.adopted) annotations[MARKS.adopted] = 'true';
  }
  return { ...object, metadata: { ...object.metadata, labels, annotations } };
}
