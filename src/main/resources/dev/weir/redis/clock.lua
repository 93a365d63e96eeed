-- Redis's time, and how Redis is told of an expiry.

local function redis_time()
  local time = redis.call('TIME')
  local micros = time[1] * 1000000 + time[2]
  return (micros - micros % 1000) / 1000
end

-- Some versions of Redis would write a round number with an exponent.
local TTL_FORMAT = '%d'
