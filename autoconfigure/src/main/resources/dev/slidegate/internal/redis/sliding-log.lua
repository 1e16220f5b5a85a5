-- One sorted set for a key, ordered by its members' bytes: first the state, then a member for each
-- window and call, or run of calls admitted together. That is the window's length, the time, the
-- running total of permits and the member's own, as big-endian doubles, which sort like the numbers.
-- The total keeps calls of one microsecond distinct and makes a count a subtraction, so no answer
-- needs expired calls removed, and each admission removes only a few.

local MOST_TRIMMED = 64
local MOST_CALLS = 100000
local MOST_ARGUMENTS = 2000

local function fetch(key)
  local first = redis.call('ZRANGE', key, 0, 0)[1]
  if first and sub(first, 1, 1) ~= '\0' then
    -- A script that failed half way left a call with no state and no TTL.
    redis.call('UNLINK', key)
    return false
  end
  return first and sub(first, 2) or false
end

local function store(key, value, ttl, previous)
  redis.call('ZADD', key, 0, '\0' .. value)
  if previous and previous ~= value then
    redis.call('ZREM', key, '\0' .. previous)
  end
  redis.call('PEXPIRE', key, ttl)
end

local function blank(key, length)
  return {key = key, length = length, expires = 0, total = 0}
end

local function decode(key, value, at)
  local length, expires, total, after = unpack('<ddd', value, at)
  return {key = key, length = length, expires = expires, total = total}, after
end

local function encode(w)
  return pack('<ddd', w.length, w.expires, w.total)
end

-- Lies before every call from this time on, and equals no member.
local function bound(w, time)
  return '(' .. pack('>dd', w.length, max(0, time))
end

local function calls(w, from, to, most)
  return redis.call('ZRANGEBYLEX', w.key, bound(w, from), bound(w, to), 'LIMIT', 0, most)
end

-- The permits that count, and the oldest call among them with its time and total.
local function live(w, now)
  local oldest = w.expires > now and calls(w, now - w.length + 1, w.expires, 1)[1]
  if not oldest then
    return 0
  end
  local _, time, total, cost = unpack('>dddd', oldest)
  return w.total - total + cost, oldest, time, total
end

local function waitForRoom(w, room, now)
  local used, oldest, time, total = live(w, now)
  if used <= room then
    return 0
  end
  local wanted = w.total - room
  if total < wanted then
    local low = redis.call('ZRANK', w.key, oldest) + 1
    local high = redis.call('ZLEXCOUNT', w.key, '-', bound(w, w.expires)) - 1
    while low <= high do
      local middle = floor((low + high) / 2)
      local _, itsTime, itsTotal = unpack('>ddd', redis.call('ZRANGE', w.key, middle, middle)[1])
      if itsTotal >= wanted then
        time, high = itsTime, middle - 1
      else
        low = middle + 1
      end
    end
  end
  return time + w.length - now
end

local function wait(w, rate, ahead, cost, now)
  local windows = floor((ahead + cost - 1) / rate.count)
  local room = max(0, (windows + 1) * rate.count - ahead - cost)
  return waitForRoom(w, room, now) + windows * w.length
end

local function read(w, rate, now)
  local used, oldest, time = live(w, now)
  return max(0, rate.count - used), oldest and time + w.length - now or 0, used
end

-- Past its most calls a log keeps one for each cell of a fixed grid, so it grows by half at most.
local function isCrowded(w, rate, now)
  local cell = ceil(2 * w.length / MOST_CALLS)
  return rate.count > MOST_CALLS
    and floor((w.expires - w.length) / cell) == floor(now / cell)
    and redis.call('ZLEXCOUNT', w.key, bound(w, 0), bound(w, w.expires)) >= MOST_CALLS
end

-- Removes the newest call, and returns its permits.
local function removeNewest(w)
  local rank = redis.call('ZLEXCOUNT', w.key, '-', bound(w, w.expires)) - 1
  local newest = rank >= 0 and redis.call('ZRANGE', w.key, rank, rank)[1]
  if not newest or sub(newest, 1, 8) ~= pack('>d', w.length) then
    return 0
  end
  redis.call('ZREM', w.key, newest)
  return (unpack('>d', newest, 25))
end

-- Takes the cost from the first members since that time, and lowers the total of each one after them.
-- All their totals fall by the base too.
local function lower(w, since, cost, base)
  local freed, members, rewritten = 0, calls(w, since, w.expires, -1), {}
  for _, member in ipairs(members) do
    local _, time, total, permits = unpack('>dddd', member)
    local back = min(cost - freed, permits)
    freed = freed + back
    if back < permits then
      rewritten[#rewritten + 1] = '0'
      rewritten[#rewritten + 1] = pack('>dddd', w.length, time, total - freed - base, permits - back)
    end
  end
  redis.call('ZREMRANGEBYLEX', w.key, bound(w, since), bound(w, w.expires))
  for from = 1, #rewritten, MOST_ARGUMENTS do
    redis.call('ZADD', w.key, spread(rewritten, from, min(#rewritten, from + MOST_ARGUMENTS - 1)))
  end
  w.total = w.total - freed - base
end

local function add(w, rate, cost, now, part)
  local date = slidingDate(w, now, part)
  local expired, moved = calls(w, 0, now - w.length + 1, MOST_TRIMMED), 0
  if expired[1] then
    redis.call('ZREMRANGEBYLEX', w.key, bound(w, 0), '[' .. expired[#expired])
  elseif w.expires > now and (full or isCrowded(w, rate, date)) then
    moved = removeNewest(w)
  end
  w.total, w.expires = w.total + cost, date + w.length
  redis.call('ZADD', w.key, 0, pack('>dddd', w.length, date, w.total, cost + moved))
  -- The total grows for as long as the key is in use, so it starts again before it loses permits.
  if w.total > 2 * MOST_USED then
    lower(w, now - w.length + 1, 0, w.total - live(w, now))
  end
end

local function refund(w, cost, taken, now)
  if taken + w.length > now then
    lower(w, taken, cost, 0)
  end
end

local function forget(w)
  redis.call('ZREMRANGEBYLEX', w.key, bound(w, 0), bound(w, w.expires))
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = inLastWindow, fetch = fetch, store = store, forget = forget,
}
