import { getAt } from '@skein/kube';
import type { Dependency } from '../model/contract.ts';
import { fieldsOf, recordsOf, textOf, type Fields } from '../model/fields.ts';

/** Volume sources that name their Secret in `secretRef`. */
const WITH_SECRET_REF = ['cephfs', 'cinder', 'flexVolume', 'rbd', 'scaleIO', 'iscsi', 'storageos'];

const VOLUME_SECRETS = [
  '/secret/secretName',
  '/azureFile/secretName',
  '/csi/nodePublishSecretRef/name',
  ...WITH_SECRET_REF.map((source) => `/${source}/secretRef/name`),
];

/** Core objects of one kind: each name once, in order. */
export function named(kind: string, namespace: string | undefined, names: (string | undefined)[]): Dependency[] {
  const distinct = [...new Set(names)].filter((name) => name !== undefined).sort();
  return distinct.map((name) => ({ apiVersion: 'v1', kind, namespace, name }));
}

function namesAt(holders: Fields[], ...pointers: string[]): (string | undefined)[] {
  return holders.flatMap((holder) => pointers.map((pointer) => textOf(getAt(holder, pointer))));
}

/** As `namesAt`, less the names beside which stands `optional: true`. */
function requiredNamesAt(holders: Fields[], ...pointers: string[]): (string | undefined)[] {
  return pointers.flatMap((pointer) => {
    const required = holders.filter((holder) => getAt(holder, pointer.replace(/[^/]+$/, 'optional')) !== true);
    return namesAt(required, pointer);
  });
}

/** The ConfigMaps, Secrets, account and claims that a pod or pod template refers to. */
export function podDependencies(template: Fields, namespace: string | undefined): Dependency[] {
  const spec = fieldsOf(template['spec']);
  const required = new Set(dependenciesOf(spec, namespace, requiredNamesAt).map(({ kind, name }) => `${kind}/${name}`));
  return dependenciesOf(spec, namespace, namesAt).map((dependency) =>
    required.has(`${dependency.kind}/${dependency.name}`) ? dependency : { ...dependency, optional: true },
  );
}

function dependenciesOf(spec: Fields, namespace: string | undefined, read: typeof namesAt): Dependency[] {
  const containers = ['initContainers', 'containers', 'ephemeralContainers'].flatMap((list) => recordsOf(spec[list]));
  const variables = containers.flatMap(({ env }) => recordsOf(env));
  const sources = containers.flatMap(({ envFrom }) => recordsOf(envFrom));
  const volumes = recordsOf(spec['volumes']);
  const projections = volumes.flatMap((volume) => recordsOf(getAt(volume, '/projected/sources')));
  const account = textOf(spec['serviceAccountName']);
  return [
    ...named('ConfigMap', namespace, [
      ...read(variables, '/valueFrom/configMapKeyRef/name'),
      ...read(sources, '/configMapRef/name'),
      ...read([...volumes, ...projections], '/configMap/name'),
    ]),
    ...named('Secret', namespace, [
      ...read(recordsOf(spec['imagePullSecrets']), '/name'),
      ...read(variables, '/valueFrom/secretKeyRef/name'),
      ...read(sources, '/secretRef/name'),
      ...read(volumes, ...VOLUME_SECRETS),
      ...read(projections, '/secret/name'),
    ]),
    ...named('ServiceAccount', namespace, account === 'default' ? [] : [account]),
    ...named('PersistentVolumeClaim', namespace, read(volumes, '/persistentVolumeClaim/claimName')),
  ];
}
