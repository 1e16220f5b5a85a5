
-- Most calls are a take by itself under one sliding-window rate, and fit. Those that open the batch
-- are admitted here, before the rest of the script has made its functions and tables, which saves the
-- server over half of its time. The value and the reply are exactly those that decide.lua would give.
-- It takes over at the first call that is anything else.
do
  local PART_BYTES, ONE_WINDOW_BYTES, SLOT = 80, 68, 16
  local argument, head, clock, cost, needed, length, count, slot, life, lifeText, _
  while first < #ARGV and #ARGV[first] == PART_BYTES do
    if ARGV[first] ~= argument then
      argument = ARGV[first]
      head, clock, cost, needed, _, _, _, length, count, _, slot = unpack('<I4dddddI4dddd', argument)
      clock = clock < 0 and serverClock or clock
    end
    -- A head of zeros is a take, of a sliding window, that ends its group and has no side key.
    if head ~= 0 or cost == 0 then
      break
    end
    local key, calls = KEYS[first + 1], 1
    while KEYS[first + calls + 1] == key and ARGV[first + calls] == argument do
      calls = calls + 1
    end

    local value = redis.pcall('GET', key)
    local generation, now, own, expires, held, since, opened, newest, closed = seed + first, 0, length, 0
    if value then
      if type(value) ~= 'string' or #value < ONE_WINDOW_BYTES then
        break
      end
      generation, now, own, expires, held, since, opened, newest, closed = unpack('<ddddddddI4', value)
      if own ~= length or #value ~= ONE_WINDOW_BYTES + closed then
        break
      end
      closed = sub(value, ONE_WINDOW_BYTES + 1)
    end
    now = clock > now and clock or now
    local latest = expires - length
    local date = latest > now and latest or now
    local leaves = date + length
    if expires <= now then
      held, since, opened, newest, closed = 0, now, now, 0, ''
    else
      if date - opened >= slot and date ~= latest then
        opened, newest, closed = date, 0, closed .. pack('<dd', latest, newest)
      end
      local at = 1
      while at < #closed do
        local time, permits = unpack('<dd', closed, at)
        if time + length > now then
          leaves = time + length
          break
        end
        held, since, at = held - permits, time + 1, at + SLOT
      end
      closed = at > 1 and sub(closed, at) or closed
    end
    if held + (calls - 1) * cost + needed > count then
      break
    end

    held, newest, expires = held + calls * cost, newest + calls * cost, date + length
    local millis = lifeMillis(clock, expires - clock)
    if millis ~= life then
      life, lifeText = millis, string.format('%.0f', millis)
    end
    value = pack('<ddddddddI4c0', generation, now, length, expires, held, since, opened, newest, #closed, closed)
    -- Only a script's first write can fail for lack of memory.
    if redis.pcall('SET', key, value, 'PX', lifeText).err then
      break
    end
    local reply = pack('<ddddddddd', 0, now, generation, serverClock, 0, count - held, leaves - now, held, expires - now)
    replies[#replies + 1] = calls == 1 and reply or string.rep(reply, calls)
    first, full = first + calls, false
  end
  if first == #ARGV then
    return table.concat(replies)
  end
end

