-- One key's account: a count for each period, and the block. The twin of Account.java. It follows
-- a storage file and an algorithm file, and calls what they define.
--
-- One account is open at a time, and its tables are reused for the next: allocating them would
-- cost more than the arithmetic. Nothing is written before close_account.
--
-- A record is the byte 0xB1, the counts, and then the end of the block if there is one.

local TAG, DAY = '\177', 86400000
local counts, count_total = {}, 0
local key, now, blocked_until, changed

local function add_count()
  count_total = count_total + 1
  local count = counts[count_total] or {}
  counts[count_total] = count
  return count
end

-- Raises an error if the record is damaged.
local function open_account(account_key, record, time)
  key, now, count_total, blocked_until, changed = account_key, time, 0, 0, false
  if not record then return end
  local tail = (#record - 1) % COUNT_SIZE
  local sound = string.byte(record) == 177 and (tail == 0 or tail == 6)
  for at = 2, sound and #record - tail or 0, COUNT_SIZE do
    local count = add_count()
    local written_at = decode(count, record, at, key, now)
    sound = sound and written_at < now + DAY and count.expires < now + 36600 * DAY
  end
  if sound and tail == 6 then blocked_until = struct.unpack('<I6', record, #record - 5) end
  if not sound or blocked_until > now + 367 * DAY then error('damaged') end
end

local function count_of(limit)
  for i = 1, count_total do
    if counts[i].period == limit.period then return counts[i] end
  end
  local count = add_count()
  count.period, count.expires = limit.period, 0
  clear(count, key)
  return count
end

-- Takes the cost if it fits every limit; else starts the block, if this refusal earns one.
local function acquire(plan, cost)
  if now < blocked_until then return false end
  local fits, can_fit = true, true
  for i = 1, #plan do
    local limit = plan[i]
    if cost > limit.capacity - used(count_of(limit), limit, now) then
      fits, can_fit = false, can_fit and cost <= limit.capacity
    end
  end
  if fits then
    for i = 1, #plan do take(count_of(plan[i]), cost, plan[i], now) end
    changed = true
  elseif can_fit and plan.block_for > 0 then
    blocked_until, changed = now + plan.block_for, true
  end
  return fits
end

local function refund(plan, cost, taken_at)
  for i = 1, #plan do give_back(count_of(plan[i]), cost, taken_at, plan[i], now) end
  blocked_until, changed = 0, true
end

-- Permits left, the wait for `wanted` more, the wait until full, and what is left of the block.
local function standing(limit, wanted)
  local count = count_of(limit)
  local in_use = used(count, limit, now)
  local free = limit.capacity - in_use
  local short = wanted > free and wanted <= limit.capacity
  return free > 0 and free or 0,
    short and wait_for(count, wanted - free, limit, now) or 0,
    in_use > 0 and wait_for(count, in_use, limit, now) or 0,
    now < blocked_until and blocked_until - now or 0
end

local last_ttl, last_ttl_text

-- Saves the account if it changed, and tells whether it did.
local function close_account(extra_ttl)
  if not changed then return false end
  local record, expires = TAG, blocked_until
  for i = 1, count_total do
    local count = counts[i]
    local bytes = encode(count) -- Also for an expired count, which may have pages to delete.
    if count.expires > now then record = record .. bytes end
    if count.expires > expires then expires = count.expires end
  end
  if blocked_until > now then record = record .. struct.pack('<I6', blocked_until) end
  if expires <= now then
    redis.call('DEL', key)
    return true
  end
  -- Formatted here because some versions of Redis would write a round number with an exponent.
  local ttl = expires - now + extra_ttl
  if ttl ~= last_ttl then last_ttl, last_ttl_text = ttl, string.format('%d', ttl) end
  save_record(key, record, last_ttl_text)
  return true
end

local function redis_time()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
