#!lua name=weir
-- Weir as a Redis Function library: see docs/redis-function.md. Apache License 2.0.
-- Written by redis/assemble. Edit its sources, not this file.

-- Storage for algorithms whose whole state is the record: one string for each key.

-- A key of another type reads as absent, and the next SET replaces it.
local function load_records(keys)
  return redis.call('MGET', unpack(keys))
end

local function save_record(key, record, ttl)
  redis.call('SET', key, record, 'PX', ttl)
end

-- The token bucket: whole permits owed, and the progress made towards repaying the next, in permits
-- times milliseconds. The twin of TokenBucket.java.

local TAG, COUNT_SIZE = 0xB1, 28

local function decode(count, record, at)
  local tag
  tag, count.period, count.expires, count.at, count.owed, count.progress =
    struct.unpack('<BI5I6I6I5I5', record, at)
  return tag, count.at
end

local function encode(count)
  return struct.pack('<BI5I6I6I5I5',
    TAG, count.period, count.expires, count.at, count.owed, count.progress)
end

local function clear(count)
  count.at, count.owed, count.progress = 0, 0, 0
end

-- Also notes the progress as of now, for wait_for and take.
local function used(count, limit, now)
  count.progress_now = 0
  if now >= count.expires then return 0 end
  local owed, gain, period = count.owed, count.progress, count.period
  if owed > limit.capacity then owed, gain = limit.capacity, 0 end
  if now > count.at then gain = gain + (now - count.at) * limit.amount end
  local repaid = gain / period
  repaid = repaid - repaid % 1
  if repaid >= owed then return 0 end
  -- Past 2^53, rounding could leave the remainder outside the period.
  local rest = gain - repaid * period
  count.progress_now = rest < 0 and 0 or rest >= period and period - 1 or rest
  return owed - repaid
end

local function wait_for(count, permits, limit, now)
  local wait = (permits * count.period - count.progress_now) / limit.amount
  local fraction = wait % 1
  if fraction > 0 then wait = wait - fraction + 1 end
  -- After a step back of the clock, refilling resumes where it stopped.
  return count.at > now and wait + count.at - now or wait
end

local function take(count, in_use, cost, limit, now)
  if in_use == 0 or now > count.at then count.at = now end
  count.owed, count.progress = in_use + cost, count.progress_now
  -- Kept for a period even if it is full sooner: a lower limit would not have refilled it yet.
  count.expires = count.at + count.period
  if count.owed > limit.amount then
    count.expires = math.max(count.expires, now + wait_for(count, count.owed, limit, now))
  end
end

local function give_back(count, cost, taken_at, limit, now)
  if now - taken_at < math.max(count.period, limit.capacity * count.period / limit.amount) then
    count.owed = math.max(0, count.owed - cost)
  end
end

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

-- The front end of the function library. It follows the store's token bucket and account.
--
-- While Redis loads a library, `redis.register_function` is about all that exists, so the files of
-- this one use `string`, `math` and `struct` only inside functions.

local USAGE = 'FCALL weir_absorb 1 KEY CAPACITY PERIOD_SECONDS [TOKENS]'
local ARGUMENTS = {
  { name = 'CAPACITY', most = 1e12 },
  { name = 'PERIOD_SECONDS', most = 366 * 86400 },
  { name = 'TOKENS', most = 1e12 },
}

-- Raises an error unless this function could have written the record.
local function open_bucket(account, key, record)
  open_account(account, key, record)
  assert(not record or account.size > 0 and account.blocked_until == 0)
  for i = 1, account.size do
    assert(account[i].period > 0 and account[i].period % 1000 == 0)
  end
end

local function absorb(keys, args)
  if #keys ~= 1 or #args < 2 or #args > 3 then
    return redis.error_reply('ERR wrong number of keys or arguments. Write ' .. USAGE)
  end
  local numbers = {}
  for i = 1, #args do
    local number = string.find(args[i], '^%d+$') and tonumber(args[i])
    if not number or number < 1 or number > ARGUMENTS[i].most then
      return redis.error_reply(string.format(
        'ERR %s must be a whole number from 1 to %d', ARGUMENTS[i].name, ARGUMENTS[i].most))
    end
    numbers[i] = number
  end

  -- The key is the caller's own. So where the store would start afresh, this refuses.
  local key, account = keys[1], new_account(redis_time(), 0)
  local record = redis.pcall('GET', key)
  if type(record) == 'table' then return record end
  if not pcall(open_bucket, account, key, record) then
    return redis.error_reply(
      'WRONGTYPE KEY holds something other than a token bucket. Use another key, or delete this one')
  end

  local limit = { amount = numbers[1], capacity = numbers[1], period = numbers[2] * 1000 }
  decide(account, { limit, block_for = 0 }, numbers[3] or 1, true)
  if account.changed or redis.call('PTTL', key) == -1 then save_account(account) end
  return account.changed and limit.remaining or -1
end

redis.register_function {
  function_name = 'weir_absorb',
  callback = absorb,
  description = USAGE .. ': the tokens left, or -1 if refused',
}
