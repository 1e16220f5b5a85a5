-- What a bucket has admitted since some time, less what was given back, as in RecentAdmissions.java:
-- times and permits in turn, oldest first.
--
-- A bucket's value has no room for this, so it lives in a side key, after a copy of that value. A
-- writer that does not keep the record changes the value and not the copy, which voids the record.

local MOST_RECENT = 2 * 32

local function fetchRecent(state)
  local text = not state.clock and state.value and textAt(state.side)
  if not text then
    return
  end
  local copy, at = unpack('<I4c0', text)
  while copy == state.value and at <= #text do
    local length, since, size
    length, since, size, at = unpack('<ddI4', text, at)
    local recent = {unpack('<' .. string.rep('d', size), text, at)}
    at, recent.since = table.remove(recent), since
    for _, w in ipairs(state) do
      if w and w.length == length then
        w.recent = recent
      end
    end
  end
end

local function storeRecent(state, value, ttl)
  local text = ''
  for _, w in ipairs(state) do
    local recent = w and w.recent
    if recent then
      text = text
        .. pack('<ddI4' .. string.rep('d', #recent), w.length, recent.since, #recent, spread(recent))
    end
  end
  if text ~= '' then
    redis.call('SET', state.side, pack('<I4', #value) .. value .. text, 'PX', ttl)
  end
end

local function removeRecent(recent, at)
  table.remove(recent, at)
  table.remove(recent, at)
end

-- When it is full, the pair that is closest to the next for its age joins that one.
local function addRecent(recent, cost, now)
  if now < recent.since then
    return
  elseif recent[#recent - 1] == now then
    recent[#recent] = recent[#recent] + cost
    return
  elseif #recent == MOST_RECENT then
    local closest, least = 1, math.huge
    for at = 1, MOST_RECENT - 3, 2 do
      local gap = (recent[at + 2] - recent[at]) / (now - recent[at])
      if gap < least then
        closest, least = at, gap
      end
    end
    recent[closest + 3] = recent[closest + 3] + recent[closest + 1]
    removeRecent(recent, closest)
  end
  recent[#recent + 1] = now
  recent[#recent + 1] = cost
end

-- Takes permits out, and returns at least those that were admitted after them.
local function refundRecent(recent, cost, taken)
  for at = 1, #recent, 2 do
    if recent[at] >= taken then
      recent[at + 1] = recent[at + 1] - cost
      if recent[at + 1] <= 0 then
        removeRecent(recent, at)
      end
      break
    end
  end
  return admittedSince(recent, taken + 1)
end
