import { join } from 'node:path';
import { PLACEMENTS } from '@skein/common';
import { jsonEqual, nameKey } from '@skein/kube';
import { configMap } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import { HUB_LABEL, persist, type Episode, type Scenario } from '../episode.ts';
import { readiness } from '../ledger.ts';
import { HUB, PLACED_TYPES } from '../witness.ts';
import { furnish } from './objects.ts';

function contentOf({ metadata: { uid, labels }, spec, data }: AnyObject): object {
  return { uid, labels, spec: spec ?? null, data: data ?? null };
}

/** Forbids deleting or changing anything that any Placement has put on a member. */
export function protectAll(episode: Episode): () => void {
  const copies = episode.members.flatMap((member) =>
    PLACED_TYPES.flatMap(({ kind }) => episode.around.witness.cache(member, kind).all())
      .filter(({ metadata }) => metadata.labels?.[HUB_LABEL])
      .map((before) => ({ member, before })),
  );
  return episode.forbid('restore-changes-nothing', 'a copy was deleted or changed', () => {
    const touched = copies.find(({ member, before }) => {
      const now = episode.copy(member, before);
      return now !== before && !(now && jsonEqual(contentOf(now), contentOf(before)));
    });
    return touched && `${touched.before.kind} ${nameKey(touched.before.metadata)} on ${touched.member}`;
  });
}

export interface RestoreOptions {
  /** Runs `kubectl skein` against the hub, and throws if that fails. */
  plugin: (args: string[]) => Promise<unknown>;
  /** Called when the hub is about to be lost. */
  startFaults: () => void;
}

/**
 * Loses all of the hub's data, and restores a backup that lacks this episode's last changes. It needs a fleet at rest,
 * with what the other episodes left standing.
 */
export function restoreScenario({ plugin, startFaults }: RestoreOptions): Scenario {
  const play = async (episode: Episode) => {
    const { namespace, dice } = episode;
    const { fleet, witness } = episode.around;
    const file = join(fleet.hub.directory, 'hub.backup');
    const [edited, added] = [configMap(namespace, 'edited', { age: 'new' }), configMap(namespace, 'added')];
    await episode.put(configMap(namespace, 'edited', { age: 'old' }));
    await episode.place();
    await episode.expectReady();
    await persist(() => plugin(['backup', file]));
    await episode.put(edited, added);
    const isAhead = (member: string) =>
      episode.copy(member, added) && episode.copy(member, edited)?.['data'].age === 'new';
    await episode.expectEverywhere('change-arrives', 'the later changes are', isAhead);

    await witness.catchUp();
    const placements = witness.cache(HUB, PLACEMENTS.kind);
    const isReady = (live: AnyObject | undefined) => live && readiness(live)?.status === 'True';
    const ready = placements.all().filter((live) => isReady(live) && live.metadata.namespace !== namespace);
    const lift = protectAll(episode);
    const restore = () => persist(() => plugin(['restore', file, '--yes']));
    const beforeHubsStart = dice.oneIn(2);
    startFaults();
    await episode.outage((injector) =>
      injector.withoutHubs(async () => {
        await injector.loseHubData();
        if (beforeHubsStart) await restore();
      }),
    );
    if (!beforeHubsStart) await restore();
    await furnish(fleet);
    await witness.catchUp();

    await episode.expect('restore-recovers', 'the hub says that it is behind', () => episode.reason === 'HubBehind');
    await episode.put(added, edited);
    await episode.expect('restore-recovers', 'the newer content ends that', () => episode.reason === 'Ready');
    for (const { metadata } of ready)
      await episode.expect('restore-recovers', `${nameKey(metadata)} is Ready`, () =>
        isReady(placements.get(metadata)),
      );
    await witness.catchUp();
    lift();
  };
  return { name: 'restore', play };
}
