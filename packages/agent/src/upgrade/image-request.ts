import { listSome } from '@skein/common';
import { getAt, isRecord, type KubeObject } from '@skein/kube';
import type { Result } from '../inventory/model.ts';

/** What a member's owner has opted in to. */
export interface UpgradeOptions {
  /** The agent's own Deployment, in its namespace. */
  deployment: string;
  /** Where its images may come from. */
  repositories: readonly string[];
}

/** The fields that `kubectl create deployment` and the API server put in. Any other would be dropped without a word. */
const USUAL_FIELDS = {
  '/spec/template/spec': ['containers', 'dnsPolicy', 'restartPolicy', 'schedulerName', 'terminationGracePeriodSeconds'],
  '/spec/template/spec/containers/0': [
    'name',
    'image',
    'imagePullPolicy',
    'terminationMessagePath',
    'terminationMessagePolicy',
  ],
};

function unusualFields(manifest: KubeObject): string[] {
  const isEmpty = (value: unknown): boolean => isRecord(value) && Object.keys(value).length === 0;
  const inPod = Object.entries(USUAL_FIELDS).flatMap(([path, usual]) =>
    Object.entries(getAt(manifest, path) ?? {})
      .filter(([field, value]) => !usual.includes(field) && !isEmpty(value))
      .map(([field]) => `${path}/${field}`),
  );
  const others = ['/spec/template/spec/containers/1', '/spec/paused'].filter((path) => getAt(manifest, path));
  return [...inPod, ...others, ...((getAt(manifest, '/spec/replicas') ?? 1) === 1 ? [] : ['/spec/replicas'])];
}

/** The image that a placement asks the agent to run, or why it may not. */
export function requestedImage(
  placement: string,
  manifest: KubeObject,
  { repositories }: UpgradeOptions,
): string | Result {
  if (!placement.startsWith('/'))
    return { state: 'Forbidden', message: "only a ClusterPlacement may change the agent's image" };
  const unusual = unusualFields(manifest);
  if (unusual.length > 0) {
    const message = `a placement can change only the agent's image, and this Deployment sets ${listSome(unusual)} too: undo that, and use the agent's chart for it`;
    return { state: 'ApplyFailed', message };
  }
  const image = String(getAt(manifest, '/spec/template/spec/containers/0/image'));
  const repository = image.replace(/@sha256:[0-9a-f]{64}$/, '').replace(/:\w[\w.-]*$/, '');
  if (repositories.includes(repository)) return image;
  const message = `this member takes the agent's image only from ${listSome(repositories)}: use that, or add ${repository} to selfUpgrade.repositories in the agent's chart`;
  return { state: 'Forbidden', message };
}
