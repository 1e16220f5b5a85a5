-- The calls in flight under "concurrent": a sorted set of leases, each a random id scored by the time
-- at which it lapses. The rate's length is how long a lease lasts, and the part's rest lists ids.
-- Adding or removing an id twice does no harm, so an instance may repeat what it is unsure of.

local ID = 16

-- There is no value, and the set is changed in place.
local function fetch(key)
  return redis.call('ZRANGE', key, 0, 0)[1] and pack('<dd', 0, 0) or false
end

local function store(key, _, ttl)
  redis.call('PEXPIRE', key, ttl)
end

local function blank(key, length)
  return {key = key, length = length, expires = 0}
end

local function encode()
  return ''
end

-- The server's clock stands still during a script, so the set is counted once.
local function held(w, now)
  if not w.held then
    local last = redis.call('ZRANGE', w.key, -1, -1)[1]
    w.lapsed = last and redis.call('ZRANGE', w.key, '-inf', now, 'BYSCORE') or {}
    w.held = last and redis.call('ZRANK', w.key, last) + 1 - #w.lapsed or 0
  end
  return w.held
end

local function wait(w, rate, _, _, now)
  return held(w, now) >= rate.count and 1 or 0
end

local function read(w, rate, now)
  return max(0, rate.count - held(w, now)), 0, held(w, now), 0
end

local function trim(w, now)
  held(w, now)
  for _, id in ipairs(w.lapsed) do
    redis.call('ZREM', w.key, id)
  end
  w.lapsed, w.expires = {}, now + w.length
end

local function add(w, _, _, now, part)
  trim(w, now)
  for at = 1, #part.rest, ID do
    w.held = w.held + redis.call('ZADD', w.key, now + w.length, sub(part.rest, at, at + ID - 1))
  end
end

local function release(w, now, part)
  trim(w, now)
  for at = 1, #part.rest, ID do
    w.held = w.held - redis.call('ZREM', w.key, sub(part.rest, at, at + ID - 1))
  end
end

return {
  blank = blank, encode = encode, wait = wait, read = read, add = add, release = release,
  fetch = fetch, store = store,
}
