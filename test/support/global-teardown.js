export default async function endRun() {
  try {
    await globalThis.sharedShop.close();
  } finally {
    await globalThis.stopSharedServers?.();
  }
}
