-- A call passes once all before it have drained, so its cost holds back the next one.

local function wait(w, rate, ahead, _, now)
  return untilLevel(w, rate.count, -ahead, now)
end

local function read(w, rate, now)
  local reset = untilLevel(w, rate.count, 0, now)
  return reset == 0 and rate.capacity or 0, reset, used(w, rate.count, now)
end

return {
  blank = blank, decode = decode, encode = encode, wait = wait, read = read, add = add,
  refund = refund, unexpired = unexpired, overdraft = overdraft, refills = true,
  fetchSide = fetchRecent, storeSide = storeRecent,
}
