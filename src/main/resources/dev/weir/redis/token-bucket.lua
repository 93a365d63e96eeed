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
