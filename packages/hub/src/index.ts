// The hub's pure stages, for tools that explain or preview what it does.
export { hasUnwrittenFields } from './defaults/find-filled.ts';
export { overridesFor, overridesOf } from './generate/overrides.ts';
export { preview, type Preview, type PreviewInput } from './preview.ts';
export { admitsNamespace, whyIneligible } from './schedule/eligibility.ts';
export { controllerOf, homeNamespace, isPlaceableType, whyNeverPlaced, whyNeverSent } from './select/placeable.ts';
export { prepareManifest } from './select/prepare.ts';
export { bringsContentsOf, reaches, selectableTypes, selects } from './select/scope.ts';
export { decodeShard } from './snapshot/shard-codec.ts';
export { readShardBytes } from './snapshot/shard-secrets.ts';
export { applyChanges, type Change } from './generate/json-diff.ts';
export { bindingName } from './stores.ts';

// What the hub stores of itself, for tools that back it up, restore it and rotate its CA.
export { decodeIdentity, IDENTITY_SECRET, identitySecret, newAuthority, type Identity } from './identity/identity.ts';
export { installCrd, wantedCrds } from './install/crds.ts';
