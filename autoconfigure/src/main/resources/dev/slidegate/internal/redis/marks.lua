-- Short-lived marks on keys, by which Servers.java learns which keys share a server.

local LIFE_MILLIS = 30000

-- Each way starts with a write that needs no memory, after which a full server allows the others.
if ARGV[1] == 'set' then
  redis.call('UNLINK', KEYS[1])
  for _, key in ipairs(KEYS) do
    redis.call('SET', key, '', 'PX', LIFE_MILLIS)
  end
  return ''
elseif ARGV[1] == 'remove' then
  return tostring(redis.call('UNLINK', KEYS[1]))
elseif ARGV[1] == 'eviction' then
  local info = redis.pcall('INFO', 'memory')
  return type(info) == 'string' and string.find(info, '\nmaxmemory:[1-9]') and string.match(info, 'allkeys%-%l+') or ''
elseif ARGV[1] == 'claim' then
  redis.call('PEXPIRE', KEYS[2], LIFE_MILLIS)
  return redis.call('SET', KEYS[2], '', 'PX', LIFE_MILLIS, 'NX') and '1' or '0'
end
return redis.error_reply('Slidegate does not know the action ' .. ARGV[1])
