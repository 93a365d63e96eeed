-- The fixed window: permits used in the window that ends when the count expires. The twin of
-- FixedWindow.java.

local TAG, COUNT_SIZE = 0xB2, 17

local function decode(count, record, at)
  local tag
  tag, count.period, count.expires, count.used = struct.unpack('<BI5I6I5', record, at)
  return tag, count.expires - count.period
end

local function encode(count)
  return struct.pack('<BI5I6I5', TAG, count.period, count.expires, count.used)
end

local function clear(count)
  count.used = 0
end

local function used(count, _, now)
  return now < count.expires and count.used or 0
end

local function wait_for(count, _, _, now)
  return count.expires - now
end

local function take(count, in_use, cost, _, now)
  if now >= count.expires then count.expires = now - now % count.period + count.period end
  count.used = in_use + cost
end

local function give_back(count, cost, taken_at)
  if taken_at >= count.expires - count.period then
    count.used = math.max(0, count.used - cost)
  end
end
