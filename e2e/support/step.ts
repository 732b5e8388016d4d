/** For the checks that run as commands of their own: does one part, and prints that it passed. */
export async function step<T>(what: string, action: () => T | Promise<T>): Promise<T> {
  const startedAt = Date.now();
  const result = await action();
  console.log(`ok  ${what} (${Math.round((Date.now() - startedAt) / 1000)} s)`);
  return result;
}
