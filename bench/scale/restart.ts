import { parseAddress } from '@skein/common';
import { DEPLOYMENTS } from '@skein/kube';
import { countWrites, type HubProcess, type Writes } from '@skein/sandbox';
import { scrape, sumOf } from '../measure/metrics.ts';
import { REPLICAS, viewDeployment } from '../measure/objects.ts';
import { breakdown, cpuBreakdown, note, seconds } from '../measure/output.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { Sightings } from '../measure/sightings.ts';
import { timeMs } from '../measure/timing.ts';
import { countCpu } from '../measure/usage.ts';
import type { SimulatedAgent } from '../simulated/agent.ts';
import type { Estate } from './estate.ts';

/** Long enough that a slow restart is measured, and not given up on. */
const PATIENCE = { timeoutMs: 600_000 };

export interface Restart {
  /** From the signal to the old process. */
  inStepMs: number;
  /** As the agents and as the hub count them. */
  manifestsResent: number;
  workBytes: number;
  writes: Writes;
}

/**
 * Restarts the hub, or lets a standby take over. The hub keeps its last published status, so status that stays right proves nothing: one Deployment of each
 * Placement gains a pod on every member meanwhile, and all is in step when the hub shows each new sum and has no work queued.
 */
export async function restartHub(estate: Estate, how: 'stop' | 'kill', standby?: HubProcess): Promise<Restart> {
  const { agents, apps, sizes } = estate;
  const [{ hub }, leader] = [estate.fleet, estate.leader];
  const hubProcess = (estate.leader = standby ?? leader);
  const title = standby ? 'takeover' : 'restart';
  // As behind a load balancer, each agent's next connection goes to the standby.
  for (const agent of agents) agent.hub = parseAddress(hubProcess.grpcAddress);
  const received = (): number => agents.reduce((sum, { member }) => sum + member.manifestsReceived, 0);
  const deployments = await Sightings.of(hub.client, DEPLOYMENTS, viewDeployment);
  const [receivedBefore, writes] = [received(), await countWrites(hub.client)];
  const streams = new Map(agents.map((agent) => [agent, agent.rosteredStreams]));
  const replicas = ++estate.replicas;
  // Only their next stream reports this. A standby may lead before the old process has ended.
  for (const { member } of agents) member.replicasOf = (key) => (key.endsWith('/web-0') ? replicas : REPLICAS);
  let cpu = countCpu({});

  const inStepMs = await timeMs(async () => {
    note(`${title}: stopping the hub`);
    await leader[how]();
    note(`${title}: it has stopped`);
    if (!standby) await hubProcess.start({ wait: false });
    cpu = countCpu({ 'skein-hub': [hubProcess], 'kube-apiserver': [hub.apiServer], 'simulated agents': [process] });
    const isBack = (agent: SimulatedAgent): boolean => agent.rosteredStreams !== streams.get(agent);
    await hubProcess.waitFor('an agent to be back', async () => agents.some(isBack), PATIENCE);
    note(`${title}: the first agent is back; CPU so far: ${cpuBreakdown(cpu())}`);
    await hubProcess.waitFor('every agent to be back', async () => agents.every(isBack), PATIENCE);
    note(`${title}: every agent is back; CPU so far: ${cpuBreakdown(cpu())}`);
    const keys = apps.map((namespace) => `${namespace}/web-0`);
    await deployments.all(keys, ({ ready }) => ready === replicas * sizes.clusters);
    note(`${title}: every sum is written; CPU so far: ${cpuBreakdown(cpu())}`);
    await hubProcess.waitFor(
      "the hub's queues to empty",
      async () => sumOf(await scrape(hubProcess), 'workqueue_depth') === 0,
      PATIENCE,
    );
  }).finally(() => deployments.stop());

  await untilQuiet([hub]);
  const restart = {
    inStepMs,
    manifestsResent: received() - receivedBefore,
    workBytes: sumOf(await scrape(hubProcess), 'skein_sent_bytes_total{message="work"}'),
    writes: await writes(),
  };
  note(`${title}: ${seconds(inStepMs)}; CPU: ${cpuBreakdown(cpu())}`);
  note(`  hub writes: ${breakdown(restart.writes)}`);
  return restart;
}
