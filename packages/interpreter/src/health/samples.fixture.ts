import type { KubeObject } from '@skein/kube';

/** Conditions from words such as `Ready=False:Broken@1`: the type, the status, the reason and the generation. */
export function conditions(...texts: string[]): { conditions: object[] } {
  return {
    conditions: texts.map((text) => {
      const [, type, status, reason, generation] = /^([^=]+)=(\w+)(?::(\w+))?(?:@(\d+))?$/.exec(text) ?? [];
      return { type, status, reason, observedGeneration: generation && Number(generation) };
    }),
  };
}

/** An object of a `group/Kind`, at generation 2. */
export function sample(groupKind: string, status?: unknown, spec: object = {}): KubeObject {
  const [group, kind = ''] = groupKind.split('/');
  return { apiVersion: `${group}/v1`, kind, metadata: { name: 'one', generation: 2 }, spec, status };
}
