-- Runs a batch of operations atomically. ScriptCall.java writes the arguments and reads the reply.
--
-- KEYS     Each key once.
-- ARGV[1]  A test's clock in ms, or empty for Redis's own.
-- ARGV[2]  The operations, grouped by key in the order of KEYS.
-- ARGV[3+] The plans that they refer to: block-for, then each limit's amount, period and capacity.
--
-- The reply is one string of doubles: the time, the number of keys written, and then for each
-- acquire or peek, and each of its limits, the four results of standing().

local ACQUIRE, PEEK, REFUND = 0, 1, 2 -- And 3, reset.

local plans = {}
for number = 3, #ARGV do
  local bytes = ARGV[number]
  local plan = { block_for = struct.unpack('<d', bytes) }
  for at = 9, #bytes, 24 do
    local amount, period, capacity = struct.unpack('<ddd', bytes, at)
    plan[#plan + 1] = { amount = amount, period = period, capacity = capacity }
  end
  plans[number - 3] = plan
end

local test_time = tonumber(ARGV[1])
local time = test_time or redis_time()
-- Expiry runs on Redis's clock even while a test's stands still.
local extra_ttl = test_time and 3600000 or 0
local operations, reply = ARGV[2], { '' }

-- Applies one key's operations. Returns where the next key's start and the length of the reply.
local function apply(account_key, record, at, length)
  open_account(account_key, record, time)
  repeat
    local kind, more, plan_number, cost, taken_at
    kind, more, plan_number, cost, taken_at, at = struct.unpack('<BBHdd', operations, at)
    local plan = plans[plan_number]
    if kind == ACQUIRE or kind == PEEK then
      local wanted = kind == ACQUIRE and acquire(plan, cost) and 0 or cost
      for i = 1, #plan do
        length = length + 1
        reply[length] = struct.pack('<dddd', standing(plan[i], wanted))
      end
    elseif kind == REFUND then
      refund(plan, cost, taken_at)
    else
      redis.call('DEL', account_key)
      open_account(account_key, false, time)
    end
  until more == 0
  return at, length
end

local records, at, length, written = load_records(KEYS), 1, 1, 0
for k = 1, #KEYS do
  local sound, next_at, next_length = pcall(apply, KEYS[k], records[k], at, length)
  if not sound then
    -- A damaged key starts afresh. An error that was not the key's fault recurs here, and surfaces.
    redis.call('DEL', KEYS[k])
    next_at, next_length = apply(KEYS[k], false, at, length)
  end
  at, length = next_at, next_length
  if close_account(extra_ttl) then written = written + 1 end
end
reply[1] = struct.pack('<dd', time, written)
return table.concat(reply)
