-- A wrk script: each request comes, by X-Forwarded-For, from the next of so many clients.
-- Arguments: the first two octets of their addresses, their number, and the one to begin with.
local before, after, clients, client

function init(args)
  local text = wrk.format(nil, nil, { ["X-Forwarded-For"] = args[1] .. ".@" })
  before, after = text:match("^(.*)@(.*)$")
  clients, client = tonumber(args[2]), tonumber(args[3])
  io.write("started\n")
  io.flush()
end

function request()
  client = (client + 1) % clients
  return before .. math.floor(client / 256) .. "." .. client % 256 .. after
end

function done(summary)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  io.write(("counts %d %d %d %d\n"):format(summary.requests, errors.status, summary.duration, lost))
end
