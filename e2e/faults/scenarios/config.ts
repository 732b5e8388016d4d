// Config that restarts the pods which use it.
import { configMap } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import type { Episode, Scenario } from '../episode.ts';
import { expectRunning, web } from './objects.ts';

async function changedConfig(episode: Episode): Promise<void> {
  const { members, namespace } = episode;
  const check = 'config-restarts-once';
  const settings = (value: number) => configMap(namespace, 'settings', { value: String(value) });
  const workload = web(episode, 'first', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
  const markOf = (copy: AnyObject | undefined): string =>
    copy?.['spec'].template.metadata.annotations?.['skein.dev/config-restart'] ?? '';
  await episode.put(settings(0), workload);
  await episode.place({ sync: { whenConfigChanges: 'Restart' } });
  await expectRunning(episode, 'first');
  await episode.expectReady();

  let changes = 0;
  const marks = new Map(members.map((member) => [member, new Set([''])]));
  const restartsOn = (member: string) => (marks.get(member)?.add(markOf(episode.copy(member, workload))).size ?? 0) - 1;
  episode.forbid(check, 'pods rolled twice for one change', () => members.find((each) => restartsOn(each) > changes));
  for (const value of [1, 0]) {
    changes++;
    await episode.put(settings(value));
    await episode.expectEverywhere(check, 'the pods have restarted', (member) => {
      const isRunning = markOf(episode.running(member, workload)) === markOf(episode.copy(member, workload));
      return restartsOn(member) === changes && isRunning;
    });
  }
}

export const CONFIG_SCENARIOS: Scenario[] = [{ name: 'config', play: changedConfig }];
