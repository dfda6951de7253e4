/** Set by environment.js. Jest gives each file fresh modules, so this has to live outside them. */
const { keepInWorker } = globalThis as { keepInWorker?: <T>(key: string, make: () => T) => T };

/** A value that is slow to make, shared by the files of one worker. It must hold no timer, socket or state of a test. */
export function oncePerWorker<T>(key: string, make: () => T): T {
  return keepInWorker ? keepInWorker(key, make) : make();
}
