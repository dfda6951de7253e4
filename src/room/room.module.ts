import { Module } from '@nestjs/common';
import { BansModule } from '../bans/bans.module.js';
import { PeopleModule } from '../people/people.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { AdminRoomController, RoomController } from './room.controller.js';
import { Captcha } from './challenges/captcha.js';
import { ChallengeController } from './challenges/challenge.controller.js';
import { Challenges } from './challenges/challenges.js';
import { Door } from './door.js';
import { FrontMover } from './front/front-mover.js';
import { JoinCounts } from './front/join-counts.js';
import { JoinRequests } from './join-requests.js';
import { Passes } from './passes.js';
import { ROOM_SECRETS } from './room-secrets.js';
import { Rooms } from './rooms.js';
import { Tickets } from './tickets.js';
import { Visits } from './visits.js';

@Module({
  imports: [BansModule, PeopleModule, SalesModule],
  controllers: [RoomController, ChallengeController, AdminRoomController],
  providers: [
    ROOM_SECRETS,
    Rooms,
    Visits,
    Tickets,
    Passes,
    Door,
    JoinCounts,
    JoinRequests,
    FrontMover,
    Challenges,
    Captcha,
  ],
  exports: [JoinRequests, Rooms, Visits, Passes, Challenges],
})
export class RoomModule {}
