-- One key's account: a count for each period, and the block. The twin of Account.java. It follows
-- a storage file and an algorithm file, and calls what they define.
--
-- A record is the counts, each led by the algorithm's TAG, and then the block if there is one.
-- docs/stored-format.md has the bytes.
--
-- Calls and allocations cost more here than the arithmetic, and so does each function's
-- definition, which Redis runs again for every batch. Hence few functions, and one account table
-- that is reused for key after key. Nothing is written before save_account.

local BLOCK_SIZE, DAY = 10, 86400000

-- No limit bounds a block, so its end carries a checksum: junk must not pass for a long one.
local CHECK_FACTOR, CHECK_PRIME = 31, 16777213

local function new_account(now, extra_ttl)
  return {
    now = now, extra_ttl = extra_ttl, key = false, size = 0, blocked_until = 0, changed = false,
    ttl = 0, ttl_text = false,
  }
end

-- Raises an error if the record is damaged.
local function open_account(account, key, record)
  local now, size, blocked_until = account.now, 0, 0
  if record then
    local length = #record
    local tail = length % COUNT_SIZE
    if tail == BLOCK_SIZE then
      local tag, check
      tag, blocked_until, check = struct.unpack('<BI6I3', record, length - BLOCK_SIZE + 1)
      if tag ~= 0xB0 or check ~= blocked_until * CHECK_FACTOR % CHECK_PRIME
        or blocked_until > now + 367 * DAY then
        error('damaged')
      end
    elseif tail > 0 or length == 0 then
      error('damaged')
    end
    for at = 1, length - tail, COUNT_SIZE do
      size = size + 1
      local count = account[size] or {}
      account[size] = count
      local tag, written_at = decode(count, record, at, key, now)
      if tag ~= TAG or count.expires > now + 36600 * DAY then error('damaged') end
      -- A count from the future is junk, unless the clock has stepped back. Then the key's own
      -- expiry has moved away too.
      if written_at > now then
        local ttl = redis.call('PTTL', key)
        if written_at > now + DAY or written_at + count.period > count.expires
          or ttl < 0 or count.expires > now + ttl + 1000 then
          error('damaged')
        end
      end
    end
  end
  account.key, account.size, account.blocked_until, account.changed = key, size, blocked_until, false
end

local function count_of(account, period)
  for i = 1, account.size do
    if account[i].period == period then return account[i] end
  end
  account.size = account.size + 1
  local count = account[account.size] or {}
  account[account.size] = count
  count.period, count.expires = period, 0
  clear(count, account.key)
  return count
end

-- If `taking`, takes the cost where it fits every limit, or else starts the block that this refusal
-- earns, unless `sparing`. Returns what is left of the block and whether the cost fitted, and leaves
-- in each limit where the key then stands: `remaining`, `retry_after` and `reset_after`.
local function decide(account, plan, cost, taking, sparing)
  local now = account.now
  local open = now >= account.blocked_until
  local fits, can_fit = open, true
  for i = 1, #plan do
    local limit = plan[i]
    limit.count = count_of(account, limit.period)
    limit.in_use = used(limit.count, limit, now)
    if cost > limit.capacity - limit.in_use then
      fits, can_fit = false, can_fit and cost <= limit.capacity
    end
  end
  if taking and fits then
    account.changed = true
  elseif taking and not sparing and open and can_fit and plan.block_for > 0 then
    account.blocked_until, account.changed = now + plan.block_for, true
  end
  for i = 1, #plan do
    local limit = plan[i]
    local count, in_use = limit.count, limit.in_use
    local short = in_use + cost - limit.capacity
    if taking and fits then
      take(count, in_use, cost, limit, now)
      in_use = in_use + cost
    end
    limit.remaining = in_use < limit.capacity and limit.capacity - in_use or 0
    limit.retry_after = short > 0 and cost <= limit.capacity and wait_for(count, short, limit, now) or 0
    limit.reset_after = in_use > 0 and wait_for(count, in_use, limit, now) or 0
  end
  return now < account.blocked_until and account.blocked_until - now or 0, fits
end

local function save_account(account)
  local now, record, blocked_until = account.now, false, account.blocked_until
  local expires = blocked_until
  for i = 1, account.size do
    local count = account[i]
    local bytes = encode(count) -- Also for an expired count, which may have pages to delete.
    if count.expires > now then record = record and record .. bytes or bytes end
    if count.expires > expires then expires = count.expires end
  end
  if blocked_until > now then
    local check = blocked_until * CHECK_FACTOR % CHECK_PRIME
    record = (record or '') .. struct.pack('<BI6I3', 0xB0, blocked_until, check)
  end
  if not record then return redis.call('DEL', account.key) end
  -- Formatted here because some versions of Redis would write a round number with an exponent.
  local ttl = expires - now + account.extra_ttl
  if ttl ~= account.ttl then account.ttl, account.ttl_text = ttl, string.format('%d', ttl) end
  save_record(account.key, record, account.ttl_text)
end

local function redis_time()
  local time = redis.call('TIME')
  local micros = time[1] * 1000000 + time[2]
  return (micros - micros % 1000) / 1000
end
