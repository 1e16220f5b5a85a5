-- The deciding script is this file, usual-take.lua, a function around each kind of window's files,
-- and decide.lua.
-- A kind's function runs only if a call needs it, and returns for a window w and a rate:
--   blank(key, length), decode(key, value, at), encode(w)
--   wait(w, rate, ahead, cost, now), read(w, rate, now) -> remaining, reset, used[, clear]
--   add(w, rate, cost, now, part), refund(w, cost, taken, now, part)
--   unexpired(w, rate, admissions, now): what would still count of permits admitted elsewhere
-- and, if it needs its own:
--   fetch(key), store(key, value, ttl, previous), overdraft(w, rate, now)
--   fetchSide(state), storeSide(state, value, ttl), release(w, now, part)
--   refills: what it counts as used drains steadily, and is not what it handed out in a window
--   restOfRate: how many more bytes each rate has
--   lasting: its keys have no TTL, so that they are not evicted, and scan.lua deletes them in time
-- Every window has a length, and a time at which it expires with all that it holds.

local spread = unpack
local pack, unpack, sub = struct.pack, struct.unpack, string.sub
local ceil, floor, fmod, max, min = math.ceil, math.floor, math.fmod, math.max, math.min

local TAKE, PROBE, REFUND, RESET, CHARGE, WRITE_BACK, RELEASE, PREFETCH, CLAIM, RESET_WINDOW =
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9

-- A key outlives its usage, so that a waiter who is dated back still finds it.
local GRACE_MILLIS = 200
-- Redis expires keys by its own clock, which a test's clock does not move.
local TEST_GRACE_MILLIS = 3600000

-- A charge fills a window up to this and no further, since a double loses permits from 2^53 on.
local MOST_USED = 2 ^ 51

local time = redis.call('TIME')
local serverClock = time[1] * 1000000 + time[2]
local seed = tonumber(ARGV[#ARGV])
local kinds, replies = {}, {}

-- The index of the first part that has no reply yet.
local first = 1

-- Whether the server is out of memory. Its keys then take in calls without growing.
local full

local function lifeMillis(clock, micros)
  return ceil(micros / 1000) + (clock == serverClock and GRACE_MILLIS or TEST_GRACE_MILLIS)
end

-- The string under a key. Anything else counts as nothing.
local function textAt(key)
  local value = redis.pcall('GET', key)
  return type(value) == 'string' and value
end

-- Admissions are a list of times and permits in turn, oldest first.
local function admittedSince(admissions, time)
  local permits = 0
  for i = 1, #admissions, 2 do
    permits = permits + (admissions[i] >= time and admissions[i + 1] or 0)
  end
  return permits
end

-- When a sliding window's permits count from. A prefetch dates its own ahead, and since a window is
-- kept in order of time, later calls are dated no earlier.
local function slidingDate(w, now, part)
  return max(part.action == PREFETCH and now + part.detail or now, w.expires - w.length)
end

local function inLastWindow(w, _, admissions, now)
  return admittedSince(admissions, now - w.length + 1)
end
