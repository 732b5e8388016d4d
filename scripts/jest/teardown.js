/** Waits until the API servers of the run's own pool are dead and their data is gone. */
export default async function tearDown() {
  await globalThis.stopSkeinPool?.();
}
