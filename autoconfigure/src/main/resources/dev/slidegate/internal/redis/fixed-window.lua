-- One counter that starts again at every multiple of the window's length.

local function blank(_, length)
  return {length = length, expires = 0, used = 0}
end

local function decode(_, value, at)
  local length, expires, used, after = unpack('<ddd', value, at)
  return {length = length, expires = expires, used = used}, after
end

local function encode(w)
  return pack('<ddd', w.length, w.expires, w.used)
end

local function untilBoundary(w, now)
  return w.length - fmod(now, w.length)
end

local function read(w, rate, now)
  local used = now < w.expires and w.used or 0
  return max(0, rate.count - used), used > 0 and w.expires - now or 0, used
end

local function wait(w, rate, ahead, cost, now)
  local excess = ahead + cost - read(w, rate, now)
  if excess <= 0 then
    return 0
  end
  return floor((excess - 1) / rate.count) * w.length + untilBoundary(w, now)
end

local function add(w, _, cost, now)
  if now >= w.expires then
    w.expires, w.used = now + untilBoundary(w, now), 0
  end
  w.used = w.used + cost
end

local function refund(w, cost, taken)
  if taken >= w.expires - w.length then
    w.used = max(0, w.used - cost)
  end
end

local function unexpired(w, _, admissions, now)
  return admittedSince(admissions, now - fmod(now, w.length))
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = unexpired,
}
