import { signBuyerToken } from '../auth/token-verifier.js';
import { readEnvironment } from '../config/environment.js';
import { Settings } from '../config/settings.js';
import { readStoredEnvironment } from '../embedded/index.js';
import { print } from './output.js';

export function token(buyerId: string): number {
  const environment = readEnvironment();
  const { jwt } = new Settings({ ...environment, ...readStoredEnvironment(new Settings(environment)) });
  print(signBuyerToken(buyerId, jwt));
  return 0;
}
