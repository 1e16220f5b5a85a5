-- A call passes if the level, with its own cost on top, is within the capacity.

local function wait(w, rate, ahead, cost, now)
  return untilLevel(w, rate.count, rate.capacity - ahead - cost, now)
end

local function read(w, rate, now)
  local level = used(w, rate.count, now)
  return max(0, rate.capacity - level), level > 0 and untilLevel(w, rate.count, level - 1, now) or 0
end
