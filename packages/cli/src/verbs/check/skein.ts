import { X509Certificate } from 'node:crypto';
import {
  counted,
  customResourceDefinitions,
  listSome,
  MEMBER_CLUSTERS,
  readHubInfo,
  VERSION,
  type HubInfo,
  type MemberCluster,
} from '@skein/common';
import { discover, timestamp, type KubeClient } from '@skein/kube';
import { memberStatus } from '../../fleet/fleet-view.ts';
import { readLeader } from '../../fleet/leader.ts';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted } from '../../fleet/records.ts';
import { failure, pass, warning, type Check } from './result.ts';

const DAY_MS = 86_400_000;
const CA_NOTICE_DAYS = 90;
const AGENT_NOTICE_DAYS = 7;

async function hubInfo(client: KubeClient): Promise<HubInfo> {
  const info = await readHubInfo(client);
  if (!info) throw new Error(`No skein-hub has started against ${client.server}. Check --kubeconfig and --context.`);
  return info;
}

function members(client: KubeClient): Promise<MemberCluster[]> {
  return directReader(client).list<MemberCluster>(MEMBER_CLUSTERS);
}

function names(clusters: readonly MemberCluster[]): string {
  return listSome(clusters.map(({ metadata }) => metadata.name));
}

export const checkVersions: Check = async (client) => {
  const [{ version }, clusters = []] = await Promise.all([hubInfo(client), members(client).catch(ifPermitted)]);
  const newer = clusters.filter(
    ({ status }) => (status?.agentVersion ?? '').localeCompare(version, 'en', { numeric: true }) > 0,
  );
  if (newer.length > 0)
    return warning(`The agents on ${names(newer)} are newer than the hub, ${version}. Upgrade the hub first.`);
  if (version !== VERSION)
    return warning(`The plugin is ${VERSION} and the hub ${version}. Use the hub's release of the plugin.`);
  const agents = [...new Set(clusters.flatMap(({ status }) => status?.agentVersion ?? []))].sort();
  return pass(`Plugin and hub ${version}${agents.length > 0 ? `, agents ${agents.join(', ')}` : ''}.`);
};

export const checkCrds: Check = async (client) => {
  const served = new Set(
    (await discover(client)).resources.map(({ plural, apiVersion }) => `${plural}.${apiVersion.split('/')[0]}`),
  );
  const wanted = customResourceDefinitions().map(({ metadata }) => metadata.name);
  const missing = wanted.filter((name) => !served.has(name));
  if (missing.length > 0) return failure(`Not served: ${listSome(missing)}. skein-hub installs them: read its log.`);
  return pass(`All ${wanted.length} are served.`);
};

export const checkLeader: Check = async (client) => {
  const { leader, vacancy } = await readLeader(client);
  return leader ? pass(`${leader} leads.`) : failure(`${vacancy}. Nothing is placed or reported until one does.`);
};

export const checkAuthority: Check = async (client) => {
  const expiresMs = new X509Certificate((await hubInfo(client))['ca.crt']).validToDate.getTime();
  const date = timestamp(expiresMs).slice(0, 10);
  if (expiresMs < Date.now()) return failure(`The hub's CA expired on ${date}: no agent can connect.`);
  return (expiresMs < Date.now() + CA_NOTICE_DAYS * DAY_MS ? warning : pass)(`The hub's CA is valid until ${date}.`);
};

/** Checks the certificates of disconnected agents only, since a connected agent renews its own. */
export const checkAgentCertificates: Check = async (client) => {
  const silent = (await members(client)).filter((member) => memberStatus(member).severity !== 'good');
  const endingWithin = (days: number): MemberCluster[] =>
    silent.filter(({ status }) => Date.parse(status?.certificateExpiresAt ?? '') < Date.now() + days * DAY_MS);
  const [expired, expiring] = [endingWithin(0), endingWithin(AGENT_NOTICE_DAYS)];
  if (expired.length > 0) {
    return failure(`Expired on ${names(expired)}. Enrol each again: kubectl skein token create --cluster-name NAME`);
  }
  if (expiring.length > 0)
    return warning(`Ending within ${AGENT_NOTICE_DAYS} days on ${names(expiring)}, which must reconnect to renew.`);
  return pass('None is about to run out.');
};

export const checkAgents: Check = async (client) => {
  const clusters = await members(client);
  const silent = clusters.filter((member) => memberStatus(member).severity !== 'good');
  if (silent.length > 0) return failure(`Unreachable: ${names(silent)}. "kubectl skein why cluster/NAME" says more.`);
  const orphaned = clusters.filter(({ status }) => status?.orphans?.total);
  if (orphaned.length > 0) return warning(`Orphans on ${names(orphaned)}. "kubectl skein prune" lists them.`);
  return clusters.length > 0
    ? pass(`${counted(clusters.length, 'cluster')} Ready.`)
    : warning('No cluster has joined. "kubectl skein token create" lets one.');
};
