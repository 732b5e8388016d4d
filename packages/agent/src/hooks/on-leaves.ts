// In a region, a hook's object is an ordinary one, which the region's Placements send to the leaves. It has succeeded
// only when they say so, since its status in the region leaves out the Placements that write none.
import { ANNOTATIONS, groupKindOfKey, runsOnce } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import type { Region } from '../region/region.ts';
import type { Look } from './progress.ts';

function annotated(manifest: KubeObject, annotations: Record<string, string>): KubeObject {
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

/** With `skein.dev/hook`, the region would run it again for each change of its own. */
export function forLeaves(manifest: KubeObject): KubeObject {
  const { [ANNOTATIONS.hook]: _hook, [ANNOTATIONS.onceOn]: _leaf, ...others } = manifest.metadata.annotations ?? {};
  return annotated(manifest, { ...others, [ANNOTATIONS.parentHook]: 'true' });
}

/**
 * The hook with the name of the one leaf that is to run it, or why none can yet. `lastLeaf` has the step's earlier hooks
 * that run once, such as the account that this one needs.
 */
export function forOneLeaf(region: Region, hook: KubeObject, lastLeaf: string | undefined): KubeObject | string {
  const leaves = region.leavesFor(hook) ?? [];
  const leaf = leaves.find(({ name }) => name === lastLeaf) ?? leaves.find(({ ready }) => ready);
  if (leaf?.ready) return annotated(hook, { ...hook.metadata.annotations, [ANNOTATIONS.onceOn]: leaf.name });
  return leaf
    ? `${region.name}/${leaf.name}: it has the earlier hooks that run once, and takes no changes now`
    : 'it runs once, and waits for a cluster that a Placement of the region sends it to, and that is connected, not frozen and no region itself';
}

/** `look` is where the hook stands by its object in the region. */
export function lookOnLeaves(region: Region, key: string, object: KubeObject, look: Look): Look {
  const { uid = '', resourceVersion, annotations } = object.metadata;
  const runs = runsOnce(groupKindOfKey(key));
  const view = region.view(key, { uid, version: look.state === 'Started' ? undefined : resourceVersion });
  if (view && look.state === 'Failed')
    return view.leaves.health === 'Unhealthy' ? { ...look, message: `the hook failed on ${view.message}` } : look;
  const isDone = look.state === 'Succeeded' && (runs ? view?.leaves.health === 'Healthy' : view?.state === 'Applied');
  // Without a UID, no delete policy applies to an object that was there before Skein.
  const own = !runs && annotations?.[MARKS.adopted] ? undefined : uid;
  const leaf = annotations?.[ANNOTATIONS.onceOn];
  const hasLeft = leaf !== undefined && region.leavesFor(object)?.every(({ name }) => name !== leaf);
  // Of an object that does not run, a summary without its leaf says nothing.
  if (isDone && (runs || !hasLeft)) return { ...look, uid: own, leaf };
  if (!hasLeft || (runs && look.state === 'Succeeded'))
    return { state: 'Started', uid: own, message: view?.message || undefined };
  const message = `the hook failed on ${region.name}/${leaf}: it left with this hook that runs once, so the outcome is unknown`;
  return { state: 'Failed', uid: own, message, leaf };
}
