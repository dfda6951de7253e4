import { Injectable } from '@nestjs/common';
import {
  ConfigService,
  type Order,
  type PriceCalculationResult,
  type ProductVariant,
  type RequestContext,
  roundMoney,
  TaxRateService,
} from '@vendure/core';
import currencies from 'currency-codes';
import { Database } from '../database.js';
import { WonLine } from '../entities.js';
import { Refusal } from '../flashsale.js';

export const QUANTITY_IS_FIXED = 'The quantity of an item from a flash sale cannot be changed.';

/** flashsale counts in a currency's minor unit, and Vendure with one precision for all currencies. */
function toVendureMoney(amount: number, currency: string, precision: number): number {
  const shift = precision - (currencies.code(currency)?.digits ?? 2);
  const converted = shift < 0 ? amount / 10 ** -shift : amount * 10 ** shift;
  if (Number.isInteger(converted)) return converted;
  throw new Refusal('invalid_state', `This price in ${currency} has more decimals than the shop can charge.`);
}

@Injectable()
export class Prices {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigService,
    private readonly taxRates: TaxRateService,
  ) {}

  /** Vendure asks whenever a line changes, also where it asks no interceptor, as when an administrator modifies an order. */
  async ofWonLine(
    ctx: RequestContext,
    order: Order,
    flashsaleOrderId: string,
    variant: ProductVariant,
    quantity: number,
  ): Promise<PriceCalculationResult | undefined> {
    const won = await this.database.of(ctx, WonLine).findOneBy({ orderId: order.id, flashsaleOrderId });
    if (!won) return undefined;
    if (quantity > won.quantity - won.cancelled) throw new Refusal('invalid_state', QUANTITY_IS_FIXED);
    if (won.currency !== String(order.currencyCode)) {
      throw new Refusal('invalid_state', `An item from this flash sale can only be bought in ${won.currency}.`);
    }
    const price = toVendureMoney(won.unitPrice, won.currency, this.config.entityOptions.moneyStrategy.precision ?? 2);
    const { pricesIncludeTax, defaultTaxZone } = ctx.channel;
    if (!pricesIncludeTax || variant.listPriceIncludesTax) return { price, priceIncludesTax: pricesIncludeTax };
    // The shop takes its home tax out of this buyer's prices.
    const homeRate = await this.taxRates.getApplicableTaxRate(ctx, defaultTaxZone, variant.taxCategory);
    return { price: roundMoney(homeRate.netPriceOf(price)), priceIncludesTax: false };
  }
}
