-- When all of a policy's keys were last reset, in microseconds, or -1. Given a clock (below zero for
-- the server's) and a time to live in milliseconds, it first notes that this is now.

if ARGV[1] then
  local time, clock = redis.call('TIME'), tonumber(ARGV[1])
  -- After this write a full server allows the next.
  redis.call('UNLINK', KEYS[1])
  redis.call('SET', KEYS[1], string.format('%.0f', clock < 0 and time[1] * 1000000 + time[2] or clock), 'PX', ARGV[2])
end
return redis.call('GET', KEYS[1]) or '-1'
