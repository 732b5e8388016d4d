import { truncate } from '@skein/common';
import { PODS, resourcePath, type KubeClient } from '@skein/kube';
import { logsCommand } from '../../fleet/object-view.ts';
import { findProxy } from '../../fleet/proxy.ts';
import type { PodView } from '../../fleet/views.ts';

const LINES = 5;
const LINE_LENGTH = 300;
const MOST_PODS = 12;
/** Log lines are an extra, so an answer does not wait long for them. */
const PATIENCE_MS = 3000;
/** The page asks every few seconds, and that should not be a call to a member each time. */
const KEEP_MS = 10_000;

/** Gives failing containers their last log lines, where there is a proxy and the user may read them. */
export class LastLines {
  readonly #client: KubeClient;
  readonly #read = new Map<string, Promise<string[] | undefined>>();
  #proxy: KubeClient | undefined;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** Changes the pods. It never fails: without the lines, a pod still has the command that reads them on the member. */
  async addTo(holders: readonly { pods?: PodView[] | undefined }[]): Promise<void> {
    const pods = holders.flatMap(({ pods = [] }) => pods).filter(({ container }) => container);
    if (pods.length === 0) return;
    const proxy = (this.#proxy ??= await findProxy(this.#client).catch(() => undefined));
    if (!proxy) return;
    await Promise.all(
      pods.slice(0, MOST_PODS).map(async (pod) => {
        const key = JSON.stringify([pod.logs, pod.restarts]);
        if (!this.#read.has(key)) {
          this.#read.set(key, readLines(proxy, pod));
          setTimeout(() => this.#read.delete(key), KEEP_MS).unref();
        }
        const lastLines = await this.#read.get(key);
        if (lastLines) Object.assign(pod, { lastLines, logs: logsCommand(pod, 'hub') });
      }),
    );
  }

  close(): void {
    if (this.#proxy !== this.#client) this.#proxy?.close();
  }
}

async function readLines(proxy: KubeClient, pod: PodView): Promise<string[] | undefined> {
  const { namespace, name, cluster, container, restarts } = pod;
  const path = resourcePath(PODS, { namespace, name: `${name}.${cluster}` }, 'log');
  const signal = AbortSignal.timeout(PATIENCE_MS);
  for (const previous of restarts > 0 ? [true, false] : [false]) {
    const query = { container, previous, tailLines: LINES, limitBytes: 65_536 };
    const text = await proxy.text('GET', path, { query, signal }).catch(() => undefined);
    // The kubelet says this, as if it were the log, once it has removed the container.
    if (text === undefined || text.startsWith('unable to retrieve container logs')) continue;
    return text
      .split(/\r?\n/)
      .filter(Boolean)
      .slice(-LINES)
      .map((line) => truncate(line, LINE_LENGTH));
  }
  return undefined;
}
