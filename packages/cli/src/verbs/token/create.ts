import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { counted, MEMBER_CLUSTERS, newToken, parseToken, readHubInfo } from '@skein/common';
import { ignoreCodes, SECRETS, timestamp, type KubeClient } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';
import { note, print, warn } from '../../shell/output.ts';
import { shellWord } from '../../shell/terminal.ts';

/** Every use is recorded in the token's Secret, which holds 1 MiB. */
const MAX_USES = 5000;
const MAX_TTL_MS = 3650 * 86_400_000;
const CHART = 'deploy/charts/skein-agent';
const LABEL_WORD = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const LABEL_PREFIX = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

export interface CreateOptions {
  clusterName?: string;
  label?: string[];
  ttl: number;
  uses: number;
  hubAddress?: string;
  output?: 'token';
}

export function parseUses(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_USES) return Number(text);
  throw invalid(`write a whole number from 1 to ${MAX_USES}`);
}

/** Checked now, because the API server would object only when a cluster joins. */
export function parseLabels(pairs: readonly string[]): Record<string, string> {
  const labels = new Map<string, string>();
  for (const pair of pairs) {
    const [, prefix, name = '', value] = /^(?:([^=/]*)\/)?([^=]*)=(.*)$/s.exec(pair) ?? [];
    const fault = (cause: string): Error => invalid(`--label ${JSON.stringify(pair)}: ${cause}`);
    if (value === undefined) throw fault('write KEY=VALUE');
    if (prefix !== undefined && !LABEL_PREFIX.test(prefix)) throw fault('the part before / must be a DNS name');
    if (!LABEL_WORD.test(name) || (value !== '' && !LABEL_WORD.test(value)))
      throw fault('a key or value is up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end');
    const key = prefix === undefined ? name : `${prefix}/${name}`;
    if ((labels.get(key) ?? value) !== value) throw fault(`${key} is given twice`);
    labels.set(key, value);
  }
  return Object.fromEntries(labels);
}

/** The chart that came with this program, which is bundled into `dist/`. */
function chartPath(): string {
  const path = fileURLToPath(new URL(`../${CHART}`, import.meta.url));
  return existsSync(path) ? path : CHART;
}

function installCommand(values: Record<string, string>): string {
  // Helm reads a bare 123 or true as a number or a boolean, and both are good cluster names.
  const settings = Object.entries(values).flatMap(([key, value]) => [
    /^(\d+|true|false|null)$/.test(value) ? '--set-string' : '--set',
    `${key}=${value}`,
  ]);
  const words = ['helm', 'install', 'skein-agent', chartPath(), '--namespace', 'skein-agent', '--create-namespace'];
  return [...words, ...settings].map(shellWord).join(' ');
}

export async function createToken(client: KubeClient, options: CreateOptions): Promise<void> {
  const { clusterName, ttl: ttlMs, uses } = options;
  const labels = parseLabels(options.label ?? []);
  if (ttlMs <= 0 || ttlMs > MAX_TTL_MS) throw invalid('--ttl must be more than 0 and at most 3650d');
  const info = await readHubInfo(client);
  if (!info) throw invalid(`no Skein hub has started against ${client.server}: check --context, or install the hub`);
  const member = clusterName && (await client.get(MEMBER_CLUSTERS, { name: clusterName }).catch(ignoreCodes(403)));

  const { token, secret } = newToken({ caPem: info['ca.crt'], ttlMs, uses, clusterName, labels });
  await client.create(SECRETS, secret);
  if (member) warn(`MemberCluster ${clusterName} exists: an agent that joins with this token takes its place`);
  if (options.output === 'token') return print(token);

  const address = options.hubAddress ?? info.address;
  const until = timestamp(Date.now() + ttlMs);
  note(`Token ${parseToken(token).id} allows ${counted(uses, 'join')} until ${until}. Run this against the member:`);
  print(installCommand({ 'hub.address': address || 'HOST:PORT', clusterName: clusterName ?? 'NAME', token }));
  if (!address) warn('the hub has no --advertise address: replace HOST:PORT with where members reach its gRPC port');
  if (!clusterName) note("Replace NAME with the cluster's name.");
}
