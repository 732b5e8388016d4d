import { PLACEMENTS } from '@skein/common';
import { DEPLOYMENTS, KubeClient, NAMESPACES, sleep } from '@skein/kube';
import { eventually, startFleet, type Fleet } from '@skein/sandbox';
import { Command, Option } from 'commander';
import pLimit from 'p-limit';
import { profilesFlag, sizeFlag } from '../measure/flags.ts';
import * as objects from '../measure/objects.ts';
import {
  count,
  cpuBreakdown,
  describeMachine,
  milliseconds,
  note,
  printTable,
  spread,
  verdict,
} from '../measure/output.ts';
import { asUsersRunIt } from '../measure/programs.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { median, quantile, range, sampleMs } from '../measure/timing.ts';
import { countCpu } from '../measure/usage.ts';
import { FLOODS, type Flood } from './floods.ts';

const QUIET = 'quiet';
/** A flood runs this long before the first sample, so that the figures are those of one that lasts. */
const LEAD_MS = 10_000;

const flags = new Command('npm run bench:tenants --')
  .description(
    "Measures one tenant's single change on a real hub and three real members, while another floods the hub.",
  )
  .addOption(sizeFlag('--samples <count>', 'samples of each measurement', 40))
  .addOption(new Option('--only <floods...>', 'measure these floods alone').choices(Object.keys(FLOODS)))
  .addOption(profilesFlag())
  .parse()
  .opts<{ samples: number; only?: string[]; profiles?: string }>();

/** Makes a namespace, and a client of a user who has rights there and nowhere else. */
async function newTenant({ hub }: Fleet, namespace: string): Promise<KubeClient> {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  await hub.client.create(NAMESPACES, objects.namespace(namespace));
  await hub.client.create(
    { apiVersion, kind: 'RoleBinding', plural: 'rolebindings', namespaced: true },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata: { namespace, name: 'tenant' },
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'User', name: namespace }],
    },
  );
  const client = await KubeClient.connect({ kubeconfig: await hub.kubeconfigFor(namespace), fieldManager: namespace });
  await eventually(() => client.list(DEPLOYMENTS, { namespace }));
  return client;
}

/** Times the quiet tenant's changes, each from its request until every member has it. */
type Sample = (title: string) => Promise<number[]>;

async function startQuietTenant(fleet: Fleet): Promise<{ sample: Sample; stop(): void }> {
  const client = await newTenant(fleet, QUIET);
  // Only this namespace is watched, so that the flood does not delay the timekeeper.
  const watches = await Promise.all(
    fleet.members.map((member) => Sightings.of(member.client, DEPLOYMENTS, objects.viewDeployment, QUIET)),
  );
  let changes = 0;
  const change = async (): Promise<void> => {
    const image = `example.com/app:${++changes}`;
    const seen = Promise.all(watches.map((watch) => watch.all([`${QUIET}/web`], (web) => web.image === image)));
    await Promise.race([seen, client.apply(DEPLOYMENTS, objects.deployment(QUIET, 'web', image)).then(() => seen)]);
  };
  await client.create(PLACEMENTS, objects.placement(QUIET, { resources: [{ kind: 'Deployment' }] }));
  await sampleMs(range(10), change);

  const sample: Sample = async (title) => {
    const { hub, hubProcess, members } = fleet;
    const cpu = countCpu({
      'skein-hub': [hubProcess],
      agents: members.map(({ agent }) => agent),
      "hub's control plane": [hub.apiServer, hub.etcd, hub.controllerManager],
      "members' control planes": members.flatMap(({ apiServer, etcd }) => [apiServer, etcd]),
      client: [process],
    });
    const samples = await sampleMs(range(flags.samples), change);
    note(`${title}: ${spread(samples)}; CPU: ${cpuBreakdown(cpu())}`);
    return samples;
  };
  return { sample, stop: () => watches.forEach((watch) => watch.stop()) };
}

/** Measures while `edit` is called without pause. Also returns how many edits were made in a second. */
async function during(
  edit: (number: number) => Promise<unknown>,
  measure: () => Promise<number[]>,
): Promise<[number[], number]> {
  const [over, startedAt] = [new AbortController(), performance.now()];
  let edits = 0;
  const flood = async (): Promise<void> => {
    while (!over.signal.aborted) await edit(++edits);
  };
  const [samples] = await Promise.all([measure().finally(() => over.abort()), flood()]);
  return [samples, (1000 * edits) / (performance.now() - startedAt)];
}

/** The control makes the same edits under Placements that select nothing: it shows what the API server alone adds. */
async function measureFlood(fleet: Fleet, name: string, flood: Flood, sample: Sample): Promise<string[]> {
  const client = await newTenant(fleet, name);
  const limit = pLimit(16);
  const edit = (number: number): Promise<unknown> => flood.edit(client, name, number);
  const placements = flood.placements(name);
  const place = (spec: object): Promise<unknown> =>
    limit.map(placements, (each) =>
      client.apply(PLACEMENTS, { ...each, spec: { ...(each['spec'] as object), ...spec } }, { force: true }),
    );
  await limit.map(flood.objects(name), (each) => client.create(flood.type, each));
  await place({ resources: [{ kind: 'Secret', name: 'absent' }] });
  await untilQuiet([fleet.hub]);
  const usual = await sample(`${name}, before`);
  const [control] = await during(edit, () => sample(`${name}, nothing placed`));

  await place({});
  await untilQuiet([fleet.hub]);
  const [flooded, rate] = await during(edit, () => sleep(LEAD_MS).then(() => sample(name)));
  const ratio = median(flooded) / median(usual);
  const times = [median(usual), median(control), median(flooded), quantile(flooded, 0.9), quantile(flooded, 1)];
  return [flood.title, count(rate), ...times.map(milliseconds), `${ratio.toFixed(1)}, ${verdict(ratio <= 2)}`];
}

const machine = describeMachine();
const rows = [
  [
    'The other tenant',
    'Edits a second',
    'Usual',
    'Nothing placed',
    'Flooded',
    '90th percentile',
    'Slowest',
    'Times usual (target 2)',
  ],
];
for (const [name, flood] of Object.entries(FLOODS).filter(([each]) => flags.only?.includes(each) ?? true)) {
  // Each flood gets a fleet of its own, so that none works among what another has left.
  note(`${name}: starting a hub and three members`);
  const fleet = await startFleet({ ...asUsersRunIt(flags.profiles), members: 3 });
  const quiet = await startQuietTenant(fleet);
  try {
    rows.push(await measureFlood(fleet, name, flood, quiet.sample));
    await fleet.hubProcess.stop();
  } finally {
    quiet.stop();
    await fleet.stop();
  }
}
console.log(`\n${machine}\n`);
printTable(rows);
