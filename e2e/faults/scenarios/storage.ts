import { randomBytes } from 'node:crypto';
import { ANNOTATIONS, HUB_NAMESPACE, LABELS } from '@skein/common';
import { SECRETS } from '@skein/kube';
import { configMap } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import { persist, type Episode, type Scenario } from '../episode.ts';

const LARGE_BYTES = 256 * 1024;
const EDITS = 5;

async function storedBytes({ namespace, around }: Episode): Promise<number> {
  const ofShards = { namespace: HUB_NAMESPACE, labelSelector: `${LABELS.stores}=shard` };
  const secrets = await persist(() => around.fleet.hub.client.list<AnyObject>(SECRETS, ofShards));
  return secrets
    .filter(({ metadata }) => metadata.annotations?.[ANNOTATIONS.placement] === `${namespace}/app`)
    .flatMap(({ data }) => Object.values<string>(data))
    .reduce((sum, value) => sum + Buffer.byteLength(value, 'base64'), 0);
}

/** A small ConfigMap is edited beside a large one that does not compress. */
async function busyNeighbour(episode: Episode): Promise<void> {
  const { namespace, a } = episode;
  await episode.put(configMap(namespace, 'large', { noise: randomBytes(LARGE_BYTES).toString('base64') }));
  for (let edit = 0; edit <= EDITS; edit++) {
    const small = configMap(namespace, 'small', { edit: String(edit) });
    await episode.put(small);
    if (edit === 0) await episode.place({ clusters: { names: [a] } });
    const arrived = () => episode.copy(a, small)?.['data'].edit === String(edit);
    await episode.expect('change-arrives', `edit ${edit} is on ${a}`, arrived);
  }
  const bytes = await storedBytes(episode);
  // The lower bound shows that the right Secrets were measured.
  const isWrong = () => (bytes < LARGE_BYTES || bytes > 2 * LARGE_BYTES) && `${bytes} bytes`;
  episode.forbid('storage-follows-edits', 'the large ConfigMap is not stored exactly once', isWrong);
}

export const STORAGE_SCENARIOS: Scenario[] = [{ name: 'neighbour', play: busyNeighbour }];
