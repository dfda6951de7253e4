import { Controller, Delete, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes, NeedsRole } from '../admin.guard.js';
import { bearerTokenOf } from '../callers.js';
import { ADMIN_ROLES, type AdminCaller } from '../../http/caller.js';
import { markReplayed } from '../../http/server/json-reply.js';
import { Operation } from '../../http/operation.js';
import { type Page, PageQuery } from '../../http/paging.js';
import { Problem } from '../../http/problems/problem.js';
import { IdParam, JsonBody, QueryOf, retryKeyOf } from '../../http/request.js';
import { choice, named, object, pageSchema, text, time } from '../../http/schemas.js';
import { noteActivity } from './activity-details.js';
import { ACTIVITY_ENTRY_SCHEMA, type ActivityEntry } from './activity-entry.js';
import { ActivityLog } from './activity-log.js';
import { AdminKeys, type KeyView } from './admin-keys.js';
import { ActivityQuery, KEY_ROLES, NewKey } from './key.dto.js';

const KEY_FIELDS = { id: text, name: text, role: choice(KEY_ROLES), createdAt: time };
const KEY_SCHEMA = named('AdminKey', object(KEY_FIELDS));
const NEW_KEY_SCHEMA = named(
  'AdminKeyWithToken',
  object({
    ...KEY_FIELDS,
    token: { ...text, description: 'Shown only here and in a replay: the service keeps just its hash.' },
  }),
);

@ApiTags('Admin: keys')
@AdminRoutes()
@Controller('v1/admin')
export class KeysController {
  constructor(
    private readonly keys: AdminKeys,
    private readonly activity: ActivityLog,
  ) {}

  @Get('me')
  @Operation({
    id: 'getCaller',
    summary: "The caller's name and role. That of `ADMIN_TOKEN` is `owner`",
    reply: object({ name: text, role: choice(ADMIN_ROLES) }),
  })
  me(@Req() request: FastifyRequest): Pick<AdminCaller, 'name' | 'role'> {
    const { name, role } = request.caller as AdminCaller;
    return { name, role };
  }

  @Post('keys')
  @NeedsRole('owner')
  @Operation({
    id: 'createKey',
    summary: 'Makes an admin key',
    status: 201,
    reply: NEW_KEY_SCHEMA,
    retryKey: 'optional',
    refusals: ['invalid_state', 'idempotency_conflict'],
  })
  async create(
    @JsonBody(NewKey) body: NewKey,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<KeyView & { token: string }> {
    const retryKey = retryKeyOf(request);
    const retry = retryKey === undefined ? undefined : { key: retryKey, adminToken: bearerTokenOf(request)! };
    const { key, isReplay } = await this.keys.create(body, retry);
    markReplayed(reply, isReplay);
    return key;
  }

  @Get('keys')
  @NeedsRole('owner')
  @Operation({ id: 'listKeys', summary: 'Admin keys, newest first', reply: pageSchema(KEY_SCHEMA) })
  list(@QueryOf(PageQuery) query: PageQuery): Promise<Page<KeyView>> {
    return this.keys.list(query);
  }

  @Delete('keys/:id')
  @NeedsRole('owner')
  @Operation({ id: 'revokeKey', summary: 'Revokes a key. No instance takes it after the reply', status: 204 })
  async revoke(@IdParam('id', 'key') id: string, @Req() request: FastifyRequest): Promise<void> {
    const key = await this.keys.revoke(id);
    if (!key) throw Problem.notFound('key');
    noteActivity(request, { ...key });
  }

  @Get('activity')
  @Operation({
    id: 'listActivity',
    summary: 'Who changed what through the admin routes, newest first',
    reply: pageSchema(ACTIVITY_ENTRY_SCHEMA),
  })
  listActivity(@QueryOf(ActivityQuery) query: ActivityQuery): Promise<Page<ActivityEntry>> {
    return this.activity.list(query);
  }
}
