-- The design that is chosen for speed: check the token, keep a sold-out flag, and run one Redis script for each order.
-- It stores nothing in MySQL, knows no retries or expiry, and never lifts its flag.
local base64 = require('ngx.base64')
local cjson = require('cjson')
local ffi = require('ffi')
local redis = require('nginx.redis')

ffi.cdef([[
  void *EVP_sha256(void);
  void *HMAC(void *hash, const char *key, int key_size, const char *data, size_t size, char *digest, void *digest_size);
]])

local PRICE, PAYMENT_WINDOW_SECONDS = 99900, 900
local IDLE_MS, POOL_SIZE = 300000, 512
local SECRET = os.getenv('JWT_SECRET')
local REDIS_PASSWORD, REDIS_HOST, REDIS_PORT = os.getenv('REDIS_URL'):match('^redis://:(.+)@(.+):(%d+)')

local RESERVE = [[
  local stock, buyers, deadlines, outbox = unpack(KEYS)
  local buyer, id, deadline, order = unpack(ARGV)
  if redis.call('HEXISTS', buyers, buyer) == 1 then return 'limit_reached' end
  if tonumber(redis.call('GET', stock) or 0) < 1 then return 'sold_out' end
  redis.call('DECR', stock)
  redis.call('HSET', buyers, buyer, id)
  redis.call('ZADD', deadlines, deadline, id)
  redis.call('XADD', outbox, '*', 'order', order)
  return 'reserved']]

local digest = ffi.new('char[32]')
local sold_out, orders_made, reserve_sha = {}, 0, nil

local function answer(status, body)
  ngx.status = status
  ngx.header.content_length = #body
  ngx.print(body)
end

local function refuse(code)
  answer(409, '{"type":"about:blank","title":"Conflict","status":409,"detail":"No unit is free.","code":"' .. code .. '"}')
end

local function json_body()
  ngx.req.read_body()
  return cjson.decode(ngx.req.get_body_data())
end

-- Nil if the token is bad.
local function buyer_of(authorization)
  local signed, payload, signature = (authorization or ''):match('^Bearer ([^.]+%.([^.]+))%.(.+)$')
  if not signed then return nil end
  ffi.C.HMAC(ffi.C.EVP_sha256(), SECRET, #SECRET, signed, #signed, digest, nil)
  if base64.encode_base64url(ffi.string(digest, 32)) ~= signature then return nil end
  local claims = cjson.decode(base64.decode_base64url(payload))
  return claims.exp > ngx.time() and claims.sub or nil
end

local function call_redis(command, ...)
  local client = redis:new()
  assert(client:connect(REDIS_HOST, tonumber(REDIS_PORT)))
  if client:get_reused_times() == 0 then assert(client:auth(REDIS_PASSWORD)) end
  local result = assert(client[command](client, ...))
  client:set_keepalive(IDLE_MS, POOL_SIZE)
  return result
end

local shop = {}

function shop.open_sale()
  local sale = json_body()
  reserve_sha = call_redis('script', 'LOAD', RESERVE)
  call_redis('set', 'nginx:stock:' .. sale.id, sale.items[1].stock)
  answer(201, '{}')
end

function shop.buy(sale_id)
  local buyer_id = buyer_of(ngx.var.http_authorization)
  if not buyer_id then return answer(401, '{"code":"unauthorized"}') end
  local sku = json_body().sku
  if sold_out[sale_id] then return refuse('sold_out') end

  orders_made = orders_made + 1
  local id, now = ngx.time() .. orders_made, ngx.utctime()
  local order = cjson.encode({
    id = id, saleId = sale_id, buyerId = buyer_id, sku = sku, quantity = 1, unitPrice = PRICE, amount = PRICE,
    currency = 'CNY', status = 'pending_payment', version = 1, metadata = {}, createdAt = now, expiresAt = now, updatedAt = now,
  })
  local outcome = call_redis(
    'evalsha', reserve_sha, 4,
    'nginx:stock:' .. sale_id, 'nginx:buyers:' .. sale_id, 'nginx:deadlines:' .. sale_id, 'nginx:outbox:' .. sale_id,
    buyer_id, id, ngx.time() + PAYMENT_WINDOW_SECONDS, order
  )
  if outcome == 'reserved' then return answer(201, order) end
  sold_out[sale_id] = outcome == 'sold_out'
  refuse(outcome)
end

return shop
