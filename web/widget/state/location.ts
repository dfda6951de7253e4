import type { Location } from '../../../src/client/index.js';
import { Stopped } from './challenges.js';

// The browser's own timeout does not count the wait for the buyer's permission.
const PATIENCE_MS = 15_000;

export function locate(): Promise<Location> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Stopped('no_location'));
    setTimeout(giveUp, PATIENCE_MS);
    const onPosition: PositionCallback = ({ coords }) => resolve({ lat: coords.latitude, lng: coords.longitude });
    navigator.geolocation.getCurrentPosition(onPosition, giveUp, { maximumAge: 60_000 });
  });
}
