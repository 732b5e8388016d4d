import { resourcePath, type KubeClient, type ListOptions } from './client.ts';
import { ApiError, type ApiStatus } from './errors.ts';
import { parseJson } from './json.ts';
import type { KubeObject, ResourceRef } from './object.ts';

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface WatchOptions extends ListOptions {
  resourceVersion: string;
  /**
   * The server is asked to end the watch after this long. Bookmarks may never come, so that ending is the only
   * heartbeat: a connection that is silent for half as long again is dead.
   */
  timeoutSeconds: number;
  /** Called when the server has accepted the watch. */
  onOpen?: () => void;
}

/** Runs one watch request to its end. Rejects on a broken connection or an error event, such as a 410. */
export async function watch<T extends KubeObject>(
  client: KubeClient,
  resource: ResourceRef,
  options: WatchOptions,
  onEvent: (event: WatchEvent<T>) => void,
): Promise<void> {
  const { namespace, labelSelector, fieldSelector, resourceVersion, timeoutSeconds, signal } = options;
  const as = options.metadataOnly ? ';as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json' : '';
  const response = await client.open('GET', resourcePath(resource, { namespace }), {
    query: { watch: true, allowWatchBookmarks: true, labelSelector, fieldSelector, resourceVersion, timeoutSeconds },
    accept: `application/json${as}`,
    silenceMs: timeoutSeconds * 1500,
    signal,
  });
  options.onOpen?.();
  response.setEncoding('utf8');
  let partial = '';
  for await (const chunk of response as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    for (const line of lines) {
      if (signal?.aborted) return;
      if (line === '') continue;
      const event = parseJson<WatchEvent<T> | { type: 'ERROR'; object: ApiStatus }>(line);
      if (event.type === 'ERROR') throw new ApiError(event.object);
      event.object.apiVersion = resource.apiVersion;
      event.object.kind = resource.kind;
      onEvent(event);
    }
  }
}
