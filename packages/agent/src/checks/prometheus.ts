import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { truncate } from '@skein/common';
import { getAt, messageOf } from '@skein/kube';

const TIMEOUT_SECONDS = 10;
const MAX_ANSWER_BYTES = 1024 * 1024;

export interface PrometheusOptions {
  url: URL;
  tokenFile?: string | undefined;
  caFile?: string | undefined;
}

/** An empty value, as from a variable that a template left blank, is the same as none. */
export function parsePrometheusUrl(text: string): URL | '' {
  if (text.trim() === '') return '';
  const url = URL.parse(text.trim());
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new Error('write a URL such as http://prometheus.monitoring:9090');
  return url;
}

async function readAnswer(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new Error('its answer is over 1 MiB; aggregate the query');
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    // Whatever else answers at that address is not quoted, since tenants read this.
    throw new Error(`it answered ${response.statusCode}, and not as Prometheus does`);
  }
}

/** A sample without a number, such as a native histogram, reads as NaN. */
function numberOf(pair: unknown): number {
  const text = getAt(pair, '/1');
  return typeof text === 'string' ? Number.parseFloat(text.replace('Inf', 'Infinity')) : Number.NaN;
}

function valuesOf(answer: unknown, statusCode: number | undefined): number[] {
  const [error, warnings] = [getAt(answer, '/error'), getAt(answer, '/warnings')];
  if (statusCode !== 200 || getAt(answer, '/status') !== 'success')
    throw new Error(typeof error === 'string' ? truncate(error, 200) : `it answered ${statusCode}`);
  // A warning may mean that part of the data is missing. Some versions list mere hints there too.
  const warning = [warnings ?? []].flat().find((each) => typeof each === 'string' && !each.startsWith('PromQL info'));
  if (typeof warning === 'string') throw new Error(`its answer may be partial: ${truncate(warning, 200)}`);
  const [type, result] = [getAt(answer, '/data/resultType'), getAt(answer, '/data/result')];
  if (type === 'scalar') return [numberOf(result)];
  if (type === 'vector' && Array.isArray(result)) return result.map((sample) => numberOf(getAt(sample, '/value')));
  throw new Error('the query must return an instant vector or a scalar');
}

/**
 * The values of an instant query. It follows no redirect and uses no proxy, so only the one address is ever asked. The
 * files are read each time, since tokens and CAs are replaced in place.
 */
export async function queryPrometheus({ url, tokenFile, caFile }: PrometheusOptions, query: string): Promise<number[]> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const token = tokenFile && (await readFile(tokenFile, 'utf8')).trim();
    const target = new URL(url);
    target.pathname = `${url.pathname.replace(/\/+$/, '')}/api/v1/query`;
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(target, {
      method: 'POST',
      headers: {
        'Content-Type': 'application/x-www-form-urlencoded',
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      ca: caFile ? await readFile(caFile) : undefined,
      // A kept connection may be closed just as it is used again, and one failed query starts a soak anew.
      agent: false,
      signal,
    });
    // Once the answer has begun, an error shows in reading it.
    request.on('error', () => {});
    request.end(new URLSearchParams({ query, timeout: `${TIMEOUT_SECONDS}s` }).toString());
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    return valuesOf(await readAnswer(response), response.statusCode);
  } catch (cause) {
    const detail = signal.aborted ? `no answer within ${TIMEOUT_SECONDS} s` : messageOf(cause);
    throw new Error(`the query to Prometheus failed: ${detail}`, { cause });
  }
}
