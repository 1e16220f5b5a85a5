-- The events that have been sent for one key: for each, until when that holds, and its name.
-- With a name, a duration and a clock this claims one, and with no arguments it forgets them all.
if not ARGV[1] then
  redis.call('UNLINK', KEYS[1])
  return 'FORGOTTEN'
end
local name, duration, now = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if now < 0 then
  local time = redis.call('TIME')
  now = time[1] * 1000000 + time[2]
end

local value, at = redis.call('GET', KEYS[1]) or '', 1
local kept, last = struct.pack('<dI2c0', now + duration, #name, name), now + duration
while at <= #value do
  local ends, other, after = struct.unpack('<dI2c0', value, at)
  if ends > now then
    if other == name then
      return 'TAKEN'
    end
    kept, last = kept .. string.sub(value, at, after - 1), math.max(last, ends)
  end
  at = after
end
redis.call('SET', KEYS[1], kept, 'PX', math.ceil((last - now) / 1000) + 1)
return 'CLAIMED'
