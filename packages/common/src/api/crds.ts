import type { KubeObject, ResourceRef } from '@skein/kube';
import { versionOf } from '@skein/kube';
import { GROUP } from './names.ts';
import * as kinds from './kinds.ts';
import { memberClusterDefinition } from './member-cluster.ts';
import { placementBindingDefinition } from './placement-binding.ts';
import { clusterPlacementDefinition, placementDefinition } from './placement.ts';
import { resourceInterpreterDefinition } from './resource-interpreter.ts';
import { resourceSnapshotDefinition } from './resource-snapshot.ts';
import { resourceTypeDefinition } from './resource-type.ts';
import type { Column, KindDefinition } from './schema.ts';
import { workDefinition } from './work.ts';

const AGE: Column = ['Age', 'date', '.metadata.creationTimestamp'];

function toCrd({ apiVersion, kind, plural, namespaced }: ResourceRef, definition: KindDefinition): KubeObject {
  const { description, spec, status, columns, shortNames, root } = definition;
  const required = spec && !('default' in spec) ? ['spec'] : undefined;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames, categories: ['skein'] },
      versions: [
        {
          name: versionOf(apiVersion),
          served: true,
          storage: true,
          subresources: status ? { status: {} } : undefined,
          additionalPrinterColumns: [...columns, AGE].map(([name, type, jsonPath, wide]) => ({
            name,
            type,
            jsonPath,
            priority: wide ? 1 : undefined,
          })),
          schema: { openAPIV3Schema: { type: 'object', description, properties: { spec, status }, required, ...root } },
        },
      ],
    },
  };
}

export function customResourceDefinitions(): KubeObject[] {
  return [
    toCrd(kinds.PLACEMENTS, placementDefinition),
    toCrd(kinds.CLUSTER_PLACEMENTS, clusterPlacementDefinition),
    toCrd(kinds.MEMBER_CLUSTERS, memberClusterDefinition),
    toCrd(kinds.RESOURCE_INTERPRETERS, resourceInterpreterDefinition),
    toCrd(kinds.RESOURCE_TYPES, resourceTypeDefinition),
    toCrd(kinds.RESOURCE_SNAPSHOTS, resourceSnapshotDefinition),
    toCrd(kinds.PLACEMENT_BINDINGS, placementBindingDefinition),
    toCrd(kinds.WORKS, workDefinition),
  ];
}
