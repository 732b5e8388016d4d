// What runs on the fleet while it is upgraded.
import { randomBytes, randomUUID } from 'node:crypto';
import { configMap, deployment, job, placement, type AnyObject } from '../support/index.ts';

export const NAMESPACE = 'shop';

function object(apiVersion: string, kind: string, name: string, fields: object): AnyObject {
  return { apiVersion, kind, metadata: { namespace: NAMESPACE, name }, ...fields };
}

const named = (...objects: AnyObject[]) => objects.map(({ kind, metadata }) => ({ kind, name: metadata.name }));
const inContainer = (fields: object) => ({
  spec: { template: { spec: { containers: [{ name: 'app', ...fields }] } } },
});

const settings = configMap(NAMESPACE);
const password = object('v1', 'Secret', 'password', { data: { password: btoa('hunter2') } });
const service = object('v1', 'Service', 'web', { spec: { selector: { app: 'web' }, ports: [{ port: 80 }] } });

/** Its ConfigMap and Secret are placed only because it refers to them. */
export function web(image: string): AnyObject {
  const made = deployment(NAMESPACE, 'web', { image });
  made['spec'].template.spec.containers[0].envFrom = [
    { configMapRef: { name: 'settings' } },
    { secretRef: { name: 'password' } },
  ];
  return made;
}

/** East, then west, each followed by an approval, and then north. */
export const staged = placement(NAMESPACE, 'web', {
  resources: named(web(''), service),
  overrides: [
    {
      resources: [{ kind: 'Deployment' }],
      patch: inContainer({ env: [{ name: 'CLUSTER', value: '${cluster.name}' }] }),
    },
  ],
  rollout: {
    stages: [
      { name: 'canary', clusters: { names: ['east'] }, approval: 'Manual' },
      { name: 'second', clusters: { names: ['west'] }, approval: 'Manual' },
    ],
  },
});

export const api = deployment(NAMESPACE, 'api', { replicas: 5 });
const queue = {
  ...deployment(NAMESPACE, 'queue', { replicas: 3, spec: { updateStrategy: { rollingUpdate: { partition: 2 } } } }),
  kind: 'StatefulSet',
};
const budget = object('policy/v1', 'PodDisruptionBudget', 'api', {
  spec: { minAvailable: 1, selector: { matchLabels: { app: 'api' } } },
});
const divided = placement(NAMESPACE, 'divided', {
  resources: named(api, queue, budget),
  replicas: { mode: 'Divide', weights: [{ clusters: { names: ['east'] }, weight: 3 }] },
});

const claim = object('v1', 'PersistentVolumeClaim', 'data', {
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
});
export const store = deployment(NAMESPACE, 'store');
store['spec'].template.spec.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
/** The release sent the hub's pull policy with the overridden image. Today a member would choose another. */
const stateful = placement(NAMESPACE, 'store', {
  resources: named(store, claim),
  overrides: [{ resources: named(store), patch: inContainer({ image: 'example.com/app:latest' }) }],
});

export const migration = job(NAMESPACE, 'migration');
/** Members delete it soon after it has finished, so only Skein's own records say that it has run. */
export const cleanUp = job(NAMESPACE, 'clean-up', { spec: { ttlSecondsAfterFinished: 3 } });
const jobs = placement(NAMESPACE, 'jobs', { resources: named(migration, cleanUp) });

export const index = (edition: string) => configMap(NAMESPACE, 'index', { edition });
const pages = configMap(NAMESPACE, 'pages', { text: randomBytes(150_000).toString('base64') });
export const library = placement(NAMESPACE, 'library', { resources: named(index(''), pages) });

/** The release placed neither of these, and today's hub must add them without taking that for a change. */
const pullSecret = object('v1', 'Secret', 'pull', { data: { token: btoa('pull') } });
export const issued = object('v1', 'Secret', 'issued', { data: { certificate: btoa('issued') } });
issued.metadata.ownerReferences = [
  { apiVersion: 'example.io/v1', kind: 'Certificate', name: 'issued', uid: randomUUID(), controller: true },
];
const gateway = deployment(NAMESPACE, 'gateway');
gateway['spec'].template.spec.volumes = [{ name: 'issued', secret: { secretName: 'issued', optional: true } }];
export const lacking = placement(NAMESPACE, 'gateway', {
  resources: named(gateway),
  overrides: [
    {
      clusters: { names: ['west'] },
      resources: named(gateway),
      patch: { spec: { template: { spec: { imagePullSecrets: [{ name: 'pull' }] } } } },
    },
  ],
  rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] }, approval: 'Manual' }] },
});

export const OBJECTS = [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
  settings,
  password,
  service,
  web('example.com/app:1'),
  api,
  queue,
  budget,
  claim,
  store,
  migration,
  cleanUp,
  index('first'),
  pages,
  pullSecret,
  issued,
  gateway,
];

/** All but the one whose rollout is half done. */
export const STEADY = [divided, stateful, jobs, library, lacking];
