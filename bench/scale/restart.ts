import { DEPLOYMENTS } from '@skein/kube';
import { countWrites, waitFor, type Writes } from '@skein/sandbox';
import { scrape, sumOf } from '../measure/metrics.ts';
import { REPLICAS, viewDeployment } from '../measure/objects.ts';
import { breakdown, cpuBreakdown, note, seconds } from '../measure/output.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { timeMs } from '../measure/timing.ts';
import { countCpu } from '../measure/usage.ts';
import type { SimulatedAgent } from '../simulated/agent.ts';
import type { Estate } from './estate.ts';

export interface Restart {
  /** From the signal to the old process. */
  inStepMs: number;
  /** As the agents and as the hub count them. */
  manifestsResent: number;
  workBytes: number;
  writes: Writes;
}

/**
 * Restarts the hub. It keeps its last published status, so status that stays right proves nothing: one Deployment of each
 * Placement gains a pod on every member meanwhile, and all is in step when the hub shows each new sum and has no work queued.
 */
export async function restartHub(estate: Estate, how: 'stop' | 'kill'): Promise<Restart> {
  const { agents, apps, sizes } = estate;
  const { hub, hubProcess } = estate.fleet;
  const received = (): number => agents.reduce((sum, { member }) => sum + member.manifestsReceived, 0);
  const deployments = await Sightings.of(hub.client, DEPLOYMENTS, viewDeployment);
  const [receivedBefore, writes] = [received(), await countWrites(hub.client)];
  const streams = new Map(agents.map((agent) => [agent, agent.rosteredStreams]));
  const replicas = REPLICAS + 1;
  let cpu = countCpu({});

  const inStepMs = await timeMs(async () => {
    note('restart: stopping the hub');
    await hubProcess[how]();
    note('restart: it has stopped');
    for (const { member } of agents) member.replicasOf = (key) => (key.endsWith('/web-0') ? replicas : REPLICAS);
    await hubProcess.start({ wait: false });
    cpu = countCpu({ 'skein-hub': [hubProcess], 'kube-apiserver': [hub.apiServer], 'simulated agents': [process] });
    const isBack = (agent: SimulatedAgent): boolean => agent.rosteredStreams !== streams.get(agent);
    await waitFor('an agent to be back', async () => agents.some(isBack));
    note(`restart: the first agent is back; CPU so far: ${cpuBreakdown(cpu())}`);
    await waitFor('every agent to be back', async () => agents.every(isBack));
    note(`restart: every agent is back; CPU so far: ${cpuBreakdown(cpu())}`);
    const keys = apps.map((namespace) => `${namespace}/web-0`);
    await deployments.all(keys, ({ ready }) => ready === replicas * sizes.clusters);
    await waitFor("the hub's queues to empty", async () => sumOf(await scrape(hubProcess), 'workqueue_depth') === 0);
  }).finally(() => deployments.stop());

  await untilQuiet([hub]);
  const restart = {
    inStepMs,
    manifestsResent: received() - receivedBefore,
    workBytes: sumOf(await scrape(hubProcess), 'skein_sent_bytes_total{message="work"}'),
    writes: await writes(),
  };
  note(`restart: ${seconds(inStepMs)}; CPU: ${cpuBreakdown(cpu())}`);
  note(`  hub writes: ${breakdown(restart.writes)}`);
  return restart;
}
