import { Injectable } from '@nestjs/common';
import { Pulse } from '../expiry/pulse.js';
import { Ids } from '../ids/ids.js';
import { Ledger } from '../ledger/ledger.js';
import { RedisConnection } from '../redis/redis-connection.js';
import { SingleFlight } from '../runtime/single-flight.js';

/** Whether this process can take purchases. No single sale has a say in it. */
@Injectable()
export class Readiness {
  isStopping = false;
  private readonly pings = new SingleFlight<boolean>();

  constructor(
    private readonly redis: RedisConnection,
    private readonly ids: Ids,
    private readonly ledger: Ledger,
    private readonly pulse: Pulse,
  ) {}

  isRedisUp(): Promise<boolean> {
    return this.pings.run('', () =>
      this.redis
        .call((client) => client.ping())
        .then(
          () => true,
          () => false,
        ),
    );
  }

  /** Why not, or undefined if it is ready. */
  async obstacle(): Promise<string | undefined> {
    if (this.isStopping) return 'This instance is stopping.';
    if (!this.ledger.canAcknowledge) return 'MySQL is down, and ORDER_ACK needs it.';
    if (this.pulse.isCutOff) return 'This instance cannot write to MySQL, and others can.';
    if (!this.ids.usable) return 'The lease on order ids ran out while MySQL was down.';
    return (await this.isRedisUp()) ? undefined : 'Redis does not answer.';
  }
}
