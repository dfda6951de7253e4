import { Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Buyer, BuyerRoutes } from '../../auth/buyer.guard.js';
import { Bans } from '../../bans/bans.js';
import type { Access } from '../../client/resources.js';
import type { BuyerCaller } from '../../http/caller.js';
import { Operation } from '../../http/operation.js';
import { JsonBody, SaleId } from '../../http/request.js';
import * as schema from '../../http/schemas.js';
import { Ledger } from '../../ledger/ledger.js';
import { saleScript } from '../../ledger/sale-script.js';
import { People } from '../../people/people.js';
import type { Person } from '../../people/person.js';
import { CodeField } from '../../room/room.dto.js';
import { isoTime } from '../../runtime/iso-time.js';
import { NO_SALE } from '../../sales/sales.js';
import { Gate } from './gate.js';

const READ_OBJECTION = saleScript(import.meta.url, 'read-objection');

const ACCESS_SCHEMA = schema.named(
  'Access',
  schema.object({
    startsAt: { ...schema.nullable(schema.time), description: 'From when this buyer may buy. Null if they may not.' },
    codeAccepted: { ...schema.boolean, description: "The code is a rule's, or a personal one that is free or theirs." },
  }),
);

class AccessQuestion {
  @CodeField()
  code?: string;
}

@ApiTags('Sales')
@BuyerRoutes()
@Controller('v1/sales/:saleId/access')
export class AccessController {
  constructor(
    private readonly gate: Gate,
    private readonly people: People,
    private readonly bans: Bans,
    private readonly ledger: Ledger,
  ) {}

  @Post()
  @Operation({
    id: 'checkAccess',
    summary: 'From when this buyer may buy, and whether their code is good',
    description: 'It changes nothing, but counts wrong codes as a purchase does.',
    status: 200,
    reply: ACCESS_SCHEMA,
  })
  async check(
    @Buyer() { buyerId, claims }: BuyerCaller,
    @SaleId() saleId: string,
    @JsonBody(AccessQuestion, { required: false }) { code }: AccessQuestion,
  ): Promise<Access> {
    const { definition, status } = this.gate.current(saleId) ?? (await this.gate.renew(saleId));
    if (!definition || definition.sale.visibility === 'hidden') throw NO_SALE;
    const { sale } = definition;
    const { fromMs, person, codeAccepted } = await this.people.checkedVerdictOf(saleId, sale, {
      buyerId,
      claims,
      code,
    });
    const isOver = status === 'ended' || status === 'closed';
    if (fromMs === undefined || isOver || this.bans.has(buyerId)) return { startsAt: null, codeAccepted };
    const isBarred = (person !== undefined || sale.line !== 'off') && (await this.isBarred(saleId, buyerId, person));
    return { startsAt: isBarred ? null : isoTime(fromMs), codeAccepted };
  }

  private async isBarred(saleId: string, buyerId: string, person?: Person): Promise<boolean> {
    const answer = await this.ledger.run(saleId, READ_OBJECTION, [buyerId, person ? JSON.stringify(person) : '']);
    const [refusal] = answer?.values ?? ['ended'];
    return refusal !== '' && refusal !== 'edited';
  }
}
