// Changes that must wait for a cluster.
import { ANNOTATIONS, MEMBER_CLUSTERS, type MemberCluster } from '@skein/common';
import { findCondition } from '@skein/kube';
import { configMap } from '../../support/fixtures.ts';
import type { Episode, Scenario } from '../episode.ts';
import { expectRunning, tagOf, web } from './objects.ts';

const THAWED = { spec: { frozen: null, windows: null } };

/** Freezes A by one means or the other, and waits until a leader knows. */
async function freeze(episode: Episode): Promise<void> {
  const inTwelveHours = { schedule: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, duration: '1h' };
  await episode.patchCluster(episode.a, {
    spec: episode.dice.oneIn(2) ? { frozen: true } : { windows: [inTwelveHours] },
  });
  await episode.expect('change-arrives', 'the hub confirms the freeze', async () => {
    const { client } = episode.around.fleet.hub;
    const cluster = await client.get<MemberCluster>(MEMBER_CLUSTERS, { name: episode.a }).catch(() => undefined);
    const { status, observedGeneration } = findCondition(cluster?.status?.conditions, 'Frozen') ?? {};
    return status === 'True' && observedGeneration === cluster?.metadata.generation;
  });
}

async function frozenCanary(episode: Episode): Promise<void> {
  const { a, b, members, namespace } = episode;
  const check = 'freeze-holds';
  const extra = configMap(namespace, 'extra');
  const rollout = { maxUnavailable: '100%', stages: [{ name: 'canary', clusters: { names: [a] } }] };
  const tagOn = (member: string) => tagOf(episode.copy(member, web(episode, '')));
  await episode.put(web(episode, 'first'), extra);
  await episode.place({ rollout });
  await expectRunning(episode, 'first');
  await episode.expectReady();

  // A freeze delays every other episode too, so it counts as an outage.
  await episode.outage(async (injector) => {
    try {
      await freeze(episode);
      const held = [
        episode.forbid(check, 'a revision passed a frozen canary', () =>
          members.find((each) => tagOn(each) === 'held'),
        ),
        episode.protect(check, a, extra),
      ];
      await episode.remove(extra);
      await episode.put(web(episode, 'held'));
      await episode.expect(check, 'the rollout says that it waits', () => episode.reason === 'Frozen');
      await injector.withoutHubs(() => episode.linger());
      await episode.edit(a, web(episode, ''), (live) => (live['spec'].template.spec.containers[0].image = 'app:drift'));
      await episode.expect(check, 'drift is repaired', () => tagOn(a) === 'first');
      for (const lift of held) lift();

      // Faults may split one change into several revisions, so each is let through as it comes.
      await episode.put(web(episode, 'urgent'));
      await episode.expect(check, 'the urgent revision is let through', async () => {
        const annotations = { [ANNOTATIONS.allowRevision]: `${namespace}/app/${episode.status?.revision}` };
        await episode.patchCluster(a, { metadata: { annotations } });
        return members.every((each) => tagOn(each) === 'urgent');
      });
      await episode.expectReady();

      const lift = episode.protect(check, a, web(episode, ''));
      await injector.withoutHubs(() => episode.place({ rollout, clusters: { names: [b] } }));
      await episode.expect(check, 'the removal waits', () => episode.reason === 'Frozen');
      await episode.linger();
      lift();
    } finally {
      await episode.patchCluster(a, THAWED);
    }
  });
  await episode.expect(check, 'the removal follows the thaw', () => tagOn(a) === undefined);
}

export const FREEZE_SCENARIOS: Scenario[] = [{ name: 'freeze', play: frozenCanary }];
