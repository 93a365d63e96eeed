-- A wrk script: each request comes, by X-Forwarded-For, from the next of so many clients.
-- Arguments: the first two octets of their addresses, their number, the one to begin with, and the method.
-- An @ in the URL becomes the client's last two octets.
local requests, clients, client = {}

function init(args)
  wrk.headers["X-Forwarded-For"] = args[1] .. ".@"
  local text = wrk.format(args[4])
  clients, client = tonumber(args[2]), tonumber(args[3])
  for i = 0, clients - 1 do
    requests[i] = text:gsub("@", math.floor(i / 256) .. "." .. i % 256)
  end
  io.write("started\n")
  io.flush()
end

function request()
  client = (client + 1) % clients
  return requests[client]
end

function done(summary, latency)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  local median = latency:percentile(50)
  io.write(("counts %d %d %d %d %d\n"):format(summary.requests, errors.status, summary.duration, lost, median))
end
