export { hubAccountsOf } from './authorizer.ts';
export { API_SERVER_NAME } from './credentials.ts';
export { keysSecretName, readKeys, type Keys } from './keys.ts';
