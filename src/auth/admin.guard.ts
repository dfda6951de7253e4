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
import { type AdminRole, CallerCheck, isRead } from '../http/caller.js';
import { requestOf } from '../http/request.js';

const NEEDED_ROLE = Symbol('needed role');

@Injectable()
class AdminGuard implements CanActivate {
  constructor(
    private readonly callers: CallerCheck,
    private readonly reflector: Reflector,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const needed =
      this.reflector.getAllAndOverride<AdminRole | undefined>(NEEDED_ROLE, [
        context.getHandler(),
        context.getClass(),
      ]) ?? (isRead(request) ? 'viewer' : 'operator');
    await this.callers.admit(request, needed);
    return true;
  }
}

/** For a controller of admin routes. A viewer may GET, and the rest needs an operator, unless `NeedsRole` differs. */
export function AdminRoutes(): ClassDecorator {
  return applyDecorators(UseGuards(AdminGuard), ApiBearerAuth('admin'));
}

export function NeedsRole(role: AdminRole): ClassDecorator & MethodDecorator {
  return applyDecorators(SetMetadata(NEEDED_ROLE, role), ApiExtension('x-role', role));
}
