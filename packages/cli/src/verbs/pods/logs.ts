import { counted } from '@skein/common';
import { getAt, isApiError, messageOf, PODS, resourcePath, sleep, readLines, type KubeObject } from '@skein/kube';
import { AnswerIsNo, invalid } from '../../shell/exit.ts';
import { print } from '../../shell/output.ts';
import { paint } from '../../shell/terminal.ts';
import type { Scope, ScopeFlags } from './scope.ts';

/** How often a follower looks for new pods and restarted containers. */
const LOOK_MS = 2000;
const MOST_FOLLOWED = 200;
const SILENCE_MS = 86_400_000;

export interface LogsFlags extends ScopeFlags {
  container?: string;
  follow?: boolean;
  previous?: boolean;
  tail?: number;
  since?: number;
  timestamps?: boolean;
}

interface ContainerStatus {
  name: string;
  restartCount?: number;
  state?: { waiting?: object };
  lastState?: { terminated?: object };
}

/** One run of one container. */
interface Run {
  id: string;
  pod: KubeObject;
  container: string;
  /** The time of the last line printed, from which a broken stream goes on. */
  lastTime?: string;
}

function runsOf(pod: KubeObject, { container, previous }: LogsFlags): Run[] {
  return ['initContainerStatuses', 'containerStatuses']
    .flatMap((field) => (getAt(pod, `/status/${field}`) ?? []) as ContainerStatus[])
    .filter(({ name }) => (container ?? name) === name)
    .filter(({ state, lastState }) => lastState?.terminated ?? (!previous && !state?.waiting))
    .map(({ name, restartCount }) => ({ id: `${pod.metadata.uid}/${name}/${restartCount}`, pod, container: name }));
}

async function printRun({ proxy }: Scope, run: Run, flags: LogsFlags): Promise<void> {
  const { pod, container, lastTime: sinceTime } = run;
  const { follow, previous, tail = -1, since } = flags;
  const start = { tailLines: tail < 0 ? undefined : tail, sinceSeconds: since && Math.ceil(since / 1000) };
  const response = await proxy.open('GET', resourcePath(PODS, pod.metadata, 'log'), {
    query: { container, follow, previous, timestamps: true, ...(sinceTime ? { sinceTime } : start) },
    silenceMs: SILENCE_MS,
  });
  for await (const raw of readLines(response)) {
    const line = raw.replace(/\r$/, '');
    const [stamp = '', time] = /^(\d{4}-\S+) /.exec(line) ?? [];
    // The kubelet goes back to the whole second.
    if (time && sinceTime && time <= sinceTime) continue;
    run.lastTime = time ?? run.lastTime;
    print(paint('faint', `${pod.metadata.name} ${container}`), ' ', flags.timestamps ? line : line.slice(stamp.length));
  }
}

function describe({ pod, container }: Run, error: unknown): string {
  return `cannot read ${pod.metadata.name} ${container}: ${messageOf(error)}`;
}

async function followRuns(scope: Scope, first: Run[], flags: LogsFlags): Promise<never> {
  if (first.length > MOST_FOLLOWED)
    throw invalid(
      `that is ${first.length} containers, and at most ${MOST_FOLLOWED} are followed: use -l, -c or --cluster-name`,
    );
  const [begun, broken] = [new Set<string>(), new Map<string, Run>()];
  const refused = Promise.withResolvers<never>();
  let open = 0;
  for (let runs = first; ;) {
    for (const found of runs.filter(({ id }) => !begun.has(id))) {
      if (open >= MOST_FOLLOWED) {
        scope.warnOnce(`only ${MOST_FOLLOWED} containers are followed`);
        break;
      }
      const run = broken.get(found.id) ?? found;
      begun.add(run.id);
      open++;
      // A container that starts later is printed from its first line.
      void printRun(scope, run, runs === first ? flags : { ...flags, tail: -1 })
        .catch((error: unknown) => {
          if (isApiError(error, 401) || (isApiError(error, 403) && !error.message.startsWith('cluster ')))
            refused.reject(error);
          else scope.warnOnce(describe(run, error));
          broken.set(run.id, run);
          begun.delete(run.id);
        })
        .finally(() => open--);
    }
    await Promise.race([sleep(LOOK_MS), refused.promise]);
    const pods = await scope.list(PODS).catch((error: unknown) => (scope.warnOnce(messageOf(error)), []));
    runs = pods.flatMap((pod) => runsOf(pod, flags));
  }
}

export async function printLogs(scope: Scope, flags: LogsFlags): Promise<void> {
  if (flags.follow && flags.previous) throw invalid('a previous run has ended, so it cannot be followed');
  const pods = await scope.list(PODS);
  const runs = pods.flatMap((pod) => runsOf(pod, flags));
  if (flags.follow) return followRuns(scope, runs, flags);
  if (pods.length === 0)
    throw new AnswerIsNo('No pods were found. "kubectl skein why" says where an object is held up.');
  if (runs.length === 0) {
    const which = `container${flags.container ? ` named ${flags.container}` : ''}`;
    throw new AnswerIsNo(
      `In ${counted(pods.length, 'pod')}, no ${which} has ${flags.previous ? 'restarted' : 'started'}.`,
    );
  }
  for (const run of runs) {
    await printRun(scope, run, flags).catch((error: unknown) => {
      if (isApiError(error, 403) && !error.message.startsWith('cluster ')) throw error;
      scope.warnOnce(describe(run, error));
    });
  }
  if (!scope.whole) throw new AnswerIsNo('Some logs are missing.');
}
