-- One step of a walk over this server's keys. ARGV: the cursor, the pattern, the step's size, and
-- "unlink" or "list". Returns the next cursor and any listed names, which hold no spaces.

local step = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', ARGV[3])
local words = {step[1]}
for _, name in ipairs(step[2]) do
  if ARGV[4] == 'unlink' then
    redis.call('UNLINK', name)
  else
    words[#words + 1] = name
  end
end
return table.concat(words, ' ')
