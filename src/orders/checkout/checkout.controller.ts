import { Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { noteActivity } from '../../auth/admin-keys/activity-details.js';
import { ActivityLog } from '../../auth/admin-keys/activity-log.js';
import { type CrowdCall, CrowdRoute } from '../../http/crowd/crowd-route.js';
import { Operation } from '../../http/operation.js';
import { Problem } from '../../http/problems/problem.js';
import { CHECKOUT_SCHEMA } from './checkout-replies.js';
import { NewCheckout } from './checkout.dto.js';
import { Checkouts } from './checkouts.js';

const OPERATION = 'startCheckout';

/** Every winner may come this way, so it is a crowd route. */
@ApiTags('Admin: orders')
@Controller('v1/admin/orders/:orderId/checkout')
export class CheckoutController {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly activity: ActivityLog,
  ) {}

  @Post()
  @CrowdRoute({ caller: 'shop', body: NewCheckout })
  @Operation({
    id: OPERATION,
    summary: "Binds an order or its whole cart to the store's checkout, and says what to charge",
    description:
      'Call it before you take money. The same `reference` again checks everything anew, so call once more just before you charge. The order must be unpaid, or free. A call that changes nothing has `Idempotent-Replayed: true`.',
    reply: CHECKOUT_SCHEMA,
    refusals: ['in_checkout', 'invalid_state'],
  })
  start(call: CrowdCall<{ orderId: string }, NewCheckout>): Promise<void> {
    const { request, body } = call;
    // The buyer's id stays out of the log, where erasing would have to find it.
    noteActivity(request, { reference: body.reference, replaces: body.replaces, holdSeconds: body.holdSeconds });
    return this.activity.logAndSend(OPERATION, call, 200, async () => {
      const outcome = await this.checkouts.start(request.params.orderId, body);
      if (outcome instanceof Problem) throw outcome;
      return { view: outcome.checkout, isChanged: outcome.isChanged };
    });
  }
}
