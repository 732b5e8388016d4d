import { GROUP } from '@skein/common';
import type { KubeObject } from '@skein/kube';

/** A Secret's data as text, by file name. */
export type Files = Record<string, string>;

/** The chart's names start with `name`, in `namespace` of the cluster that hosts the control plane. */
export interface Installation {
  namespace: string;
  name: string;
}

/** Helm does not own these Secrets, so that they outlive a release. The label finds them. */
export function secretWith(installation: Installation, name: string, files: Files): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: installation.namespace, name, labels: { [`${GROUP}/control-plane`]: installation.name } },
    data: Object.fromEntries(Object.entries(files).map(([file, text]) => [file, Buffer.from(text).toString('base64')])),
  };
}

export function filesOf(secret: KubeObject): Files {
  const data = (secret['data'] ?? {}) as Files;
  return Object.fromEntries(Object.entries(data).map(([file, text]) => [file, Buffer.from(text, 'base64').toString()]));
}
