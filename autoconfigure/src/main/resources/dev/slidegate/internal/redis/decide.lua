-- Answers ARGV[i] about KEYS[i], in order. A key is read once and written once, however many
-- requests name it. Times are microseconds, and every number travels as a packed double, because
-- Lua prints only 14 digits. Request.java writes the arguments and Answer.java reads the reply.
-- One more argument is a random number, from which new keys get their generation.
--
-- The files before this one define, for a window w and a rate:
--   blank(key, length), decode(key, value, at), encode(w)
--   wait(w, rate, ahead, cost, now), read(w, rate, now) -> remaining, reset
--   add(w, rate, cost, now), refund(w, cost, taken, now)
--   fetch(key), store(key, value, ttl, previous)
-- Every window has a length, and a time at which it expires with all that it holds.

local TAKE, PROBE, REFUND, RESET, CHARGE = 0, 1, 2, 3, 4
-- A key outlives its usage, so that a waiter who is dated back still finds it.
local GRACE_MILLIS = 200
-- Redis expires keys by its own clock, which a test's clock does not move.
local TEST_GRACE_MILLIS = 3600000

local time = redis.call('TIME')
local serverClock = time[1] * 1000000 + time[2]
local states, changed, limits, replies = {}, {}, {}, {}

-- A key's state is the list of its windows. The generation tells it from those before a reset.
local function load(key)
  local value = fetch(key)
  local state = {false, key = key, value = value, generation = false, latest = 0, clock = false}
  if value then
    local at, index = 0, 1
    state.generation, state.latest, at = unpack('<dd', value)
    while at <= #value do
      state[index], at = decode(key, value, at)
      index = index + 1
    end
  end
  states[key] = state
  return state
end

local function save(state)
  local value, expires, index = pack('<dd', state.generation, state.latest), state.clock, 1
  while state[index] do
    local w = state[index]
    if w.expires > state.latest then
      value = value .. encode(w)
      expires = max(expires, w.expires)
    end
    index = index + 1
  end
  local grace = state.clock == serverClock and GRACE_MILLIS or TEST_GRACE_MILLIS
  store(state.key, value, ceil((expires - state.clock) / 1000) + grace, state.value)
end

local function touch(state, clock)
  if not state.clock then
    changed[#changed + 1] = state
  end
  state.clock = clock
end

local function window(state, length)
  local index = 1
  while state[index] and state[index].length ~= length do
    index = index + 1
  end
  state[index] = state[index] or blank(state.key, length)
  return state[index]
end

local function parse(text)
  local rates = {}
  for at = 1, #text, 32 do
    local length, count, capacity, slot = unpack('<dddd', text, at)
    rates[#rates + 1] = {length = length, count = count, capacity = capacity, slot = slot}
  end
  limits[text] = rates
  return rates
end

local function longestWait(state, rates, ahead, cost, now)
  local longest = 0
  for i = 1, #rates do
    local own = wait(window(state, rates[i].length), rates[i], ahead, cost, now)
    if own > longest then
      longest = own
    end
  end
  return longest
end

-- A rate that holds the call back reports that wait as its reset time.
local function untaken(state, rates, ahead, cost, now)
  local longest, readings = 0, ''
  for i = 1, #rates do
    local w = window(state, rates[i].length)
    local own = cost > 0 and wait(w, rates[i], ahead, cost, now) or 0
    local remaining, reset = read(w, rates[i], now)
    longest = max(longest, own)
    readings = readings .. pack('<dd', remaining, own > 0 and own or reset)
  end
  return pack('<ddd', longest, 0, 0) .. readings
end

-- Answers some of a run of equal calls, and says how many: all at once if all fit or none does.
local function take(state, rates, calls, cost, catchUp, generation, clock, now)
  local from = catchUp > 0 and max(now - catchUp, state.latest) or now
  local turn = from
  if calls == 1 or longestWait(state, rates, (calls - 1) * cost, cost, from) > 0 then
    turn = from + longestWait(state, rates, 0, cost, from)
    if turn > now then
      return untaken(state, rates, 0, cost, now), calls
    end
    calls = 1
  end
  touch(state, clock)
  state.generation, state.latest = state.generation or generation, turn
  local reply = pack('<ddd', 0, turn, state.generation)
  for i = 1, #rates do
    local w = window(state, rates[i].length)
    add(w, rates[i], calls * cost, turn)
    reply = reply .. pack('<dd', read(w, rates[i], now))
  end
  return reply, calls
end

local function giveBack(state, rates, cost, taken, generation, clock, now)
  for i = 1, #rates do
    local w = window(state, rates[i].length)
    if generation == state.generation and w.expires > taken then
      touch(state, clock)
      refund(w, cost, taken, now)
    end
  end
end

local function equalCalls(first)
  local after = first + 1
  while KEYS[after] == KEYS[first] and ARGV[after] == ARGV[first] do
    after = after + 1
  end
  return after - first
end

local i, seed = 1, tonumber(ARGV[#ARGV])
while KEYS[i] do
  local key, answered = KEYS[i], 1
  local action, clock, cost, detail, generation, limit = unpack('<BddddI4c0', ARGV[i])
  local state = states[key] or load(key)
  local rates = limits[limit] or parse(limit)
  clock = clock < 0 and serverClock or clock
  -- The server's clock can step back, as after a failover. It then counts as standing still.
  local now = clock > state.latest and clock or state.latest
  if action == TAKE then
    local reply
    reply, answered = take(state, rates, equalCalls(i), cost, detail, seed + i, clock, now)
    replies[#replies + 1] = answered == 1 and reply or string.rep(reply, answered)
  elseif action == PROBE then
    replies[#replies + 1] = untaken(state, rates, detail, cost, now)
  elseif action == REFUND then
    giveBack(state, rates, cost, detail, generation, clock, now)
  elseif action == CHARGE then
    touch(state, clock)
    state.generation, state.latest = state.generation or seed + i, now
    for _, rate in ipairs(rates) do
      add(window(state, rate.length), rate, cost, now)
    end
  elseif action == RESET then
    redis.call('UNLINK', key)
    states[key] = nil
  else
    return redis.error_reply('Slidegate does not know the action ' .. action)
  end
  i = i + answered
end

for _, state in ipairs(changed) do
  if states[state.key] == state then
    save(state)
  end
end
return table.concat(replies)
