import { Module } from '@nestjs/common';
import { SalesModule } from '../sales/sales.module.js';
import { InvitationLists } from './invitation-lists.js';
import { InvitationsController } from './invitations.controller.js';
import { Invitations } from './invitations.js';
import { People } from './people.js';

@Module({
  imports: [SalesModule],
  controllers: [InvitationsController],
  providers: [InvitationLists, Invitations, People],
  exports: [Invitations, People],
})
export class PeopleModule {}
