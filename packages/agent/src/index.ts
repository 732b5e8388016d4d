export { Agent, type AgentOptions } from './agent.ts';
export { join } from './identity/membership.ts';
export { dialHub, type Trust } from './identity/dial.ts';
export { reconnectDelayMs } from './link/hub-link.ts';
export { PodServer, type Answerer } from './pods/pod-server.ts';
export type { HookLeaf, Region, Write } from './region/region.ts';
