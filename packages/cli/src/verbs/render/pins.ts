import { describePlacement, listSome, parseShards, type Placement } from '@skein/common';
import type { PreviewInput } from '@skein/hub/preview';
import { nameKey, type KubeClient } from '@skein/kube';
import { pinnedNames } from '../../fleet/placement-view.ts';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readSnapshots } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import { note, warn } from '../../shell/output.ts';

/** What a preview needs to keep a placement's pins. A tenant may not read that, and gets the keys to leave out. */
export async function readPins(
  client: KubeClient,
  placement: Placement | undefined,
): Promise<{ history?: PreviewInput['history']; unreadable: string[] }> {
  const pinned = placement?.status && pinnedNames(placement.status);
  if (!pinned) return { unreadable: [] };
  const pins = `${describePlacement(nameKey(placement.metadata))} pins ${listSome(pinned)}`;
  const snapshots = (await readSnapshots(directReader(client), placement).catch(ifPermitted)) ?? [];
  const shards = new Shards(client);
  const { spec } = snapshots.at(-1) ?? {};
  const [first] = [...parseShards(spec?.shards), ...parseShards(spec?.hubObjects?.shards)];
  if (first && (await shards.manifests(first.name).catch(ifPermitted))) {
    note(`${pins}.`);
    return { history: { snapshots, readShard: (name) => shards.manifests(name) }, unreadable: [] };
  }
  warn(`${pins}. You may not read stored revisions, so pinned objects are left out, and overrides are as in the spec`);
  return { unreadable: placement.status?.pinned?.objects ?? [] };
}
