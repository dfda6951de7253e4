import { Module } from '@nestjs/common';
import { BansModule } from '../bans/bans.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { AdminRoomController } from './admin-room.controller.js';
import { Captcha } from './challenges/captcha.js';
import { ChallengeController } from './challenges/challenge.controller.js';
import { Challenges } from './challenges/challenges.js';
import { ProofOfWork } from './challenges/proof-of-work.js';
import { Door } from './door.js';
import { FrontMover } from './front/front-mover.js';
import { JoinCounts } from './front/join-counts.js';
import { Passes } from './passes.js';
import { ROOM_SECRETS } from './room-secrets.js';
import { RoomController } from './room.controller.js';
import { Rooms } from './rooms.js';
import { Tickets } from './tickets.js';
import { Visits } from './visits.js';

@Module({
  imports: [LedgerModule, BansModule, SalesModule],
  controllers: [RoomController, ChallengeController, AdminRoomController],
  providers: [
    ROOM_SECRETS,
    Rooms,
    Visits,
    Tickets,
    Passes,
    Door,
    JoinCounts,
    FrontMover,
    Challenges,
    ProofOfWork,
    Captcha,
  ],
  exports: [Rooms, Visits, Passes, Challenges],
})
export class RoomModule {}
