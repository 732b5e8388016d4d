import { messageOf, sleep } from '@skein/kube';
import { totalWrites, type HubProcess, type Writes } from '@skein/sandbox';
import pLimit from 'p-limit';
import { etcdSizes } from '../measure/metrics.ts';
import { breakdown, mebibytes, milliseconds, note, seconds, spread } from '../measure/output.ts';
import { median, range } from '../measure/timing.ts';
import { peakMiB } from '../measure/usage.ts';
import type { Estate } from './estate.ts';
import { timeFirstView, timeWhy } from './plugin.ts';
import { restartHub } from './restart.ts';
import type { SizeResult } from './results.ts';
import { stallOneAgent } from './stalled-agent.ts';

const PLACEMENTS_AT_ONCE = 4;
const NOTE_EVERY = 100;

export interface MeasureOptions {
  samples: number;
  /** In seconds. */
  rest: number;
  stall: boolean;
  kill?: true;
}

type Measured = Promise<Partial<SizeResult>>;

function writesOfRecords(writes: Writes): number {
  return totalWrites(
    Object.fromEntries(Object.entries(writes).filter(([key]) => / (placementbindings|works)\b/.test(key))),
  );
}

async function grow(estate: Estate, size: number): Measured {
  const placements = size - estate.apps.length;
  const addOne = async (index: number): Promise<void> => {
    if (index % NOTE_EVERY === 0)
      note(`fill: at ${estate.apps.length} Placements, skein-hub has peaked at ${mebibytes(peakMiB(estate.leader))}`);
    await (
      await estate.addApp()
    )();
  };
  const { tookMs, writes } = await estate.step('fill', () => pLimit(PLACEMENTS_AT_ONCE).map(range(placements), addOne));
  const writesPerBinding = writesOfRecords(writes) / (placements * estate.sizes.clusters);
  return { fill: { placements, tookMs, writes: totalWrites(writes), writesPerBinding } };
}

async function placeAndChange(estate: Estate, samples: number): Measured {
  const [readyMs, changeMs, changeWrites]: [number[], number[], number[]] = [[], [], []];
  while (readyMs.length < samples) {
    readyMs.push((await estate.step('new Placement', await estate.addApp())).tookMs);
    const { tookMs, writes } = await estate.step('one change', () => estate.change(estate.apps.at(-1) ?? ''));
    changeMs.push(tookMs);
    // One of them is the edit itself.
    changeWrites.push(totalWrites(writes) - 1);
  }
  return { readyMs, changeMs, changeWrites };
}

async function askWhy(estate: Estate): Measured {
  const whyMs = await timeWhy(estate);
  note(`why: ${breakdown(whyMs, seconds)}`);
  return { whyMs };
}

async function stall(estate: Estate, samples: number): Measured {
  const { stalledMs, readingMs, catchUpMs } = await stallOneAgent(estate, samples);
  note(`one change while all agents read: ${spread(readingMs)}`);
  note(`  while one does not: ${spread(stalledMs)}`);
  note(`  it catches up in ${milliseconds(median(catchUpMs))}`);
  return { stall: { stalledMs: median(stalledMs), readingMs: median(readingMs) } };
}

/** Grows the estate to this many Placements, and takes every measure. One that fails is left out, and the rest go on. */
export async function measureSize(estate: Estate, placements: number, options: MeasureOptions): Promise<SizeResult> {
  const result: SizeResult = { placements };
  const measure = async (title: string, take: () => Measured): Promise<void> => {
    try {
      Object.assign(result, await take());
      result.hubMiB = Math.max(result.hubMiB ?? 0, peakMiB(estate.leader));
      result.apiServerMiB = peakMiB(estate.fleet.hub.apiServer);
      result.etcdFileMiB = (await etcdSizes(estate.fleet.hub)).fileMiB;
    } catch (error) {
      note(`${title} FAILED: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  };
  const resent = { manifests: 0, bytes: 0 };
  const changeLeader = async (standby?: HubProcess): Promise<number> => {
    const { inStepMs, manifestsResent, workBytes } = await restartHub(estate, options.kill ? 'kill' : 'stop', standby);
    resent.manifests += manifestsResent;
    resent.bytes += workBytes;
    return inStepMs;
  };

  await measure('fill', () => grow(estate, placements));
  await measure('a new Placement and a change', () => placeAndChange(estate, options.samples));
  await measure('why', () => askWhy(estate));
  await measure('the first view', async () => ({ firstViewMs: await timeFirstView(estate) }));
  if (options.stall) await measure('the agent that does not read', () => stall(estate, options.samples));
  await measure('restart', async () => ({ restartMs: await changeLeader() }));
  await measure('rest', async () => {
    const { writes } = await estate.step('rest', () => sleep(options.rest * 1000));
    return { rest: { seconds: options.rest, writes: totalWrites(writes) } };
  });
  await measure('takeover', async () => ({ takeoverMs: await changeLeader(await estate.fleet.addHub()) }));
  return result.restartMs && result.takeoverMs ? { ...result, resent } : result;
}
