// Edits by hand on a member.
import { PLACEMENT_BINDINGS, type PlacementBinding } from '@skein/common';
import type { AnyObject } from '../../support/objects.ts';
import type { Check } from '../checks.ts';
import type { Episode, Scenario } from '../episode.ts';
import { claim, containerOf, expectRunning, MEMBER_CLASS, web, withMetadata } from './objects.ts';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

type Item = Record<string, any>;

function named(items: Item[] | undefined, name: string): Item | undefined {
  return items?.find((item) => item['name'] === name);
}

async function expectLabelToArrive(episode: Episode, check: Check, object: AnyObject) {
  await episode.put(withMetadata(object, { labels: { ...object.metadata.labels, later: 'yes' } }));
  const labelled = (member: string) => episode.copy(member, object)?.metadata.labels?.['later'];
  await episode.expectEverywhere(check, 'a later label is', labelled);
}

async function editListKey(episode: Episode): Promise<void> {
  const { namespace, a } = episode;
  const spec = { ports: [{ name: 'http', port: 80 }] };
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'web' }, spec };
  const port = (name: string) => named(episode.copy(a, service)?.['spec'].ports, name)?.['port'];
  await episode.put(service);
  await episode.place();
  await episode.expect('change-arrives', `the Service is on ${a}`, () => port('http'));
  await episode.edit(a, service, (live) => {
    live['spec'].ports = [
      { ...named(live['spec'].ports, 'http'), port: 81 },
      { name: 'debug', port: 9000 },
    ];
  });
  episode.forbid('addition-stays', `the port that ${a} added is gone`, () => !port('debug'));
  await episode.expect('list-key-repaired', `the port is 80 again on ${a}`, () => port('http') === 80);
  await expectLabelToArrive(episode, 'list-key-repaired', service);
}

async function editAlternative(episode: Episode): Promise<void> {
  const { a } = episode;
  const env = [{ name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }];
  const object = web(episode, 'first', { container: { env } });
  const variable = (name: string) => named(containerOf(episode.copy(a, object))?.['env'], name);
  await episode.put(object);
  await episode.place();
  await expectRunning(episode, 'first');
  await episode.edit(a, object, (live) => {
    live['spec'].template.spec.containers[0].env = ['POD', 'DEBUG'].map((name) => ({ name, value: 'by hand' }));
  });
  episode.forbid('addition-stays', `the variable that ${a} added is gone`, () => !variable('DEBUG'));
  await episode.expect('alternative-repaired', `valueFrom is back on ${a}`, () => variable('POD')?.['valueFrom']);
  await expectLabelToArrive(episode, 'alternative-repaired', object);
}

async function restart(episode: Episode): Promise<void> {
  const { a } = episode;
  const [earlier, later, latest] = ['2020-01-01T00:00:00Z', '2020-01-02T00:00:00Z', '2020-01-03T00:00:00Z'];
  const restarted = (time: string) => web(episode, 'first', { podAnnotations: { [RESTARTED_AT]: time } });
  const timeOn = (member: string) =>
    episode.copy(member, restarted(''))?.['spec'].template.metadata.annotations?.[RESTARTED_AT];
  await episode.put(restarted(earlier));
  await episode.place();
  await expectRunning(episode, 'first');
  await episode.edit(a, restarted(''), (live) => (live['spec'].template.metadata.annotations[RESTARTED_AT] = later));
  episode.forbid('later-restart-wins', `the restart on ${a} was undone`, () => ![later, latest].includes(timeOn(a)));
  await expectLabelToArrive(episode, 'change-arrives', restarted(earlier));
  await episode.put(restarted(latest));
  await episode.expectEverywhere('later-restart-wins', "the hub's next restart is", (each) => timeOn(each) === latest);
}

async function growClaim(episode: Episode): Promise<void> {
  const { namespace, a, around } = episode;
  const data = claim(episode, MEMBER_CLASS);
  const size = () => episode.copy(a, data)?.['spec'].resources.requests.storage;
  await episode.put(data);
  await episode.place();
  await episode.expect('change-arrives', `the claim is on ${a}`, size);
  await episode.edit(a, data, (live) => (live['status'] = { phase: 'Bound', capacity: { storage: '1Gi' } }), 'status');
  await episode.edit(a, data, (live) => (live['spec'].resources.requests.storage = '2Gi'));
  episode.forbid('grown-claim-updated', `the claim on ${a} lost its size`, () => size() !== '2Gi');
  await episode.edit(a, data, (live) => (live['status'].capacity.storage = '2Gi'), 'status');
  await expectLabelToArrive(episode, 'grown-claim-updated', data);
  await episode.expect('grown-claim-updated', `the binding of ${a} reports the difference`, async () => {
    const bindings = await around.fleet.hub.client
      .list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace })
      .catch(() => []);
    return bindings.some(({ spec, status }) => spec.clusterName === a && status?.drifted);
  });
}

export const EDIT_SCENARIOS: Scenario[] = [
  { name: 'list-key', play: editListKey },
  { name: 'alternative', play: editAlternative },
  { name: 'restart', play: restart },
  { name: 'grown', play: growClaim },
];
