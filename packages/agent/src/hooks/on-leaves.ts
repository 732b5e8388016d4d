// In a region, a hook's object is an ordinary one, which the region's Placements send to the leaves. It has succeeded
// only when they say so, since its status in the region leaves out the Placements that write none.
import { ANNOTATIONS, groupKindOfKey, runsOnce } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { MARKS } from '../fields/marks.ts';
import type { Region } from '../region/region.ts';
import type { HookRecord } from './progress.ts';

type Look = Pick<HookRecord, 'state' | 'uid' | 'message'>;

/** With `skein.dev/hook`, the region would run it again for each change of its own. */
export function forLeaves(manifest: KubeObject): KubeObject {
  const { [ANNOTATIONS.hook]: _hook, ...others } = manifest.metadata.annotations ?? {};
  const annotations = { ...others, [ANNOTATIONS.parentHook]: 'true' };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

/** `look` is where the hook stands by its object in the region. */
export function lookOnLeaves(region: Region, key: string, { metadata }: KubeObject, look: Look): Look {
  const { uid = '', resourceVersion, annotations } = metadata;
  const runs = runsOnce(groupKindOfKey(key));
  const view = region.view(key, { uid, version: look.state === 'Started' ? undefined : resourceVersion });
  if (view && look.state === 'Failed')
    return view.leaves.health === 'Unhealthy' ? { ...look, message: `the hook failed on ${view.message}` } : look;
  const isDone = look.state === 'Succeeded' && (runs ? view?.leaves.health === 'Healthy' : view?.state === 'Applied');
  // Without a UID, no delete policy applies to an object that was there before Skein.
  const own = !runs && annotations?.[MARKS.adopted] ? undefined : uid;
  return isDone ? { ...look, uid: own } : { state: 'Started', uid: own, message: view?.message || undefined };
}
