/** Waits until the pool's API servers are dead and their data is gone. */
export default async function tearDown() {
  await globalThis.stopSkeinPool();
}
