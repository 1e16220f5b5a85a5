-- Answers the parts in ARGV, in order. A part asks one thing of one key, and may name a side key
-- after it. A request is the parts of one policy's limit, and a group is requests that are taken
-- together or not at all. KEYS[1] only chooses the server, and the last argument is a random number,
-- from which new keys get their generation. Batch.java writes the parts and reads the reply.
--
-- Here a key is read once and written once, however many parts name it. Times are microseconds, and every
-- number travels as a packed double, because Lua prints only 14 digits.

-- What follows a part.
local NEXT_GROUP, SAME_REQUEST = 0, 1
-- In place of a wait: the server is full and does not have the request's keys, or one holds no state.
local NO_MEMORY, UNREADABLE = -1, -2

local made, parsed, states, changed, resetLives = {}, {}, {}, {}, {}

local function parse(argument)
  local action, kind, follows, sided, clock, cost, needed, detail, generation, text, at =
    unpack('<BBBBdddddI4c0', argument)
  if action > RESET_WINDOW then
    error({err = 'ERR Slidegate does not know the action ' .. action})
  end
  made[kind] = made[kind] or kinds[kind]()
  local rates, size = {}, 32 + (made[kind].restOfRate or 0)
  for from = 1, #text, size do
    local length, count, capacity, slot = unpack('<dddd', text, from)
    rates[#rates + 1] = {
      length = length, count = count, capacity = capacity, slot = slot,
      rest = sub(text, from + 32, from + size - 1),
    }
  end
  -- A take or a probe of a share says how far back the whole key's part stands, and what its bound is.
  local share = action <= PROBE and generation ~= 0 and {back = detail, factor = math.abs(generation), floods = generation < 0}
  parsed[argument] = {
    action = action, kind = made[kind], follows = follows, sided = sided == 1,
    clock = clock < 0 and serverClock or clock, cost = cost, needed = needed,
    detail = share and 0 or detail, share = share,
    generation = generation, rates = rates, rest = sub(argument, at),
  }
  return parsed[argument]
end

-- A server checks its memory only for a script's first write, so this one goes first. It stores nothing.
local function isFull(key, exists)
  local reply = redis.pcall('SET', key, '', exists and 'NX' or 'XX')
  local failure = type(reply) == 'table' and reply.err
  if failure and not string.find(failure, 'OOM', 1, true) then
    error(reply)
  end
  return failure and true or false
end

local function decode(state)
  local at, index, value = 0, 1, state.value
  state.generation, state.latest, at = unpack('<dd', value)
  while at <= #value do
    state[index], at = state.kind.decode(state.key, value, at)
    index = index + 1
  end
end

local function get(key)
  return redis.call('GET', key)
end

-- A key's state is the list of its windows. The generation tells it from those before a reset.
local function load(key, kind)
  local fetched, value = pcall(kind.fetch or get, key)
  if not fetched and not string.find(type(value) == 'table' and value.err or value, 'WRONGTYPE', 1, true) then
    error(value)
  end
  if full == nil and not kind.claim then
    full = isFull(key, value)
  end
  local state = {
    false, key = key, kind = kind, value = value, generation = false, latest = 0, clock = false,
  }
  if not fetched or (value and not pcall(decode, state)) then
    state = {false, key = key, kind = kind, latest = 0, unreadable = true}
  end
  states[key] = state
  return state
end

local function save(state)
  local value, expires, index = pack('<dd', state.generation, state.latest), state.clock, 1
  local kind = state.kind
  while state[index] do
    local w = state[index]
    if w.expires > state.latest then
      value = value .. kind.encode(w)
      expires = max(expires, w.expires)
    end
    index = index + 1
  end
  local ttl = lifeMillis(state.clock, expires - state.clock)
  if kind.store then
    kind.store(state.key, value, ttl, state.value)
  elseif kind.lasting then
    redis.call('SET', state.key, value)
  else
    redis.call('SET', state.key, value, 'PX', ttl)
  end
  if state.side then
    kind.storeSide(state, value, ttl)
  end
