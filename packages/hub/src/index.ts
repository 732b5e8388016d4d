// The hub's pure stages, for tools that explain or preview what it does. The whole planner is large, so it is
// a separate entry point: `@skein/hub/preview`.
export { hasUnwrittenFields } from './decide/defaults/find-filled.ts';
export { allowance } from './decide/freeze/freeze.ts';
export { isRecordOf, readRecord, recordSecrets } from './decide/helm/record.ts';
export { KUBECTL_SCALARS } from './decide/helm/scalars.ts';
export { overridesFor, overridesOf } from './decide/overrides/overrides.ts';
export { admitsNamespace, whyIneligible } from './decide/schedule/eligibility.ts';
export {
  controllerOf,
  homeNamespace,
  isPlaceableType,
  whyNeverPlaced,
  whyNeverSent,
} from './decide/select/placeable.ts';
export { withheldBy } from './decide/select/data-sources.ts';
export { prepareManifest } from './decide/select/prepare.ts';
export { needsServiceAccount } from './decide/select/release.ts';
export { bringsContentsOf, reaches, selectableTypes, selects } from './decide/select/scope.ts';
export { decodeShard } from './state/revisions/shard-codec.ts';
export { readShardBytes } from './state/revisions/shard-secrets.ts';
export { dataSourceKey, withDataOf } from './model/data-source.ts';
export { asBound, expandInline, isSameContent, overlaps } from './model/inline-works.ts';
export { applyChanges, type Change } from './model/json-diff.ts';
export { sentSnapshot } from './model/plan.ts';
export { bindingName } from './model/records.ts';
