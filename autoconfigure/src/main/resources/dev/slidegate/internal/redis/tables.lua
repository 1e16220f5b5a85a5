-- The tables that all instances share, and a log of their latest changes, in one sorted set that is
-- ordered by its members' bytes. Numbers are big-endian doubles, which sort like the numbers, and
-- times are microseconds. A member is one of:
--   'r' table id | end, replaceable, content   a row
--   'u' table | replaceable, end, id           the rows by their end, for counting and replacing
--   'z' number, stamp | change                 the log. The stamp tells histories apart.
-- A table, an id and a content each start with their length. RedisRows.java is the other side.
-- ARGV: the action, the clock, a stamp for the log, and the action's own arguments.
local pack, unpack, sub = struct.pack, struct.unpack, string.sub
local key, action = KEYS[1], ARGV[1]
local PAGE, LOGGED, MOST_TRIMMED, FOREVER = 100, 2000, 64, 2 ^ 53
local PUT, REMOVE, CLEAR = 0, 1, 2
local START = pack('>dd', 0, 0)

local now = unpack('>d', ARGV[2])
if now < 0 then
  local time = redis.call('TIME')
  now = time[1] * 1000000 + time[2]
end

local function range(from, to, most)
  return redis.call('ZRANGEBYLEX', key, from, to, 'LIMIT', 0, most)
end

-- No field that follows a prefix here starts with the byte 255.
local function first(prefix)
  return range('[' .. prefix, '(' .. prefix .. '\255', 1)[1]
end

local function head()
  local last = redis.call('ZRANGE', key, -1, -1)[1]
  return last and sub(last, 1, 1) == 'z' and sub(last, 2, 17) or START
end

local function log(kind, change)
  local number = unpack('>d', head()) + 1
  redis.call('ZADD', key, 0, 'z' .. pack('>d', number) .. ARGV[3] .. pack('B', kind) .. change)
  if number > LOGGED then
    redis.call('ZREMRANGEBYLEX', key, '[z', '(z' .. pack('>d', number - LOGGED))
  end
end

local function byEnd(tab, replaceable, time)
  return 'u' .. tab .. pack('>Bd', replaceable, time)
end

-- Returns when the row ends, and the two members that it consists of.
local function find(tab, id)
  local row = first('r' .. tab .. id)
  if row then
    local ends, replaceable = unpack('>dB', row, 2 + #tab + #id)
    return ends, row, byEnd(tab, replaceable, ends) .. id
  end
end

local function delete(tab, id)
  local ends, row, entry = find(tab, id)
  if ends then
    redis.call('ZREM', key, row, entry)
  end
  return ends
end

local function live(tab, replaceable)
  return '[' .. byEnd(tab, replaceable, now + 1), '(' .. byEnd(tab, replaceable, 2 * FOREVER)
end

local function idOf(tab, entry)
  return sub(entry, 11 + #tab)
end

local function contentOf(tab, id, row)
  return sub(row, 11 + #tab + #id)
end

local function put(tab, id, options, content)
  local duration, replaceable, onlyIfLonger, maxRows = unpack('>dBBd', options)
  local ends, before = math.min(FOREVER, now + duration), find(tab, id)
  if before and before > now then
    if onlyIfLonger == 1 and before >= ends then
      return 'OUTLASTED'
    end
  elseif redis.call('ZLEXCOUNT', key, live(tab, 0)) + redis.call('ZLEXCOUNT', key, live(tab, 1))
      >= maxRows then
    local from, to = live(tab, 1)
    local soonest = range(from, to, 1)[1]
    if not soonest then
      return 'FULL'
    end
    delete(tab, idOf(tab, soonest))
    log(REMOVE, tab .. idOf(tab, soonest))
  end
  delete(tab, id)
  local row = tab .. id .. pack('>dB', ends, replaceable) .. content
  redis.call('ZADD', key, 0, 'r' .. row, 0, byEnd(tab, replaceable, ends) .. id)
  log(PUT, row)
  -- Each instance ends rows by its own clock, so dropping them here is no change.
  for kind = 0, 1 do
    for _, entry in ipairs(range('[' .. byEnd(tab, kind, 0), '(' .. byEnd(tab, kind, now), MOST_TRIMMED)) do
      delete(tab, idOf(tab, entry))
    end
  end
  return 'WRITTEN'
end

if action == 'changes' then
  -- The changes after a place in the log or, if the log does not have that place, its end. Rows
  -- may come with the question, and the answer is wanted even where that cannot be written.
  for at = 5, #ARGV, 4 do
    pcall(put, ARGV[at], ARGV[at + 1], ARGV[at + 2], ARGV[at + 3])
  end
  local place = ARGV[4]
  local known = place == START and (head() == START or first('z' .. pack('>d', 1)))
    or first('z' .. place)
  if not known then
    return pack('>dB', now, 0) .. head()
  end
  return pack('>dB', now, 1) .. table.concat(range('(z' .. place .. '\255', '+', PAGE))
elseif action == 'rows' then
  return pack('>d', now) .. table.concat(range('(r' .. ARGV[4] .. (ARGV[4] == '' and '' or '\255'), '(s', PAGE))
elseif action == 'put' then
  -- With a second content, only in place of the row that still has it. An empty one means no row.
  if ARGV[8] then
    local ends, row = find(ARGV[4], ARGV[5])
    if ARGV[8] ~= (row and ends > now and contentOf(ARGV[4], ARGV[5], row) or '') then
      return 'CHANGED'
    end
  end
  return put(ARGV[4], ARGV[5], ARGV[6], ARGV[7])
elseif action == 'remove' then
  -- With a content, only the row that still has it.
  local _, row = find(ARGV[4], ARGV[5])
  if row and ARGV[6] and contentOf(ARGV[4], ARGV[5], row) ~= ARGV[6] then
    return 'CHANGED'
  end
  local ends = delete(ARGV[4], ARGV[5])
  if ends then
    log(REMOVE, ARGV[4] .. ARGV[5])
  end
  return ends and ends > now and 'REMOVED' or 'ABSENT'
elseif action == 'clear' then
  local tab = ARGV[4]
  if redis.call('ZREMRANGEBYLEX', key, '[r' .. tab, '(r' .. tab .. '\255') > 0 then
    redis.call('ZREMRANGEBYLEX', key, '[u' .. tab, '(u' .. tab .. '\255')
    log(CLEAR, tab)
  end
  return 'CLEARED'
end
return redis.error_reply('Slidegate does not know the action ' .. action)
