-- A level that calls raise and that drains at count/length: whole permits, plus a fraction in units
-- of 1/length, as they stood at a time. It expires when it is dry at the pace of its latest call.

local EXACT = 2 ^ 53
local DIGIT = 128

-- Quotient and remainder of (a * b + c) / d. A product too large for a double is built up one digit
-- of b at a time; d is below 2^45, so no step is too large.
local function divide(a, b, c, d)
  local quotient, rest = 0, a * b
  if rest + c >= EXACT then
    local small, place = fmod(a, d), DIGIT ^ 7
    rest = 0
    while place >= 1 do
      local sum = rest * DIGIT + small * fmod(floor(b / place), DIGIT)
      rest = fmod(sum, d)
      quotient, place = quotient * DIGIT + (sum - rest) / d, place / DIGIT
    end
    quotient = quotient + (a - small) / d * b
  end
  local remainder = fmod(rest + c, d)
  return quotient + (rest + c - remainder) / d, remainder
end

local function blank(_, length)
  return {length = length, expires = 0, time = 0, whole = 0, fraction = 0, pace = 0}
end

local function decode(_, value, at)
  local length, expires, time, whole, fraction, pace, after = unpack('<dddddd', value, at)
  return {
    length = length, expires = expires, time = time,
    whole = whole, fraction = fraction, pace = pace,
  }, after
end

local function encode(w)
  return pack('<dddddd', w.length, w.expires, w.time, w.whole, w.fraction, w.pace)
end

local function drainTime(w, count, mark)
  if w.whole < mark or (w.whole == mark and w.fraction == 0) then
    return 0
  end
  return count == 0 and EXACT or (divide(w.whole - mark, w.length, w.fraction + count - 1, count))
end

-- The time until the level is down to a mark. Below zero, it goes on as if refilled at once.
local function untilLevel(w, count, mark, now)
  if mark < 0 then
    return untilLevel(w, count, 0, now) + max(1, (divide(-mark, w.length, 0, count)))
  end
  return max(0, min(w.time + drainTime(w, count, mark), w.expires) - now)
end

local function used(w, count, now)
  if untilLevel(w, count, 0, now) == 0 then
    return 0
  end
  local drained, parts = divide(now - w.time, count, 0, w.length)
  return w.whole - drained + (w.fraction > parts and 1 or 0)
end

local function raise(w, permits, parts)
  local carry = floor((w.fraction + parts) / w.length)
  w.whole, w.fraction = w.whole + permits + carry, w.fraction + parts - carry * w.length
  if w.whole < 0 then
    w.whole, w.fraction = 0, 0
  end
end

local function add(w, rate, cost, now, part)
  local dry = untilLevel(w, rate.count, 0, now) == 0
  if full or not part.sided or part.action == WRITE_BACK then
    w.recent = nil
  else
    -- An earlier call of this same instant is not in the record, so the instant is left out.
    w.recent = w.recent or {since = (dry or w.time < now) and now or now + 1}
    addRecent(w.recent, cost, now)
  end
  if dry then
    w.whole, w.fraction = 0, 0
  else
    local drained, parts = divide(now - w.time, rate.count, 0, w.length)
    raise(w, -drained, -parts)
  end
  w.whole, w.time, w.pace = w.whole + cost, now, rate.count
  w.expires = now + drainTime(w, w.pace, 0)
end

-- Leaves the level no lower than had the call not come. Two amounts are surely the call's own: its
-- cost less all that has drained since, and whatever the level holds beyond the permits admitted
-- after it. By the second, calls that are all given back leave nothing behind.
local function refund(w, cost, taken)
  local later = w.recent and taken >= w.recent.since and refundRecent(w.recent, cost, taken) or EXACT
  local least, leastParts = max(later, w.whole - cost), w.whole - cost >= later and w.fraction or 0
  local drained, parts = divide(max(0, w.time - taken), w.pace, 0, w.length)
  if drained < cost then
    raise(w, drained - cost, parts)
  end
  if w.whole > least or (w.whole == least and w.fraction > leastParts) then
    w.whole, w.fraction = least, leastParts
  end
  w.expires = w.time + drainTime(w, w.pace, 0)
end

local function overdraft(w, rate, now)
  return max(0, rate.capacity + rate.count - used(w, rate.count, now))
end

-- The level that these admissions alone would have left.
local function unexpired(w, rate, admissions, now)
  local level = 0
  for i = 1, #admissions, 2 do
    local drained = ((admissions[i + 2] or now) - admissions[i]) * rate.count / w.length
    level = max(0, level + admissions[i + 1] - drained)
  end
  return ceil(level)
end
