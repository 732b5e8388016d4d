import { once, setMaxListeners } from 'node:events';
import {
  CONTROL_PLANE_TOOLS,
  endSandbox,
  ensureBinaries,
  managedProcesses,
  startFleet,
  type Fleet,
} from '@skein/sandbox';
import { note, warn } from '../../shell/output.ts';
import { STORIES, type StoryName } from './stories.ts';
import type { PrepareStory } from './story.ts';
import { createWorkspace, PROGRAMS } from './workspace.ts';

/** Runs the demo until its story ends or a signal arrives, at any moment. Returns when every process has ended. */
export async function runDemo(name: StoryName): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  // Every process that is starting listens to this signal, which exceeds Node's default limit.
  setMaxListeners(0, signal);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
  // A closed terminal fails every write, and the clean-up must still run.
  process.stderr.on('error', () => {});
  const stopped = once(signal, 'abort');

  let fleet: Fleet | undefined;
  try {
    await ensureBinaries([...CONTROL_PLANE_TOOLS.workloads, 'kubectl'], { onProgress: note, signal });
    const { prepare }: { prepare: PrepareStory } = await STORIES[name]();
    const story = await prepare(signal);
    note('starting a hub and three members on 127.0.0.1');
    fleet = await startFleet({
      programs: PROGRAMS,
      controllers: 'workloads',
      apiProxy: true,
      agentArgs: ['--pod-access', 'exec'],
      ...story.fleet,
      onProgress: note,
      signal,
    });
    await story.tell(await createWorkspace(fleet, signal), fleet);
    if (story.staysUp) {
      reportDeaths(signal);
      await stopped;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopping.abort();
    await fleet?.stop();
    await endSandbox();
  }
  note('\nthe demo has stopped');
}

/** Reports each process that exits. The others keep running, so that a user can kill one to see what happens. */
function reportDeaths(stopping: AbortSignal): void {
  for (const each of managedProcesses()) {
    void each.exited.then((exit) => {
      if (!stopping.aborted) warn(`${each.name} ended (${exit}); its log is ${each.logFile}`);
    });
  }
}
