-- A script is this file, an algorithm's and decide.lua, joined.

local pack, unpack, sub = struct.pack, struct.unpack, string.sub
local ceil, floor, fmod, max, min = math.ceil, math.floor, math.fmod, math.max, math.min

local function fetch(key)
  return redis.call('GET', key)
end

local function store(key, value, ttl)
  redis.call('SET', key, value, 'PX', ttl)
end
