// The objects that scenarios place, and what they need of each cluster.
import type { ResourceRef } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import { deployment } from '../../support/fixtures.ts';
import type { AnyObject } from '../../support/objects.ts';
import { persist, type Episode } from '../episode.ts';

export const DEPLOYMENTS_ONLY = [{ apiVersion: 'apps/v1', kind: 'Deployment' }];
export const HUB_CLASS = 'of-the-hub';
export const MEMBER_CLASS = 'of-the-member';

export interface WebOptions {
  replicas?: number;
  /** Each is merged into that part of the Deployment. */
  spec?: object;
  pod?: object;
  container?: object;
  podAnnotations?: object;
}

export function web({ namespace }: Episode, tag: string, options: WebOptions = {}): AnyObject {
  const { replicas = 2, spec = {}, pod, container, podAnnotations } = options;
  const object = deployment(namespace, 'web', { replicas, image: `example.com/app:${tag}`, spec });
  const { template } = object['spec'];
  Object.assign(template.spec, pod);
  Object.assign(template.spec.containers[0], container);
  if (podAnnotations) template.metadata.annotations = podAnnotations;
  return object;
}

export function containerOf(workload: AnyObject | undefined): Record<string, any> | undefined {
  return workload?.['spec'].template.spec.containers[0];
}

export function tagOf(workload: AnyObject | undefined): string | undefined {
  return containerOf(workload)?.['image'].split(':')[1];
}

export function secret({ namespace }: Episode, name: string, value: string = 'first'): AnyObject {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, data: { value: btoa(value) } };
}

export function claim({ namespace }: Episode, storageClassName?: string): AnyObject {
  const spec = { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { namespace, name: 'data' }, spec };
}

export function withMetadata(object: AnyObject, metadata: object): AnyObject {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

/** Waits until the pods of `web` run this tag. */
export function expectRunning(episode: Episode, tag: string, members: string[] = episode.members): Promise<void> {
  const runs = (member: string) => tagOf(episode.running(member, web(episode, tag))) === tag;
  return episode.expect('change-arrives', `${tag} runs on ${members.join(', ')}`, () => members.every(runs));
}

/** A tag that this member's admission refuses. */
export function refusedOn(member: string): string {
  return `refused-on-${member}`;
}

function defaultClass(name: string): AnyObject {
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name, annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'example.com/disks',
    volumeBindingMode: 'WaitForFirstConsumer',
    allowVolumeExpansion: true,
  };
}

function admissionPolicy(member: string): [AnyObject, AnyObject] {
  const head = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'images' } };
  const rule = {
    apiGroups: ['apps'],
    apiVersions: ['v1'],
    resources: ['deployments'],
    operations: ['CREATE', 'UPDATE'],
  };
  const expression = `!object.spec.template.spec.containers[0].image.endsWith(':${refusedOn(member)}')`;
  return [
    {
      ...head,
      kind: 'ValidatingAdmissionPolicy',
      spec: { matchConstraints: { resourceRules: [rule] }, validations: [{ expression }] },
    },
    { ...head, kind: 'ValidatingAdmissionPolicyBinding', spec: { policyName: 'images', validationActions: ['Deny'] } },
  ];
}

/** Gives the hub and the members different default StorageClasses, and each member an image that it refuses. */
export async function furnish({ hub, members }: Pick<Fleet, 'hub' | 'members'>): Promise<void> {
  const put = ({ client }: Fleet['hub'], plural: string, object: AnyObject) => {
    const type: ResourceRef = { apiVersion: object.apiVersion, kind: object.kind, plural, namespaced: false };
    return persist(() => client.apply(type, object));
  };
  await put(hub, 'storageclasses', defaultClass(HUB_CLASS));
  for (const member of members) {
    const [policy, binding] = admissionPolicy(member.name);
    await put(member, 'storageclasses', defaultClass(MEMBER_CLASS));
    await put(member, 'validatingadmissionpolicies', policy);
    await put(member, 'validatingadmissionpolicybindings', binding);
  }
}
