export default function stopSharedServers() {
  return globalThis.stopSharedServers?.();
}
