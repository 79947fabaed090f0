-- wrk's requests. The arguments are those of type load in wrk.go.
local function scramble(n) return n * 3635633 % 16777216 end

local pick, clients, head, tail, shared, domains, skip
local count = 0

function init(args)
  local pattern, links = args[1], tonumber(args[2])
  clients = tonumber(args[3])
  math.randomseed(tonumber(args[4]))
  head, tail = args[5], args[6]
  shared, domains, skip = args[7], tonumber(args[8]), tonumber(args[9])
  pick = ({
    zipf = function() return math.floor((links + 1) ^ math.random()) end,
    hot = function() return 1 end,
    -- The step is prime, so this reaches every link once, the popular ones scattered among the rest.
    each = function() return count * 7919 % links + 1 end,
    unknown = function() return math.random(links + 1, 16777215) end,
  })[pattern]
end

function request()
  count = count + 1
  local network = scramble(math.random(clients))
  local code = scramble(skip + pick())
  local host = domains > 0 and string.format("go%d.example", code % domains) or shared
  return string.format("GET /K%06x HTTP/1.1\r\nHost: %s%s%d.%d.%d.7%s", code, host, head,
    math.floor(network / 65536), math.floor(network / 256) % 256, network % 256, tail)
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('\nRESULT {"requests":%d,"microseconds":%d,"p99":%d,"refused":%d,"failed":%d}\n',
    summary.requests, summary.duration, latency:percentile(99), e.status, e.connect + e.read + e.write + e.timeout))
end
