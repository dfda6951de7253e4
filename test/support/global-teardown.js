export default async function endRun() {
  try {
    await globalThis.sharedShops.close();
  } finally {
    await globalThis.stopSharedServers?.();
  }
}
