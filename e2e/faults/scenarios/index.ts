import type { Scenario } from '../episode.ts';
import { CONFIG_SCENARIOS } from './config.ts';
import { DEPENDENCY_SCENARIOS } from './dependencies.ts';
import { DIVISION_SCENARIOS } from './division.ts';
import { EDIT_SCENARIOS } from './edits.ts';
import { FREEZE_SCENARIOS } from './freezes.ts';
import { HOOK_SCENARIOS } from './hooks.ts';
import { OUTAGE_SCENARIOS } from './outages.ts';
import { OVERRIDE_SCENARIOS } from './overrides.ts';
import { ROLLBACK_SCENARIOS } from './rollback.ts';
import { STAGE_SCENARIOS } from './stages.ts';
import { STORAGE_SCENARIOS } from './storage.ts';

/** These play side by side. The restore comes between rounds. */
export const SCENARIOS: Scenario[] = [
  ...DEPENDENCY_SCENARIOS,
  ...OUTAGE_SCENARIOS,
  ...EDIT_SCENARIOS,
  ...OVERRIDE_SCENARIOS,
  ...STAGE_SCENARIOS,
  ...FREEZE_SCENARIOS,
  ...ROLLBACK_SCENARIOS,
  ...CONFIG_SCENARIOS,
  ...HOOK_SCENARIOS,
  ...DIVISION_SCENARIOS,
  ...STORAGE_SCENARIOS,
];
