import { Ledger1798156800000 } from './1798156800000-ledger.js';
import { Integrations1798156820000 } from './1798156820000-integrations.js';
import { Operations1798156830000 } from './1798156830000-operations.js';
import { Fairness1798156840000 } from './1798156840000-fairness.js';
import { ProviderPayments1798156850000 } from './1798156850000-provider-payments.js';
import { Formats1798156860000 } from './1798156860000-formats.js';
import { CancelReason1798156870000 } from './1798156870000-cancel-reason.js';
import { SaleRules1798156880000 } from './1798156880000-sale-rules.js';
import { HistoryMarks1798156890000 } from './1798156890000-history-marks.js';
import { PartialRefunds1798156900000 } from './1798156900000-partial-refunds.js';
import { OperatorRecords1798156910000 } from './1798156910000-operator-records.js';
import { RoomsAndRehearsals1798156920000 } from './1798156920000-rooms-and-rehearsals.js';
import { WaitingRoom1798157000000 } from './1798157000000-waiting-room.js';
import { RequestIds1798157100000 } from './1798157100000-request-ids.js';
import { PaymentRemnants1798157200000 } from './1798157200000-payment-remnants.js';
import { WebhookOptions1798157300000 } from './1798157300000-webhook-options.js';
import { Erasures1798157400000 } from './1798157400000-erasures.js';
import { OrderSpareBytes1798157500000 } from './1798157500000-order-spare-bytes.js';
import { OneFormat1798600000000 } from './1798600000000-one-format.js';
import { DeploymentId1798601000000 } from './1798601000000-deployment-id.js';
import { DrawSalts1798621100000 } from './1798621100000-draw-salts.js';
import { SaleClocks1798622100000 } from './1798622100000-sale-clocks.js';
import { PaymentGrace1798622200000 } from './1798622200000-payment-grace.js';
import { RefundReports1798672900000 } from './1798672900000-refund-reports.js';
import { CheckoutReference1798724200000 } from './1798724200000-checkout-reference.js';
import { StockMoves1798724300000 } from './1798724300000-stock-moves.js';
import { Returns1798740000000 } from './1798740000000-returns.js';
import { MovementFields1798750000000, Statement1798750100000 } from './1798750000000-statement.js';
import { SaleSummaries1798826300000 } from './1798826300000-sale-summaries.js';
import { OnePer1798826100000, People1798826110000 } from './1798826100000-people.js';
import { LossReasons1798826200000 } from './1798826200000-loss-reasons.js';
import { UnpaidCancellations1798927000000 } from './1798927000000-unpaid-cancellations.js';
import { PulseAndHolds1798908000000 } from './1798908000000-pulse-and-holds.js';

export const migrations = [
  Ledger1798156800000,
  Integrations1798156820000,
  Operations1798156830000,
  Fairness1798156840000,
  ProviderPayments1798156850000,
  Formats1798156860000,
  CancelReason1798156870000,
  SaleRules1798156880000,
  HistoryMarks1798156890000,
  PartialRefunds1798156900000,
  OperatorRecords1798156910000,
  RoomsAndRehearsals1798156920000,
  WaitingRoom1798157000000,
  RequestIds1798157100000,
  PaymentRemnants1798157200000,
  WebhookOptions1798157300000,
  Erasures1798157400000,
  OrderSpareBytes1798157500000,
  OneFormat1798600000000,
  DeploymentId1798601000000,
  DrawSalts1798621100000,
  SaleClocks1798622100000,
  PaymentGrace1798622200000,
  RefundReports1798672900000,
  CheckoutReference1798724200000,
  StockMoves1798724300000,
  Returns1798740000000,
  MovementFields1798750000000,
  Statement1798750100000,
  OnePer1798826100000,
  People1798826110000,
  LossReasons1798826200000,
  SaleSummaries1798826300000,
  UnpaidCancellations1798927000000,
  PulseAndHolds1798908000000,
];
