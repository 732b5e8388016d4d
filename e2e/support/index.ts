export {
  consistently,
  countWrites,
  eventually,
  reservePort,
  scratchDirectory,
  startControlPlane,
  TcpProxy,
  totalWrites,
  type ControlPlane,
  type Fleet,
  type Member,
} from '@skein/sandbox';
export * from './commands.ts';
export * from './fixtures.ts';
export * from './fleet.ts';
export * from './intent.ts';
export * from './marker.ts';
export * from './metrics.ts';
export * from './objects.ts';
export * from './paths.ts';
export * from './quiet.ts';
