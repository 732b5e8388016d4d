import type { KubeObject } from '@skein/kube';
import type { Container, Pod } from './pod.ts';

const BEHAVIOURS = ['Run', 'Hold', 'Fail', 'NoImage'] as const;

/**
 * - `Run`: becomes ready; succeeds if its restart policy lets it end, as a Job's does.
 * - `Hold`: runs, but neither becomes ready nor ends. One that is ready stays so.
 * - `Fail`: exits with code 1, and crash-loops unless its restart policy is `Never`.
 * - `NoImage`: waits in `ImagePullBackOff`.
 */
export type Behaviour = (typeof BEHAVIOURS)[number];

/** On a pod, or on the Node for all of its pods. Its value is a {@link Behaviour}. */
export const BEHAVIOUR_ANNOTATION = 'sandbox.skein.dev/behaviour';

/** Every part that is given must match. */
export interface PodFilter {
  namespace?: string;
  labels?: Record<string, string>;
  image?: string;
}

export interface Rule extends PodFilter {
  behaviour: Behaviour;
}

function annotated(object: KubeObject | undefined): Behaviour | undefined {
  return BEHAVIOURS.find((behaviour) => behaviour === object?.metadata.annotations?.[BEHAVIOUR_ANNOTATION]);
}

function namedBy(image: string): Behaviour | undefined {
  if (/\bbroken\b/.test(image)) return 'Fail';
  return /\bmissing\b/.test(image) ? 'NoImage' : undefined;
}

/**
 * How a container behaves. The first of these that applies wins: the latest matching rule, the pod's annotation, the
 * image's name, the Node's annotation.
 */
export function behaviourOf(pod: Pod, { image }: Container, rules: Rule[], node: KubeObject | undefined): Behaviour {
  const rule = rules.findLast(
    ({ namespace = pod.metadata.namespace, image: wanted = image, labels = {} }) =>
      namespace === pod.metadata.namespace &&
      wanted === image &&
      Object.entries(labels).every(([key, value]) => pod.metadata.labels?.[key] === value),
  );
  return rule?.behaviour ?? annotated(pod) ?? namedBy(image) ?? annotated(node) ?? 'Run';
}
