import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { RoomFigures } from '../client/room-resources.js';
import { Operation } from '../http/operation.js';
import { SaleId } from '../http/request.js';
import { roomIn } from './room-problems.js';
import { ROOM_FIGURES_SCHEMA, roomFigures } from './room-view.js';
import { Rooms } from './rooms.js';

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/room')
export class AdminRoomController {
  constructor(private readonly rooms: Rooms) {}

  @Get()
  @Operation({
    id: 'getRoomFigures',
    summary: 'How many wait in the room, have been let in, and have come',
    reply: ROOM_FIGURES_SCHEMA,
  })
  async figures(@SaleId() saleId: string): Promise<RoomFigures> {
    return roomFigures(roomIn(await this.rooms.read(saleId)));
  }
}
