import { join, type Answerer } from '@skein/agent';
import { parseAddress, parseToken } from '@skein/common';
import { generateKeyPem } from '@skein/common/pki';
import { discover, groupKindOf, versionOf } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import pLimit from 'p-limit';
import { SimulatedAgent } from './agent.ts';

const JOINS_AT_ONCE = 16;

export interface SimulatedCluster {
  name: string;
  labels?: Record<string, string>;
}

/**
 * Joins clusters as real agents do, each with a token and a certificate of its own, and connects their agents. The
 * clusters are labelled `simulated=true`, and claim to serve the types that the hub serves. The caller stops the agents.
 */
export async function joinSimulated(
  fleet: Fleet,
  clusters: readonly SimulatedCluster[],
  answerPods?: Answerer,
): Promise<SimulatedAgent[]> {
  const hub = parseAddress(fleet.hubProcess.grpcAddress);
  const served = (await discover(fleet.hub.client)).preferred();
  const types = served.map((type) => ({ groupKind: groupKindOf(type), versions: [versionOf(type.apiVersion)] }));
  const enrolled = await pLimit(JOINS_AT_ONCE).map(clusters, async ({ name, labels }) => {
    const token = await fleet.createToken({ clusterName: name, labels: { ...labels, simulated: 'true' } });
    const keyPem = generateKeyPem();
    const { certificatePem, caPems } = await join(hub, parseToken(token), name, keyPem);
    return { name, trust: { keyPem, certificatePem, caPems } };
  });
  return enrolled.map(({ name, trust }) => new SimulatedAgent(name, hub, trust, types, answerPods));
}
