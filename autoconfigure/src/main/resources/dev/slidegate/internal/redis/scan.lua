-- Does something with keys. ARGV: the action and, for one step of a walk over this server's keys, the
-- cursor, the pattern and the step's size; without those, the key is KEYS[1]. It returns the next cursor
-- and any listed names, which hold no spaces.
local action = ARGV[1]
local step = ARGV[2] and redis.call('SCAN', ARGV[2], 'MATCH', ARGV[3], 'COUNT', ARGV[4]) or {'0', KEYS}
local words = {step[1]}
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

-- When the last of a value's calendar windows or notices expires.
local function expiry(name, value)
  local calendar = string.find(name, '|calendar|{', 1, true)
  local last, at = 0, calendar and 17 or 1
  while at <= #value do
    local ends, _
    if calendar then
      ends, at = struct.unpack('<d', value, at + 8), at + 40
    else
      ends, _, at = struct.unpack('<dI2c0', value, at)
    end
    last = math.max(last, ends)
  end
  return last
end

for _, name in ipairs(step[2]) do
  if action == 'list' then
    words[#words + 1] = name
  elseif action == 'unlink' then
    redis.call('UNLINK', name)
  elseif action == 'expire' then
    local readable, ends = pcall(expiry, name, redis.pcall('GET', name))
    if readable and ends < now then
      redis.call('UNLINK', name)
    end
  end
end
return table.concat(words, ' ')
