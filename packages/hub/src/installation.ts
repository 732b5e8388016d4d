// What the hub stores of itself, for tools that back it up, restore it and rotate its CA. This is a separate entry
// point, because it brings the X.509 library, which would slow the start of every other verb.
export { decodeIdentity, IDENTITY_SECRET, identitySecret, newAuthority, type Identity } from './model/identity.ts';
export { installCrd, wantedCrds, whenEstablished } from './state/installation/crds.ts';
