export interface FieldError {
  field: string;
  message: string;
  /** Stable, unlike the message. */
  code: string;
  /** The values that the message names. */
  params?: Record<string, string | number>;
}

type TokenFault =
  | 'missing'
  | 'malformed'
  | 'signature'
  | 'algorithm'
  | 'expired'
  | 'not_yet_valid'
  | 'issuer'
  | 'audience'
  | 'buyer_claim';

type ProblemFields =
  | { code: 'invalid_request'; errors: FieldError[] }
  | { code: 'unauthorized'; /** For a buyer's token. */ reason?: TokenFault }
  | { code: 'not_eligible'; reason?: 'code_used' | 'removed' }
  | { code: 'not_started'; startsAt: string }
  | { code: 'limit_reached'; limit: 'sale' | 'group' | 'item' | 'lapsed' | 'person'; orderIds: string[] }
  | { code: 'waiting'; ahead: number | null; waitSeconds: number | null }
  | { code: 'price_changed'; amount: number }
  | { code: 'in_checkout'; reference: string }
  | { code: 'sold_out'; mayReturn: boolean }
  | { code: 'insufficient_stock'; available: number | null }
  | {
      code:
        | 'forbidden'
        | 'banned'
        | 'outside_region'
        | 'pass_required'
        | 'invalid_ticket'
        | 'challenge_failed'
        | 'ticket_lapsed'
        | 'not_found'
        | 'already_exists'
        | 'paused'
        | 'ended'
        | 'invalid_state'
        | 'stale'
        | 'too_large'
        | 'idempotency_conflict'
        | 'rate_limited'
        | 'internal'
        | 'unavailable';
    };

/** Narrow it by `code`. `unavailable` also stands for no reply, or one that is not the service's: the outcome is unknown. */
export type Problem = {
  type: string;
  title: string;
  status: number;
  detail: string;
  /** Stable, unlike `detail`, where one `code` has several causes. */
  detailCode?: string;
  /** The values that `detail` names. */
  detailParams?: Record<string, string | number>;
  /** For a cart: the item that is refused. */ sku?: string;
} & ProblemFields;

export interface Success<T> {
  ok: true;
  status: number;
  data: T;
  /** True if an earlier request had done this already. */
  replayed: boolean;
  /** If the reply has one. That of `AdminClient.getSale` is for an edit's `ifMatch`. */
  etag?: string;
}

export interface Refusal {
  ok: false;
  /** 0 if no reply came. */
  status: number;
  problem: Problem;
  retryAfterSeconds?: number;
  /** The `Idempotency-Key` that was sent. After `unavailable`, call again with it. */
  key?: string;
}

export type Result<T> = Success<T> | Refusal;
