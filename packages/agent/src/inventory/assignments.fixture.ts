// Plays the hub's part for specs.
import { create } from '@bufbuild/protobuf';
import {
  AssignmentSchema,
  objectKey,
  shortHash,
  type AgentPolicy,
  type Assignment,
  type SyncPolicy,
} from '@skein/common';
import { stringifyJson, type KubeObject } from '@skein/kube';
import type { Staged, StagedManifest } from './staged-works.ts';

export interface OfferOptions extends Partial<Pick<Assignment, 'withdrawn' | 'final' | 'rewindFrom'>> {
  placement?: string;
  timeline?: string;
  number?: number;
  sync?: SyncPolicy;
  podSecurity?: AgentPolicy['podSecurity'];
}

export function configMap(name: string, value: string = 'a', namespace: string = 'shop'): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data: { value } };
}

/** An assignment of these objects with all its content, in up to four works. */
export function offer(objects: readonly KubeObject[], options: OfferOptions = {}): [Assignment, Staged] {
  const { placement = 'shop/app', timeline = 'one', number = 1, sync = {}, podSecurity, ...flags } = options;
  const manifests = objects.map((object): StagedManifest => {
    const json = stringifyJson(object);
    return { key: objectKey(object), digest: shortHash(json), sourceDigest: shortHash(json), json };
  });
  const groups = Map.groupBy(manifests, ({ key }) => parseInt(shortHash(key, 1), 16) % 4);
  const staged = new Map([...groups.values()].map((group) => [shortHash(JSON.stringify(group)), group]));
  const revision = { placementUid: 'uid', timeline, number };
  const fields = { placement, revision, ancestry: [revision], workDigests: [...staged.keys()], ...flags };
  const digest = shortHash(JSON.stringify([fields, sync]));
  return [
    create(AssignmentSchema, { ...fields, digest, policyJson: Buffer.from(JSON.stringify({ sync, podSecurity })) }),
    staged,
  ];
}