end

local function touch(state, clock)
  if not state.clock then
    changed[#changed + 1] = state
    if full then
      -- After a write that needs no memory, the server allows the others. Saving sets the true TTL.
      redis.call('PEXPIRE', state.key, TEST_GRACE_MILLIS)
    end
  end
  state.clock = clock
end

local function advance(state, part, index, now)
  touch(state, part.clock)
  state.generation, state.latest = state.generation or seed + index, now
end

local function window(state, length)
  local index = 1
  while state[index] and state[index].length ~= length do
    index = index + 1
  end
  state[index] = state[index] or state.kind.blank(state.key, length)
  return state[index]
end

-- The server's clock can step back, as after a failover. It then counts as standing still.
local function nowOf(state, part)
  return part.clock > state.latest and part.clock or state.latest
end

local function longestWait(state, part, ahead, now)
  local longest, rates, wait = 0, part.rates, part.kind.wait
  for i = 1, part.needed > 0 and #rates or 0 do
    local own = wait(window(state, rates[i].length), rates[i], ahead, part.needed, now)
    if own > longest then
      longest = own
    end
  end
  return longest
end

-- The earliest time to which a take may be dated.
local function earliest(state, part, now)
  return part.detail > 0 and max(now - part.detail, state.latest) or now
end

-- The reply to a part. A rate that holds the call back reports that wait as its reset time.
local function answer(state, part, ahead, needed, dated, now, granted, shareWait)
  local longest, readings, rates, kind = shareWait or 0, '', part.rates, part.kind
  for i = 1, #rates do
    local w = window(state, rates[i].length)
    local own = needed > 0 and kind.wait(w, rates[i], ahead, needed, now) or 0
    local remaining, reset, used, clear = kind.read(w, rates[i], now)
    if own > longest then
      longest = own
    end
    clear = used > 0 and (clear or w.expires - now) or 0
    readings = readings .. pack('<dddd', remaining, own > 0 and own or reset, used, clear)
  end
  return pack('<ddddd', longest, dated, state.generation or 0, serverClock, granted or 0) .. readings
end

local function take(state, part, index, calls, turn)
  if part.cost > 0 then
    advance(state, part, index, turn)
    local rates, add = part.rates, part.kind.add
    for i = 1, #rates do
      add(window(state, rates[i].length), rates[i], calls * part.cost, turn, part)
    end
  end
end

local function giveBack(state, part, now)
  for _, rate in ipairs(part.rates) do
    local w = window(state, rate.length)
    if part.generation == state.generation and w.expires > part.detail then
      touch(state, part.clock)
      part.kind.refund(w, part.cost, part.detail, now, part)
    end
  end
end

local function charge(state, part, index, rate, permits, now)
  local w, overdraft = window(state, rate.length), part.kind.overdraft
  local room = overdraft and overdraft(w, rate, now) or MOST_USED - select(3, part.kind.read(w, rate, now))
  permits = min(permits, room)
  if permits > 0 then
    advance(state, part, index, now)
    part.kind.add(w, rate, permits, now, part)
  end
end

-- Takes up to the part's cost, but leaves half of the room to others. It takes nothing if that half
-- is less than a call needs, or the call would fit in neither half. Returns what it took.
local function prefetch(state, part, index, now)
  local permits = part.cost
  for _, rate in ipairs(part.rates) do
    local half = floor(part.kind.read(window(state, rate.length), rate, now) / 2)
    permits = half < part.needed and 0 or min(permits, half)
  end
  for _, rate in ipairs(part.rates) do
    charge(state, part, index, rate, permits, now)
  end
  return permits
end

-- The part lists the ages and permits of what an instance admitted by itself. Its detail is when the
-- whole policy was last reset, and its side key says when this key was.
local function writeBack(state, part, index, side, now)
  local reset, admissions = max(part.detail, tonumber(textAt(side) or -1) or -1), {}
  for at = 1, #part.rest, 16 do
    local age, permits = unpack('<dd', part.rest, at)
    if now - age > reset then
      admissions[#admissions + 1] = now - age
      admissions[#admissions + 1] = permits
    end
  end
  for _, rate in ipairs(part.rates) do
    local permits = part.kind.unexpired(window(state, rate.length), rate, admissions, now)
    charge(state, part, index, rate, permits, now)
  end
end

-- The side key notes the time, for as long as a write-back could still matter: the part's detail.
local function reset(state, part, side, now)
  local life, index = side and resetLives[side] or part.detail, 1
  while state[index] do
    life, state[index] = max(life, state[index].expires - now), false
    index = index + 1
  end
  redis.call('UNLINK', state.key)
  state.value, state.generation, state.latest, state.clock, state.unreadable = false, false, 0, false, false
  if side then
    resetLives[side] = life
    redis.call('SET', side, string.format('%.0f', now), 'PX', lifeMillis(part.clock, life))
  end
end

-- A blank window is left out when the state is saved.
local function resetWindow(state, part, now)
  local length = part.rates[part.detail + 1].length
  for index, w in ipairs(state) do
    if w and w.length == length then
      advance(state, part, index, now)
      state[index] = state.kind.blank(state.key, length)
      if state.kind.forget then
        state.kind.forget(w)
      end
    end
  end
end

local function undecided(part, trouble)
  return pack('<ddddd', trouble, -1, 0, serverClock, 0) .. string.rep('\0', 32 * #part.rates)
end

-- By the index of its argument: each part, its key's state, its side key, why its request cannot be
-- decided, the time at which it could be taken, and how long its share's bound holds it back.
local parts, held, sides, troubles, turns, shareWaits = {}, {}, {}, {}, {}, {}
local nextKey = first + 1

-- Reads the group that starts at an index, and returns the index of its last part.
local function readGroup(first)
  local last, request, known, unreadable = first - 1, first, false, false
  repeat
    last = last + 1
    local part, key = parsed[ARGV[last]] or parse(ARGV[last]), KEYS[nextKey]
    local state = states[key] or load(key, part.kind)
    parts[last], held[last] = part, state
    nextKey = nextKey + 1
    if part.sided then
      sides[last], nextKey = KEYS[nextKey], nextKey + 1
      if part.action ~= RESET and part.action ~= WRITE_BACK and not state.side then
        state.side = sides[last]
        part.kind.fetchSide(state)
      end
    end
    local frees = part.action == RESET or part.action == RESET_WINDOW
      or part.action == REFUND or part.action == RELEASE
    known = known or not full or state.generation or frees or part.action == CLAIM
    unreadable = unreadable or (state.unreadable and part.action ~= RESET)
    if part.follows ~= SAME_REQUEST then
      for index = request, last do
        troubles[index] = unreadable and UNREADABLE or not known and NO_MEMORY
      end
      request, known, unreadable = last + 1, false, false
    end
  until part.follows == NEXT_GROUP
  return last
end

local function untilFree(whole, w, rate, holding, factor, now)
  local needed = min(rate.capacity, ceil(holding * rate.capacity / (rate.count * factor)))
  local lacks = needed > whole.needed and needed > whole.kind.read(w, rate, now)
  return lacks and max(1, whole.kind.wait(w, rate, 0, needed, now)) or 0
end

-- The rule of ShareBound.java: a share that holds anything needs more to be free, the more it holds.
local function shareWait(index)
  local RECENT_TIMES = 16
  local part, share = parts[index], parts[index].share
  local at, longest = index - share.back, 0
  local whole = parts[at]
  local now = nowOf(held[at], whole)
  for i = 1, whole.needed > 0 and not troubles[at] and #whole.rates or 0 do
    local rate = whole.rates[i]
    local w, own = window(held[at], rate.length), window(held[index], rate.length)
    local holds = select(3, part.kind.read(own, part.rates[i], now))
    local all = whole.kind.refills and holds or select(3, whole.kind.read(w, rate, now))
    holds = min(holds, all)
    if holds > 0 then
      longest = max(longest, untilFree(whole, w, rate, holds + whole.needed, share.factor, now))
      local open = share.floods and own.opened + part.rates[i].slot - now or 0
      if open > 0 then
        local recent = RECENT_TIMES * min(holds, own.newest) * (all - holds) / all
        longest = max(longest, min(open, untilFree(whole, w, rate, holds + whole.needed + recent, share.factor, now)))
      end
    end
  end
  return longest
end

local function hasRoom(first, last)
  local room = true
  for index = first, last do
    local part, state = parts[index], held[index]
    if part.action == TAKE and not troubles[index] then
      local now = nowOf(state, part)
      local from = earliest(state, part, now)
      turns[index] = from + longestWait(state, part, 0, from)
      room = room and turns[index] <= now
    end
    if part.share and not troubles[index] then
      shareWaits[index] = shareWait(index)
      room = room and (part.action == PROBE or shareWaits[index] == 0)
    end
  end
  return room
end

-- How many takes in a row equal this one and share its fate: all of them fit, or none does.
local function equalTakes(index, room)
  local part, state = parts[index], held[index]
  local calls, keys = 1, part.sided and 2 or 1
  while ARGV[index + calls] == ARGV[index] and KEYS[nextKey + (calls - 1) * keys] == state.key do
    calls = calls + 1
  end
  if calls > 1 and room then
    local from = earliest(state, part, nowOf(state, part))
    if longestWait(state, part, (calls - 1) * part.cost, from) > 0 then
      return 1
    end
  end
  nextKey = nextKey + (calls - 1) * keys
  return calls
end

local function decide(index, calls, room)
  local part, state = parts[index], held[index]
  local action, now = part.action, nowOf(state, part)
  if troubles[index] then
    return undecided(part, troubles[index])
  elseif action == TAKE and room then
    take(state, part, index, calls, turns[index])
    return answer(state, part, 0, 0, turns[index], now)
  elseif action == TAKE then
    return answer(state, part, 0, part.needed, -1, now, 0, shareWaits[index])
  elseif action == PROBE then
    return answer(state, part, part.detail, part.needed, -1, now, 0, shareWaits[index])
  elseif action == PREFETCH then
    return answer(state, part, 0, 0, now + part.detail, now, prefetch(state, part, index, now))
  elseif action == CLAIM then
    local claimed = part.kind.claim(state.key, part.rest, part.detail, part.clock)
    if claimed == nil then
      return undecided(part, NO_MEMORY)
    end
    return answer(state, part, 0, 0, claimed and now or -1, now)
  elseif action == REFUND then
    giveBack(state, part, now)
  elseif action == CHARGE then
    for _, rate in ipairs(part.rates) do
      charge(state, part, index, rate, part.cost, now)
    end
  elseif action == WRITE_BACK then
    writeBack(state, part, index, sides[index], now)
  elseif action == RESET then
    reset(state, part, sides[index], now)
  elseif action == RESET_WINDOW then
    resetWindow(state, part, now)
  elseif action == RELEASE and state.generation then
    touch(state, part.clock)
    part.kind.release(window(state, part.rates[1].length), now, part)
  end
  return answer(state, part, 0, 0, -1, now)
end

while first < #ARGV do
  local last = readGroup(first)
  local room = hasRoom(first, last)
  local calls = first == last and turns[first] and equalTakes(first, room) or 1
  for index = first, last do
    local reply = decide(index, calls, room)
    replies[#replies + 1] = calls == 1 and reply or string.rep(reply, calls)
  end
  first = last + calls
end

for _, state in ipairs(changed) do
  if state.clock then
    save(state)
    state.clock = false
  end
end
return table.concat(replies)
