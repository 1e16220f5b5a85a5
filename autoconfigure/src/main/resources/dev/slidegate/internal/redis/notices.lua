-- The events that have been sent for one key: for each, until when that holds, and its name.
local DAY = 86400000000

-- It has no windows.
local function fetch()
  return false
end

-- Says whether the name was free, or nothing if the server is full.
local function claim(key, name, duration, now)
  local value, at = textAt(key) or '', 1
  local kept, last = pack('<dI2c0', now + duration, #name, name), now + duration
  while at <= #value do
    local whole, ends, other, after = pcall(unpack, '<dI2c0', value, at)
    if not whole then
      break
    elseif ends > now then
      if other == name then
        return false
      end
      kept, last = kept .. sub(value, at, after - 1), max(last, ends)
    end
    at = after
  end
  local reply = last - now > DAY and redis.pcall('SET', key, kept)
    or redis.pcall('SET', key, kept, 'PX', lifeMillis(now, last - now))
  return not reply.err or nil
end

return {fetch = fetch, claim = claim}
