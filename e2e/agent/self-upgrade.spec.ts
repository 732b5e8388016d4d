import { expect, test } from '@jest/globals';
import { createAgentProcess } from '@skein/sandbox';
import {
  apply,
  clusterPlacement,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  helm,
  kubectl,
  metric,
  newNamespace,
  placement,
  PROGRAMS,
  read,
  remove,
  useFleet,
} from '../support/index.ts';

const FLAGS = ['--upgrade-deployment=skein-agent', '--upgrade-repositories=skein'];
const CHART = 'skein-agent deploy/charts/skein-agent -n skein-agent';
const STANDING_BY = 'skein_agent_standing_by';
const fleet = useFleet({ members: 1, controllers: 'workloads', agentArgs: FLAGS });
const east = () => fleet.member('east');

test("a ClusterPlacement changes the image of the chart's Deployment and nothing else, and leaves it to Helm again", async () => {
  const values =
    'hub.address=localhost:1,clusterName=east,token=unused,selfUpgrade.enabled=true,selfUpgrade.minReadySeconds=0';
  await helm(east(), `install ${CHART} --set ${values}`);
  await kubectl(fleet, 'create namespace skein-agent');
  const agent = (image: string) => deployment('skein-agent', 'skein-agent', { image });
  const container = async () => (await read(east(), agent('')))['spec'].template.spec.containers[0];
  const installed = await container();
  const agents = clusterPlacement('agents', { resources: [{ kind: 'Deployment', name: 'skein-agent' }] });
  const expectProblem = (message: string) =>
    expectCondition(fleet.hub, agents, 'Ready', { status: 'False', message: expect.stringContaining(message) });

  await apply(fleet.hub, agent('elsewhere/skein:2'), agents);
  await expectProblem('selfUpgrade.repositories');
  expect(await container()).toEqual(installed);

  await apply(fleet.hub, agent('skein:2'));
  await kubectl(fleet, '-n skein-agent rollout status deploy/skein-agent');
  expect(await container()).toEqual({ ...installed, image: 'skein:2' });
  await helm(east(), `upgrade ${CHART} --reuse-values --set logLevel=debug`);
  expect(await container()).toMatchObject({ image: 'skein:2', args: expect.arrayContaining(['--log-level=debug']) });

  await remove(fleet.hub, agents);
  await expectGone(fleet.hub, agents);
  expect((await container()).image).toBe('skein:2');
});

test('a new agent takes over while the old one stands by, and is ready only once it has connected', async () => {
  const { agent: old, tokenFile, link } = east();
  const options = { bundle: PROGRAMS.agent, hubAddress: link!.address, tokenFile, clusterName: 'east', args: FLAGS };
  const next = await createAgentProcess(east(), options);
  const readiness = async ({ httpUrl }) => (await fetch(`${httpUrl}/readyz`)).text();
  const settings = configMap(await newNamespace(fleet.hub));
  try {
    link!.cut();
    await next.start();
    await expectMetric(old, STANDING_BY, 1);
    await eventually(async () => expect(await readiness(next)).toContain('has not connected'));
    link!.restore();
    await apply(fleet.hub, settings, placement(settings.metadata.namespace!));
    await expectObject(east(), settings);
    await expectMetric(next, 'skein_agent_applies_total{result="success"}', { atLeast: 1 });
    expect([await readiness(next), await readiness(old)]).toEqual(['ok\n', 'ok\n']);
    expect(await metric(old, 'skein_agent_connected')).toBe(0);
    await next.stop();
  } finally {
    await next.dispose();
  }
  await apply(fleet.hub, { ...settings, data: { colour: 'red' } });
  await expectObject(east(), settings, { data: { colour: 'red' } });
});
