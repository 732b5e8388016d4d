import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { launcher } from '../measure/programs.ts';
import { timeMs } from '../measure/timing.ts';
import type { Estate } from './estate.ts';

function pluginArgs({ fleet }: Estate, words: string): string[] {
  return [launcher('kubectl-skein'), ...words.split(' '), '--kubeconfig', fleet.hub.kubeconfig];
}

/** By subject: the time from the plugin's start to its exit. */
export async function timeWhy(estate: Estate): Promise<Record<string, number>> {
  const [namespace, cluster] = [estate.apps[0], estate.agents[0]?.name];
  const times: Record<string, number> = {};
  for (const subject of ['placement/app', 'deployment/web-0', `cluster/${cluster}`]) {
    times[subject] = await timeMs(async () => {
      const { stdout } = await promisify(execFile)(
        process.execPath,
        pluginArgs(estate, `why ${subject} -n ${namespace}`),
      );
      if (!stdout.includes('is available on')) throw new Error(`why ${subject} gave no answer: ${stdout}`);
    });
  }
  return times;
}

/** From the start of `ui -A` until the view that the page first asks for is read. No browser draws it. */
export async function timeFirstView(estate: Estate): Promise<number> {
  const startedAt = performance.now();
  const ui = spawn(process.execPath, pluginArgs(estate, 'ui -A'), { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(ui, 'exit');
  try {
    for await (const line of createInterface(ui.stdout)) {
      const url = new URL(line);
      const headers = { authorization: `Bearer ${url.hash.slice(1)}` };
      const view = (await (await fetch(new URL('/api/view', url), { headers })).json()) as {
        fleet?: { placements: unknown[] };
      };
      if ((view.fleet?.placements.length ?? 0) < estate.apps.length) throw new Error('the view lacks Placements');
      return performance.now() - startedAt;
    }
    throw new Error('the plugin ended before it served the page');
  } finally {
    ui.kill();
    await exited;
  }
}
