-- The token bucket: whole permits owed, and the progress made towards repaying the next, in permits
-- times milliseconds. The twin of TokenBucket.java.

local COUNT_SIZE = 27

local function decode(count, record, at)
  count.period, count.expires, count.at, count.owed, count.progress =
    struct.unpack('<I5I6I6I5I5', record, at)
  return count.at
end

local function encode(count)
  return struct.pack('<I5I6I6I5I5', count.period, count.expires, count.at, count.owed, count.progress)
end

local function clear(count)
  count.at, count.owed, count.progress = 0, 0, 0
end

-- Permits in use, and the progress towards the next one's return.
local function used(count, limit, now)
  if now >= count.expires then return 0, 0 end
  local owed, gain, period = count.owed, count.progress, count.period
  if owed > limit.capacity then owed, gain = limit.capacity, 0 end
  if now > count.at then gain = gain + (now - count.at) * limit.amount end
  if gain < period then return owed, gain end
  local repaid = math.floor(gain / period)
  if repaid >= owed then return 0, 0 end
  -- Past 2^53, rounding could leave the remainder outside the period.
  return owed - repaid, math.min(period - 1, math.max(0, gain - repaid * period))
end

local function wait_for(count, permits, limit, now)
  local _, progress = used(count, limit, now)
  local wait = math.ceil((permits * count.period - progress) / limit.amount)
  -- After a step back of the clock, refilling resumes where it stopped.
  return count.at > now and wait + count.at - now or wait
end

local function take(count, cost, limit, now)
  local owed, progress = used(count, limit, now)
  if owed == 0 then progress = 0 end
  if owed == 0 or now > count.at then count.at = now end
  count.owed, count.progress = owed + cost, progress
  -- Kept for a period even if it is full sooner: a lower limit would not have refilled it yet.
  count.expires = now + count.period
  if count.owed > limit.amount or count.at > now then
    count.expires = now + math.max(count.period, wait_for(count, count.owed, limit, now))
  end
end

local function give_back(count, cost, taken_at, limit, now)
  if now - taken_at < math.max(count.period, limit.capacity * count.period / limit.amount) then
    count.owed = math.max(0, count.owed - cost)
  end
end
