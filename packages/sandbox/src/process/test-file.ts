/** What the test environment shares with the sandbox, for one spec file. Jest runs many files in one process. */
export interface TestFile {
  /** The socket of the pool of API servers, if the file may borrow from one. */
  readonly pool: string | undefined;
  /** Each `ManagedProcess`. The environment prints their logs after a failure, and kills them when the file has ended. */
  readonly processes: Set<unknown>;
  /** The environment then calls these, in order. */
  readonly afterwards: (() => unknown)[];
}

/** `undefined` outside a test. */
export function testFile(): TestFile | undefined {
  return (globalThis as { skeinTestFile?: TestFile }).skeinTestFile;
}
