// In a region, a hook's object is an ordinary one, which the region's Placements send to the leaves. The status that the
// region gives a Job then says when it has run on all of them.
import { ANNOTATIONS, groupKindOfKey, runsOnce } from '@skein/common';
import type { KubeObject } from '@skein/kube';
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
  const { uid = '', resourceVersion } = metadata;
  const runs = runsOnce(groupKindOfKey(key));
  if (runs && look.state === 'Succeeded') return look;
  const view = region.view(key, { uid, version: look.state === 'Failed' || !runs ? resourceVersion : undefined });
  if (view && look.state === 'Failed')
    return view.leaves.health === 'Unhealthy' ? { ...look, message: `the hook failed on ${view.message}` } : look;
  if (!runs && view?.state === 'Applied') return look;
  return { state: 'Started', uid, message: view?.message || undefined };
}
