-- A call passes if the level, with its own cost on top, is within the capacity.

local function wait(w, rate, ahead, cost, now)
  return untilLevel(w, rate.count, rate.capacity - ahead - cost, now)
end

local function read(w, rate, now)
  local level = used(w, rate.count, now)
  local reset = level > 0 and untilLevel(w, rate.count, level - 1, now) or 0
  return max(0, rate.capacity - level), reset, level
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = unexpired, overdraft = overdraft, refills = true,
  fetchSide = fetchRecent, storeSide = storeRecent,
}
