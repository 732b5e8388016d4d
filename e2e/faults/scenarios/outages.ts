// What users do while the hub or an agent is away.
import { ANNOTATIONS } from '@skein/common';
import { configMap, job } from '../../support/fixtures.ts';
import { HUB_LABEL, type Episode, type Scenario } from '../episode.ts';
import { HUB } from '../witness.ts';
import { withMetadata } from './objects.ts';

async function keep(episode: Episode): Promise<void> {
  const { namespace, members, a, b, dice } = episode;
  const precious = configMap(namespace, 'precious');
  const metadataOn = (member: string) => episode.copy(member, precious)?.metadata;
  const isReleased = (member: string) => !metadataOn(member)?.labels?.[HUB_LABEL];
  await episode.put(precious, configMap(namespace, 'other'));
  await episode.place();
  await episode.expectEverywhere('change-arrives', 'the ConfigMap is', metadataOn);
  for (const member of members) episode.protect('keep-survives-restart', member, precious);

  await episode.outage((injector) =>
    injector.withoutAgent(a, async () => {
      await episode.put(withMetadata(precious, { annotations: { [ANNOTATIONS.whenRemoved]: 'Keep' } }));
      // That proves that the hub has stored it.
      const arrived = () => metadataOn(b)?.annotations?.[ANNOTATIONS.whenRemoved];
      await episode.expect('change-arrives', `the annotation is on ${b}`, arrived);
      if (dice.oneIn(3)) return injector.withoutHubs(() => episode.remove(precious));
      await episode.remove(precious);
      await episode.expect('change-arrives', `${b} releases it`, () => isReleased(b));
      await injector.withoutHubs(async () => {});
    }),
  );
  await episode.expectEverywhere('keep-survives-restart', 'it is released', isReleased);
}

async function rerun(episode: Episode): Promise<void> {
  const { namespace, members, around } = episode;
  const task = job(namespace);
  const runsOn = (member: string) => around.witness.finished(member, task).length;
  const complete = () => {
    const live = episode.copy(HUB, task);
    return live?.['status']?.completionTime ? live.metadata.uid : undefined;
  };
  let asked = 1;
  episode.forbid('job-runs-once', 'the Job ran once too often', () => members.find((each) => runsOn(each) > asked));
  await episode.put(task);
  await episode.place();
  await episode.expect('change-arrives', 'the Job is complete', complete);

  const first = complete();
  const isCompleteAgain = () => ![undefined, first].includes(complete());
  const notRun = () => isCompleteAgain() && members.find((member) => runsOn(member) < 2);
  episode.forbid('recreated-job-runs', 'the new Job is complete, but has not run', notRun);
  await episode.outage((injector) =>
    injector.withoutHubs(async () => {
      asked++;
      await episode.remove(task);
      await episode.put(task);
    }),
  );
  await episode.expect('recreated-job-runs', 'the new Job is complete', isCompleteAgain);
}

export const OUTAGE_SCENARIOS: Scenario[] = [
  { name: 'keep', play: keep },
  { name: 'rerun', play: rerun },
];
