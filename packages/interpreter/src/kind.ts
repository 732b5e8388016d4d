import { BUILT_IN } from './builtin/index.ts';
import type { Scale, StatusShape } from './contract.ts';
import { genericMeaning } from './generic.ts';
import type { Hooks, Meaning } from './meaning.ts';

/** All that is known of one kind, with the winner of each operation chosen. */
export interface Kind {
  paths: readonly string[];
  shape: StatusShape;
  builtIn: boolean;
  /** Its aggregation writes the hub's generations itself. */
  setsGenerations: boolean;
  meaning: Meaning;
  /** Where there is one, it goes before `meaning`. */
  hooks: Partial<Hooks>;
}

const DEFAULT_PATHS = ['/status'];
const DEFAULT_SHAPE: StatusShape = { subresource: true, openConditions: false };

export function resolveKind(groupKind: string, scale: Scale | undefined, shape: StatusShape = DEFAULT_SHAPE): Kind {
  const builtIn = BUILT_IN.get(groupKind);
  return {
    paths: DEFAULT_PATHS,
    shape,
    builtIn: builtIn !== undefined,
    setsGenerations: builtIn?.aggregate !== undefined,
    meaning: { ...genericMeaning('/status', scale, shape.openConditions), ...builtIn },
    hooks: {},
  };
}
