import { Injectable } from '@nestjs/common';
import { EventBus, type ID, RequestContext, VendureEvent } from '@vendure/core';
import { Database } from './database.js';
import { Task } from './entities.js';

/** Only saves the wait for the next round: Vendure's events are lost in a crash, and the task is not. */
export class TaskAdded extends VendureEvent {
  constructor(readonly ctx: RequestContext) {
    super();
  }
}

@Injectable()
export class Tasks {
  constructor(
    private readonly database: Database,
    private readonly events: EventBus,
  ) {}

  async add(ctx: RequestContext, orderId: ID, refusedCheckoutId: string | null = null): Promise<void> {
    await this.database.of(ctx, Task).insert({ orderId, refusedCheckoutId, dueAtMs: 0 });
    await this.events.publish(new TaskAdded(ctx));
  }
}
