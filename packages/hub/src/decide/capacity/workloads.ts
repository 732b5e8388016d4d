// Which of a placement's objects run pods, and what an agent must know of each to estimate its room.
import { groupKindOfKey, shortHash } from '@skein/common';
import {
  canonicalJson,
  getAt,
  groupOf,
  isRecord,
  matchesLabels,
  parseJson,
  type KubeObject,
  type LabelSelector,
} from '@skein/kube';
import type { Question } from '../../model/capacity.ts';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize, MemoTable } from '../../model/memoize.ts';
import type { Selection } from '../../model/selection.ts';
import type { KindRules } from '../hooks/hooks.ts';
import { applyOverrides, overridesDigest, overridesOf } from '../overrides/overrides.ts';

/** An object with replicas and a pod template, as one cluster gets it. */
export interface Workload {
  question: Question;
  /** As its manifest has them. A divided object's are a placeholder. */
  replicas: number;
  /** Whether it requests anything, or is particular about its nodes. */
  hasNeeds: boolean;
}

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const POD_FIELDS = [
  'resources',
  'overhead',
  'hostNetwork',
  'nodeName',
  'nodeSelector',
  'tolerations',
  'runtimeClassName',
  'priorityClassName',
  'activeDeadlineSeconds',
];

type Fields = Record<string, unknown>;

function recordsAt(value: unknown, path: string): Fields[] {
  const found = getAt(value, path);
  return Array.isArray(found) ? found.filter(isRecord) : [];
}

function hasFields(value: unknown): boolean {
  return isRecord(value) && Object.keys(value).length > 0;
}

/** The member's labels of a namespace are not known here, so a selector is taken to match. */
function coversNamespace({ namespaces, namespaceSelector }: Fields, namespace: string): boolean {
  return (
    isRecord(namespaceSelector) ||
    !Array.isArray(namespaces) ||
    namespaces.length === 0 ||
    namespaces.includes(namespace)
  );
}

/** The node labels under which the template's required anti-affinity keeps its own pods apart. */
function labelsThatSeparate(template: unknown, namespace: string): string[] {
  const labels = getAt(template, '/metadata/labels') as Record<string, string> | undefined;
  return recordsAt(template, `/spec/affinity/podAntiAffinity/${REQUIRED}`)
    .filter(({ labelSelector }) => isRecord(labelSelector) && matchesLabels(labelSelector as LabelSelector, labels))
    .filter((term) => coversNamespace(term, namespace))
    .map(({ topologyKey }) => String(topologyKey));
}

function toWorkload(key: string, object: KubeObject, replicas: number, templatePath: string): Workload | undefined {
  const template = getAt(object, templatePath);
  const spec = getAt(template, '/spec');
  // Only what decides scheduling is sent, since a cluster that is asked may never be chosen.
  const [containers = [], initContainers = []] = ['/containers', '/initContainers'].map((path) =>
    recordsAt(spec, path).map(({ resources, restartPolicy, ports }) => ({ resources, restartPolicy, ports })),
  );
  if (!isRecord(spec) || containers.length === 0) return undefined;
  const required = getAt(spec, `/affinity/nodeAffinity/${REQUIRED}`);
  const podJson = canonicalJson({
    ...Object.fromEntries(POD_FIELDS.map((field) => [field, spec[field]])),
    containers,
    initContainers,
    affinity: { nodeAffinity: { [REQUIRED]: required } },
  });
  const { namespace = '', name } = object.metadata;
  const kind = ['', 'apps', 'batch'].includes(groupOf(object.apiVersion)) ? object.kind : '';
  const onePer = labelsThatSeparate(template, namespace);
  const needs = [...containers, ...initContainers, spec].map((each) => each.resources);
  return {
    question: {
      key,
      digest: shortHash(JSON.stringify([key, podJson, onePer]), 16),
      namespace,
      kind,
      name,
      podJson,
      onePer,
    },
    replicas,
    hasNeeds: [...needs, spec['nodeSelector'], required].some(hasFields),
  };
}

/** The manifests that may have a pod template, in the order of their keys. */
export const workloadCandidates = memoize(({ manifests }: Selection): Manifest[] =>
  [...manifests.values()].filter(({ json }) => json.includes('"containers":')).sort((a, b) => (a.key < b.key ? -1 : 1)),
);

const known = new MemoTable<object, { is: Workload | undefined }>();

export interface WorkloadInput {
  key: string;
  /** A manifest of the hub's, or one that a cluster was sent. */
  content: { json: string };
  divided: boolean;
  overrides: readonly ClusterOverride[];
  kinds: KindRules;
}

/** `undefined` for an object that has no replicas, or that the overrides omit or cannot be applied to. */
export function readWorkload({ key, content, divided, overrides, kinds }: WorkloadInput): Workload | undefined {
  const templatePath = kinds.podTemplatePath(groupKindOfKey(key));
  const id = `${divided} ${templatePath} ${overridesDigest(overrides)}`;
  const read = (): Workload | undefined => {
    const source = parseJson<KubeObject>(content.json);
    try {
      const object = applyOverrides(source, overridesOf(overrides, source), false);
      const replicas = object && (divided ? 1 : kinds.withoutHooks(object).replicas(object)?.replicas);
      return object && replicas !== undefined ? toWorkload(key, object, replicas, templatePath) : undefined;
    } catch {
      // Rendering meets the same error, and reports it for the cluster that it concerns.
      return undefined;
    }
  };
  const found = known.get(content, id) ?? { is: read() };
  known.set(content, id, found);
  return found.is;
}
