-- A queue of slots, each the time of its newest call and its permits. A slot leaves one window
-- after that time. The newest slot is held in fields and the closed ones stay packed, oldest first,
-- so the usual call unpacks one of them and rewrites none.

local SLOT = 16

local function blank(_, length)
  return {length = length, expires = 0, held = 0, since = 0, opened = 0, newest = 0, closed = ''}
end

-- held: the permits in all slots. since: earlier calls are in none of them.
-- opened, newest: the time of the newest slot's first call, and its permits.
local function decode(_, value, at)
  local length, expires, held, since, opened, newest, closed, after =
    unpack('<ddddddI4c0', value, at)
  return {
    length = length, expires = expires, held = held, since = since,
    opened = opened, newest = newest, closed = closed, stored = #closed,
  }, after
end

local function encode(w)
  return pack('<ddddddI4', w.length, w.expires, w.held, w.since, w.opened, w.newest, #w.closed)
    .. w.closed
end

-- Of a window that has not expired: the permits that count, when the first of them leave, where
-- their slot starts, and the time of the slot before it.
local function live(w, now)
  local closed, used, before = w.closed, w.held, nil
  for at = 1, #closed, SLOT do
    local time, permits = unpack('<dd', closed, at)
    if time + w.length > now then
      return used, time + w.length, at, before
    end
    used, before = used - permits, time
  end
  return used, w.expires, #closed + 1, before
end

local function waitForRoom(w, excess, now)
  if excess <= 0 then
    return 0
  end
  for at = 1, #w.closed, SLOT do
    local time, permits = unpack('<dd', w.closed, at)
    excess = excess - permits
    if excess <= 0 then
      return max(0, time + w.length - now)
    end
  end
  return max(0, w.expires - now)
end

local function wait(w, rate, ahead, cost, now)
  local permits = ahead + cost
  local windows = permits > rate.count and floor((permits - 1) / rate.count) or 0
  return waitForRoom(w, w.held + permits - (windows + 1) * rate.count, now) + windows * w.length
end

local function read(w, rate, now)
  if w.expires <= now then
    return rate.count, 0, 0
  end
  local used, leaves = live(w, now)
  return max(0, rate.count - used), leaves - now, used
end

-- Joins the two neighbours among the closed slots that together span the least time.
local function merge(w)
  local closed, before, shortest, best = w.closed, w.since, math.huge, 1
  for at = 1, #closed - SLOT, SLOT do
    local time, _, later = unpack('<ddd', closed, at)
    if later - before < shortest then
      shortest, best = later - before, at
    end
    before = time
  end
  local _, permits, time, more = unpack('<dddd', closed, best)
  w.closed = sub(closed, 1, best - 1) .. pack('<dd', time, permits + more) .. sub(closed, best + 2 * SLOT)
end

local function add(w, rate, cost, now, part)
  local date = slidingDate(w, now, part)
  if w.expires <= now then
    w.held, w.since, w.opened, w.newest, w.closed = 0, now, date, 0, ''
  else
    local used, _, at, before = live(w, now)
    if before then
      w.held, w.since, w.closed = used, before + 1, sub(w.closed, at)
    end
    local latest = w.expires - w.length
    local room = full and (w.stored or 0) or math.huge
    if date - w.opened >= rate.slot and date ~= latest and room > 0 then
      w.opened, w.newest, w.closed = date, 0, w.closed .. pack('<dd', latest, w.newest)
      if #w.closed > room then
        merge(w)
      end
    end
  end
  w.held, w.newest, w.expires = w.held + cost, w.newest + cost, date + w.length
end

local function refund(w, cost, taken)
  if taken < w.since then
    return
  end
  local slots = w.closed .. pack('<dd', w.expires - w.length, w.newest)
  local at = #slots - SLOT + 1
  while at > 1 and unpack('<d', slots, at - SLOT) >= taken do
    at = at - SLOT
  end
  local time, permits = unpack('<dd', slots, at)
  local left = max(0, permits - cost)
  slots = sub(slots, 1, at - 1) .. (left > 0 and pack('<dd', time, left) or '')
    .. sub(slots, at + SLOT)
  w.held, w.closed = w.held - permits + left, sub(slots, 1, -SLOT - 1)
  if slots == '' then
    w.expires, w.newest = 0, 0
    return
  end
  local latest, newest = unpack('<dd', slots, #slots - SLOT + 1)
  if at > #slots then
    w.opened = latest - w.length -- It was closed, and stays so.
  end
  w.expires, w.newest = latest + w.length, newest
  -- Behind a prefetch, a call is in a later slot than its time says.
  if cost > permits and at <= #slots then
    return refund(w, cost - permits, taken)
  end
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = inLastWindow,
}
