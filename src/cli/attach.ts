import { readEnvironment } from '../config/environment.js';
import { Settings } from '../config/settings.js';
import { attachEmbedded } from '../embedded/index.js';
import { say } from './output.js';

/** Runs `work` with settings that name the servers, also if they are embedded ones that are not running now. */
export async function withServers<T>(work: (settings: Settings) => Promise<T>): Promise<T> {
  const environment = readEnvironment();
  const attachment = await attachEmbedded(new Settings(environment), say);
  try {
    return await work(new Settings({ ...environment, ...attachment.environment }));
  } finally {
    await attachment.stop();
  }
}
