import { Controller, Get, Req, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '../http/problems/problem.js';
import { sendPage } from './built-pages.js';

export const ASSETS_PATH = '/admin/assets/';

/** Every address under /admin gets the one page, which routes in the browser. The page itself holds no data. */
@ApiExcludeController()
@Controller('admin')
export class DashboardController {
  @Get(['', '*'])
  page(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (request.url.startsWith(ASSETS_PATH)) throw Problem.notFound('file');
    return sendPage('admin', reply);
  }
}
