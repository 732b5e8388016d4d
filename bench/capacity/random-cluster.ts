// Seeded random nodes, pods and workloads, in the forms that Kubernetes takes.
import { hash } from 'node:crypto';
import type { KubeObject } from '@skein/kube';
import { range } from '../measure/timing.ts';

const GPU = 'example.com/gpu';
export const RUNTIME = 'sandboxed';
const ZONE = 'topology.kubernetes.io/zone';
const HOST = 'kubernetes.io/hostname';

interface Dice {
  pick<T>(...choices: [T, ...T[]]): T;
  chance(probability: number): boolean;
}

function diceFor(seed: string): Dice {
  let throws = 0;
  const next = (): number => hash('sha1', `${seed} ${throws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    pick: (...choices) => choices[Math.floor(next() * choices.length)] ?? choices[0],
    chance: (probability) => next() < probability,
  };
}

export interface Trial {
  nodes: KubeObject[];
  /** Other pods' specs, each with its node. */
  others: object[];
  /** LimitRanges and ResourceQuotas. */
  limits: KubeObject[];
  spec: object;
}

function container(name: string, requests?: object, more: object = {}): object {
  return { name, image: 'example.com/app:1', resources: { requests }, ...more };
}

function randomNode(dice: Dice, name: string, trial: string): KubeObject {
  const cores = dice.pick(2, 4, 4, 8);
  const allocatable = {
    cpu: `${cores * 1000 - 70}m`,
    memory: `${cores * dice.pick(2, 4)}Gi`,
    pods: `${dice.pick(4, 8, 12)}`,
    'ephemeral-storage': '20Gi',
    ...(dice.chance(0.35) && { [GPU]: `${dice.pick(1, 2, 4)}` }),
  };
  const isReady = dice.chance(0.92);
  const taints = [
    ...(dice.chance(0.2)
      ? [{ key: 'team', value: 'data', effect: dice.pick('NoSchedule', 'NoExecute', 'PreferNoSchedule') }]
      : []),
    // The node lifecycle controller would add this one. The scheduler reads no condition.
    ...(isReady ? [] : [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }]),
  ];
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: {
        trial,
        [HOST]: name,
        [ZONE]: dice.pick('a', 'b', 'c'),
        disk: dice.pick('ssd', 'hdd'),
        cores: `${cores}`,
      },
    },
    spec: { taints, unschedulable: dice.chance(0.08) },
    status: { capacity: allocatable, allocatable, conditions: [{ type: 'Ready', status: isReady ? 'True' : 'False' }] },
  };
}

function randomSpec(dice: Dice, trial: string, spread: boolean): object {
  const requests = (): object => ({
    cpu: dice.pick('300m', '0.7', '1', '1500m'),
    memory: dice.pick('256Mi', '1Gi', '3G'),
  });
  const own = { labelSelector: { matchLabels: { app: 'web' } } };
  const hasPodLevel = dice.chance(0.12);
  const resources = dice.pick<object>(
    { requests: requests() },
    { requests: { ...requests(), 'ephemeral-storage': '7Gi' } },
    { limits: requests() },
    { requests: requests(), limits: { [GPU]: '1' } },
    {},
  );
  const nodeSelectorTerms = [
    { matchExpressions: [{ key: ZONE, operator: dice.pick('In', 'NotIn'), values: ['a', dice.pick('a', 'b')] }] },
    { matchExpressions: [{ key: 'cores', operator: dice.pick('Gt', 'Lt'), values: ['4'] }] },
  ].slice(0, dice.pick(1, 2));
  const ports = dice.chance(0.1) ? [{ containerPort: 80, hostPort: 8080 }] : undefined;
  const inits = range(hasPodLevel ? 0 : dice.pick(0, 0, 1, 2, 3));
  return {
    containers: [container('app', undefined, { resources: hasPodLevel ? {} : resources, ports })],
    initContainers: inits.map((index) =>
      container(`init-${index}`, requests(), dice.chance(0.5) ? { restartPolicy: 'Always' } : {}),
    ),
    resources: hasPodLevel ? { [dice.pick('requests', 'limits')]: { cpu: '1500m', memory: '2Gi' } } : undefined,
    runtimeClassName: dice.chance(0.15) ? RUNTIME : undefined,
    nodeSelector: { trial, ...(dice.chance(0.2) && { disk: 'ssd' }) },
    tolerations: dice.chance(0.3)
      ? [dice.pick<object>({ key: 'team', operator: 'Exists' }, { key: 'team', value: 'data', effect: 'NoSchedule' })]
      : undefined,
    affinity: {
      nodeAffinity: dice.chance(0.25)
        ? { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } }
        : undefined,
      podAntiAffinity: dice.chance(0.12)
        ? { requiredDuringSchedulingIgnoredDuringExecution: [{ ...own, topologyKey: dice.pick(HOST, ZONE) }] }
        : undefined,
    },
    topologySpreadConstraints: spread
      ? [{ ...own, maxSkew: 1, topologyKey: ZONE, whenUnsatisfiable: 'DoNotSchedule' }]
      : undefined,
  };
}

/** A label keeps each trial to its own nodes. With `spread` the workload has a topology spread constraint, which the estimate leaves out. */
export function randomTrial(seed: number, namespace: string, spread: boolean): Trial {
  const dice = diceFor(`${seed} ${namespace}`);
  const nodes = range(dice.pick(2, 4, 6, 9)).map((index) => randomNode(dice, `${namespace}-${index}`, namespace));
  const others = nodes.flatMap(({ metadata }) =>
    range(dice.pick(0, 1, 2, 3)).map((index) => ({
      nodeName: metadata.name,
      containers: [
        container(
          'app',
          { cpu: dice.pick('100m', '250m', '600m'), memory: dice.pick('128Mi', '1Gi') },
          index === 2 ? { ports: [{ containerPort: 80, hostPort: 8080 }] } : {},
        ),
      ],
    })),
  );
  const object = (kind: string, spec: object): KubeObject => ({
    apiVersion: 'v1',
    kind,
    metadata: { namespace, name: 'limits' },
    spec,
  });
  const hard = dice.pick<object>(
    { pods: '14' },
    { 'requests.cpu': '9' },
    { memory: '20Gi' },
    { [`requests.${GPU}`]: '2' },
    { 'limits.cpu': '40' },
  );
  const defaults = { type: 'Container', defaultRequest: { cpu: '800m', memory: '512Mi' } };
  return {
    nodes,
    others,
    limits: [
      ...(dice.chance(0.3) ? [object('LimitRange', { limits: [defaults] })] : []),
      ...(dice.chance(0.3)
        ? [
            object('ResourceQuota', {
              hard,
              scopes: dice.chance(0.2) && !(`requests.${GPU}` in hard) ? ['NotTerminating'] : undefined,
            }),
          ]
        : []),
    ],
    spec: randomSpec(dice, namespace, spread),
  };
}
