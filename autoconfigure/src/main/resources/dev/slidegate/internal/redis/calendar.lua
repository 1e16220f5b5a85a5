-- One counter that starts afresh by the key's calendar. A script knows no time zones, so each rate
-- brings the boundaries around the present, and the server's clock chooses among them. An open period
-- keeps its end, which is remembered for half a period more: the next must last at least so long.
--
-- A period that was opened under a guessed calendar ends at the first boundary after its latest call,
-- by whichever calendar asks, until a call brings the true one. Half a microsecond on its expiry says so.

local BOUNDARIES = 5

local function blank(_, length)
  return {length = length, expires = 0, ends = -math.huge, opened = 0, used = 0}
end

local function decode(_, value, at)
  local length, expires, ends, opened, used, after = unpack('<ddddd', value, at)
  return {
    length = length, expires = expires, ends = ends, opened = opened, used = used,
    guessedAt = expires % 1 ~= 0 and unpack('<d', value, 9),
  }, after
end

local function encode(w)
  return pack('<ddddd', w.length, w.expires, w.ends, w.opened, w.used)
end

-- The boundaries before and after a time. Past those it was given, periods have their usual length.
local function period(rate, time)
  local before = -math.huge
  for at = 1, 8 * BOUNDARIES, 8 do
    local boundary = unpack('<d', rate.rest, at)
    if boundary > time then
      return before, boundary
    end
    before = boundary
  end
  before = time - fmod(time - before, rate.length)
  return before, before + rate.length
end

-- The end of the period that was opened last.
local function latestEnd(w, rate)
  return w.guessedAt and select(2, period(rate, w.guessedAt)) or w.ends
end

local function periodEnd(w, rate, now)
  local ends = latestEnd(w, rate)
  return now < ends and ends or select(2, period(rate, max(now, ends + w.length / 2 - 1)))
end

local function read(w, rate, now)
  local used, turn = now < latestEnd(w, rate) and w.used or 0, periodEnd(w, rate, now) - now
  return max(0, rate.capacity - used), turn, used, turn
end

local function wait(w, rate, ahead, cost, now)
  local remaining, turn = read(w, rate, now)
  local excess = ahead + cost - remaining
  return excess > 0 and floor((excess - 1) / rate.capacity) * w.length + turn or 0
end

local function add(w, rate, cost, now)
  local opens = now >= latestEnd(w, rate)
  if opens or w.guessedAt then
    w.ends, w.guessedAt = periodEnd(w, rate, now), rate.slot < 0 and now
    w.expires = w.guessedAt and now + 1.5 * w.length + 0.5 or w.ends + w.length / 2
  end
  if opens then
    w.opened, w.used = now, 0
  end
  w.used = w.used + cost
end

local function refund(w, cost, taken)
  if taken >= w.opened then
    w.used = max(0, w.used - cost)
  end
end

-- After a change of calendar, the open period may have begun before the present calendar's.
local function unexpired(w, rate, admissions, now)
  local start, ends = period(rate, now), latestEnd(w, rate)
  return admittedSince(admissions, now < ends and min(start, w.opened) or max(start, ends))
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = unexpired, restOfRate = 8 * BOUNDARIES, lasting = true,
}
