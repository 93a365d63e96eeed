-- Runs a batch of operations atomically. ScriptCall.java writes the arguments and reads the reply.
--
-- A call into Redis costs more than a decision's arithmetic, so a batch reads the clock once, loads
-- its keys together, decides in memory, and saves each changed key once. Redis keeps the writes of a
-- script that fails, so each key runs under pcall, and a damaged one fails no other caller.
-- Script.java puts a storage file, an algorithm and account.lua before this one.
--
-- KEYS     Each key once.
-- ARGV[1]  A test's clock in ms, or empty for Redis's own.
-- ARGV[2]  The operations, grouped by key in the order of KEYS.
-- ARGV[3+] The plans that they refer to: block-for, then each limit's amount, period and capacity.
--
-- The reply is one string of doubles: the time, the number of keys written, and then for each
-- acquire or peek, and each of its limits: remaining, retry after, reset after, and the block.
-- A run of the same acquire first has a flag. If set, they all fitted as one, and share one answer.

local plans = {}
for number = 3, #ARGV do
  local bytes = ARGV[number]
  local plan = { false, block_for = struct.unpack('<d', bytes) }
  for at = 9, #bytes, 24 do
    local amount, period, capacity = struct.unpack('<ddd', bytes, at)
    plan[(at + 15) / 24] = {
      amount = amount, period = period, capacity = capacity,
      count = false, in_use = 0, remaining = 0, retry_after = 0, reset_after = 0,
    }
  end
  plans[number - 2] = plan
end

-- Expiry runs on Redis's clock even while a test's stands still, so a test's keys live longer.
local account = ARGV[1] == '' and new_account(redis_time(), 0) or new_account(ARGV[1] + 0, 3600000)
local reply = { '', '' }

-- Applies one key's operations. Returns where the next key's start, and the reply's length.
local function apply(key, record, operations, at, length)
  open_account(account, key, record)
  repeat
    -- The detail is a refund's time of taking, or how many of the same acquire this stands for.
    local kind, more, plan_number, cost, detail
    kind, more, plan_number, cost, detail, at = struct.unpack('<BBHdd', operations, at)
    local plan = plans[plan_number + 1]
    if kind <= 1 then -- Acquire is 0, and peek 1.
      local blocked, together = 0, false
      if detail > 1 then
        blocked, together = decide(account, plan, cost * detail, true, true)
        length = length + 1
        reply[length] = struct.pack('<d', together and 1 or 0)
      end
      for _ = 1, together and 1 or detail do
        if not together then blocked = decide(account, plan, cost, kind == 0) end
        for i = 1, #plan do
          local limit = plan[i]
          reply[length + i] =
            struct.pack('<dddd', limit.remaining, limit.retry_after, limit.reset_after, blocked)
        end
        length = length + #plan
      end
    elseif kind == 2 then -- Refund.
      for i = 1, #plan do
        give_back(count_of(account, plan[i].period), cost, detail, plan[i], account.now)
      end
      account.blocked_until, account.changed = 0, true
    else -- Reset.
      redis.call('DEL', key)
      open_account(account, key, false)
    end
  until more == 0
  return at, length
end

local keys, operations = KEYS, ARGV[2]
local records, at, length, written = load_records(keys), 1, 1, 0
for k = 1, #keys do
  local sound, next_at, next_length = pcall(apply, keys[k], records[k], operations, at, length)
  if not sound then
    -- A damaged key starts afresh. An error that was not the key's fault recurs here, and surfaces.
    redis.call('DEL', keys[k])
    next_at, next_length = apply(keys[k], false, operations, at, length)
  end
  at, length = next_at, next_length
  if account.changed then
    save_account(account)
    written = written + 1
  elseif redis.call('PTTL', keys[k]) == -1 then
    -- Its expiry was stripped, and a client who is only refused would never write a new one.
    save_account(account)
  end
end
reply[1] = struct.pack('<dd', account.now, written)
return table.concat(reply)
