import {
  applyDecorators,
  type CanActivate,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ApiBearerAuth, ApiExtension } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { type AdminRole, includesRole, UNKNOWN_ADMIN } from '../http/caller.js';
import { Problem } from '../http/problems/problem.js';
import { requestOf } from '../http/request.js';
import { AdminTokens } from './admin-tokens.js';
import { bearerTokenOf } from './bearer.js';

const NEEDED_ROLE = Symbol('needed role');

@Injectable()
class AdminGuard implements CanActivate {
  constructor(
    private readonly tokens: AdminTokens,
    private readonly reflector: Reflector,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const needed =
      this.reflector.getAllAndOverride<AdminRole | undefined>(NEEDED_ROLE, [
        context.getHandler(),
        context.getClass(),
      ]) ?? (request.method === 'GET' || request.method === 'HEAD' ? 'viewer' : 'operator');
    await requireRole(this.tokens, request, needed);
    return true;
  }
}

/** The guard's check, which `Callers` makes for a crowd route. */
export async function requireRole(tokens: AdminTokens, request: FastifyRequest, needed: AdminRole): Promise<void> {
  const token = bearerTokenOf(request);
  const caller = token === undefined ? undefined : await tokens.callerOf(token);
  if (!caller) throw UNKNOWN_ADMIN;
  request.caller = caller;
  if (includesRole(caller.role, needed)) return;
  throw new Problem('forbidden', `This needs ${needed === 'owner' ? 'ADMIN_TOKEN' : `the ${needed} role`}.`).coded(
    needed === 'owner' ? 'needs_admin_token' : 'needs_role',
  );
}

/** For a controller of admin routes. A viewer may GET, and the rest needs an operator, unless `NeedsRole` differs. */
export function AdminRoutes(): ClassDecorator {
  return applyDecorators(UseGuards(AdminGuard), ApiBearerAuth('admin'));
}

export function NeedsRole(role: AdminRole): ClassDecorator & MethodDecorator {
  return applyDecorators(SetMetadata(NEEDED_ROLE, role), ApiExtension('x-role', role));
}
