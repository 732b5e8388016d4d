import { afterAll, beforeAll } from '@jest/globals';
import {
  startControlPlane,
  startFleet,
  type ControlPlane,
  type ControlPlaneOptions,
  type Fleet,
  type FleetOptions,
} from '@skein/sandbox';
import { PROGRAMS } from './paths.ts';

const START_TIMEOUT_MS = 240_000;

export type TestFleetOptions = Partial<FleetOptions>;

/** A fleet of the built programs, with a proxy between each agent and the hub. The caller stops it. */
export function startTestFleet(options: TestFleetOptions = {}): Promise<Fleet> {
  return startFleet({ programs: PROGRAMS, proxied: true, ...options });
}

/** Starts something before the tests of this file or `describe`, and stops it after. The result stands in for it. */
function shared<T extends { stop(): Promise<void> }>(start: () => Promise<T>): T {
  let started: T | undefined;
  beforeAll(async () => void (started = await start()), START_TIMEOUT_MS);
  afterAll(() => started?.stop());
  return new Proxy({} as T, {
    get(_, key) {
      if (!started) throw new Error(`${String(key)} was read outside a test, or the start failed`);
      const value: unknown = Reflect.get(started, key);
      return typeof value === 'function' ? value.bind(started) : value;
    },
  });
}

/** One fleet for all tests of a file. Call it at the top level, and use the result inside tests and hooks. */
export function useFleet(options?: TestFleetOptions): Fleet {
  return shared(() => startTestFleet(options));
}

/** As {@link useFleet}, for a lone control plane. */
export function useControlPlane(options?: ControlPlaneOptions): ControlPlane {
  return shared(() => startControlPlane(options));
}
