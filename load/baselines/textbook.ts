// The usual design: a Nest guard and pipe, a Lua decrement, then one BullMQ job and one INSERT for each order.
import 'reflect-metadata';
import {
  BadRequestException,
  Body,
  type CanActivate,
  ConflictException,
  Controller,
  type ExecutionContext,
  Module,
  Param,
  type PipeTransform,
  Post,
  Req,
  UnauthorizedException,
  UseGuards,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { Queue, Worker } from 'bullmq';
import { IsInt, IsString, Length, Max, Min, validate } from 'class-validator';
import type { FastifyRequest } from 'fastify';
import { Redis } from 'ioredis';
import { buyerOf, insertOrder, listen, newOrder, openDatabase, type Order, type SaleDefinition } from './common.js';

// Enough INSERTs at once for MySQL to commit them in groups.
const WORKER_CONCURRENCY = 32;

const RESERVE_LUA = `
  local stock, buyers, buyer, key, quantity = KEYS[1], KEYS[2], ARGV[1], ARGV[2], tonumber(ARGV[3])
  local earlier = redis.call('HGET', buyers, buyer)
  if earlier then return earlier == key and 'repeat' or 'limit_reached' end
  if tonumber(redis.call('GET', stock) or 0) < quantity then return 'sold_out' end
  redis.call('DECRBY', stock, quantity)
  redis.call('HSET', buyers, buyer, key)
  return 'reserved'`;

interface OrderJob {
  order: Order;
  key: string;
}

type BuyerRequest = FastifyRequest<{ Headers: { 'idempotency-key'?: string } }> & { buyerId: string };

const connect = (): Redis => new Redis(process.env.REDIS_URL ?? '', { maxRetriesPerRequest: null });
const redis = connect();
const reserveSha = (await redis.script('LOAD', RESERVE_LUA)) as string;
const pool = await openDatabase(WORKER_CONCURRENCY);
const queue = new Queue<OrderJob>('orders', { connection: connect(), defaultJobOptions: { removeOnComplete: true } });

new Worker<OrderJob>('orders', ({ data }) => insertOrder(pool, data.order, data.key), {
  connection: connect(),
  concurrency: WORKER_CONCURRENCY,
}).on('failed', (_job, error) => console.error(error));

class PurchaseBody {
  @IsString()
  @Length(1, 64)
  sku!: string;

  @IsInt()
  @Min(1)
  @Max(10_000)
  quantity = 1;
}

class BuyerGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<BuyerRequest>();
    const buyerId = buyerOf(request.headers.authorization);
    if (!buyerId) throw new UnauthorizedException();
    request.buyerId = buyerId;
    return true;
  }
}

/** Nest's ValidationPipe without class-transformer, which would only make it slower. */
class PurchasePipe implements PipeTransform {
  async transform(value: object): Promise<PurchaseBody> {
    const body = Object.assign(new PurchaseBody(), value);
    const errors = await validate(body, { whitelist: true, forbidNonWhitelisted: true });
    if (errors.length > 0) throw new BadRequestException(errors);
    return body;
  }
}

@Controller('v1')
class ShopController {
  @Post('admin/sales')
  async openSale(@Body() sale: SaleDefinition): Promise<SaleDefinition> {
    await redis.set(`stock:${sale.id}:${sale.items[0].sku}`, sale.items[0].stock);
    return sale;
  }

  @Post('sales/:saleId/orders')
  @UseGuards(BuyerGuard)
  async buy(
    @Param('saleId') saleId: string,
    @Body(PurchasePipe) { sku, quantity }: PurchaseBody,
    @Req() { buyerId, headers }: BuyerRequest,
  ): Promise<Order> {
    const key = headers['idempotency-key'] ?? '';
    const code = await redis.evalsha(
      reserveSha,
      2,
      `stock:${saleId}:${sku}`,
      `buyers:${saleId}`,
      buyerId,
      key,
      quantity,
    );
    if (code !== 'reserved') throw new ConflictException({ code });
    const order = newOrder({ saleId, buyerId, sku }, quantity);
    await queue.add('store', { order, key });
    return order;
  }
}

@Module({ controllers: [ShopController] })
class ShopModule {}

const app = await NestFactory.create<NestFastifyApplication>(ShopModule, new FastifyAdapter(), { logger: false });
await app.init();
await listen(app.getHttpAdapter().getInstance());
