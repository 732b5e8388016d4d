import { randomBytes } from 'node:crypto';
import { PLACEMENTS } from '@skein/common';
import { CONFIG_MAPS, NAMESPACES, type KubeObject } from '@skein/kube';
import { waitFor } from '@skein/sandbox';
import { scrape, sumOf } from '../measure/metrics.ts';
import * as objects from '../measure/objects.ts';
import { untilQuiet } from '../measure/quiet.ts';
import { range, timeMs } from '../measure/timing.ts';
import type { SimulatedAgent } from '../simulated/agent.ts';
import type { Estate } from './estate.ts';

/** Far more than every buffer between the hub and one agent holds. */
const BACKLOG = { namespace: 'backlog', objects: 16, bytesEach: 512 * 1024 };
/** The two states take turns, so that a slow spell of the machine falls on both. */
const ROUNDS = 3;
const PROBE = { namespace: 'probe', placement: 'probe/app', key: '/ConfigMap/probe/value-0' };

export interface Stall {
  /** The times for one change to reach the other clusters of its Placement. */
  readingMs: number[];
  stalledMs: number[];
  /** From reading again to holding the last change. */
  catchUpMs: number[];
}

function configMap(namespace: string, index: number, bytes: number): KubeObject {
  const data = { value: randomBytes(bytes / 2).toString('hex') };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: `value-${index}` }, data };
}

function nextProbe(agent: SimulatedAgent): Promise<void> {
  return new Promise((resolve) => {
    const listener = (placement: string): void => {
      if (placement !== PROBE.placement) return;
      agent.off('assigned', listener);
      resolve();
    };
    agent.on('assigned', listener);
  });
}

/** Times changes to one Placement while all its agents read, and again while one has stopped and its stream is full. */
export async function stallOneAgent(estate: Estate, samples: number): Promise<Stall> {
  const [{ hub }, hubProcess] = [estate.fleet, estate.leader];
  const [stalled, ...others] = estate.agents.slice(0, estate.sizes.clusters) as [SimulatedAgent, ...SimulatedAgent[]];
  const isBehind = (): boolean =>
    new Set([stalled, ...others].map(({ member }) => member.digestOf(PROBE.placement, PROBE.key))).size > 1;
  const workBytes = async (): Promise<number> =>
    sumOf(await scrape(hubProcess), 'skein_sent_bytes_total{message="work"}');
  const sample = async (): Promise<number[]> => {
    const times: number[] = [];
    for (let left = samples; left > 0; left--) {
      // Each change is followed by a write to every binding and Work, which the next must not compete with.
      await untilQuiet([hub]);
      const change = (): Promise<unknown> => hub.client.update(CONFIG_MAPS, configMap(PROBE.namespace, 0, 1024));
      times.push(await timeMs(() => Promise.all([...others.map(nextProbe), change()])));
    }
    return times;
  };

  for (const name of [PROBE.namespace, BACKLOG.namespace]) await hub.client.create(NAMESPACES, objects.namespace(name));
  await hub.client.create(CONFIG_MAPS, configMap(PROBE.namespace, 0, 1024));
  for (const index of range(BACKLOG.objects))
    await hub.client.create(CONFIG_MAPS, configMap(BACKLOG.namespace, index, BACKLOG.bytesEach));
  await estate.place(PROBE.namespace, { selector: { matchLabels: { group: '0' } } });

  const stall: Stall = { readingMs: [], stalledMs: [], catchUpMs: [] };
  while (stall.catchUpMs.length < ROUNDS) {
    stall.readingMs.push(...(await sample()));

    stalled.stopReading();
    const full = (await workBytes()) + BACKLOG.objects * BACKLOG.bytesEach;
    const { metadata } = await estate.createPlacement(BACKLOG.namespace, { names: [stalled.name] });
    await waitFor('the hub to send the backlog', async () => (await workBytes()) >= full);
    stall.stalledMs.push(...(await sample()));
    if (!isBehind()) throw new Error('the agent that should have stopped reading has the last change');

    const catchUp = async (): Promise<void> => {
      stalled.resumeReading();
      while (isBehind()) await nextProbe(stalled);
    };
    stall.catchUpMs.push(await timeMs(catchUp));
    await Promise.all([PROBE, BACKLOG].map(({ namespace }) => estate.untilReady(namespace)));
    await hub.client.delete(PLACEMENTS, metadata);
    await waitFor('the backlog to be withdrawn', async () => !(await hub.client.get(PLACEMENTS, metadata)));
  }
  await untilQuiet([hub]);
  return stall;
}
