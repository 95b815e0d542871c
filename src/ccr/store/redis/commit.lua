-- Commits a batch: all of it, or none. Gives 1, or 0 when another writer decided otherwise first.
-- Each of KEYS has three of ARGV: what to do with it, a value, and the seconds for which it then lasts.

local function each(visit)
  for index, key in ipairs(KEYS) do
    visit(key, ARGV[3 * index - 2], ARGV[3 * index - 1], ARGV[3 * index])
  end
end

local gives_way = {}
local lost = false
each(function(key, action, value)
  if action == 'dangling' then
    gives_way[key] = redis.call('GET', key) == value
  elseif action == 'decide' and not gives_way[key] then
    local found = redis.call('GET', key)
    lost = lost or (found and found ~= value)
  end
end)
if lost then
  return 0
end

-- A server that is out of memory refuses a script only at its first write, so whatever adds comes first.
each(function(key, action, value, seconds)
  if (action == 'decide' or action == 'add') and (gives_way[key] or redis.call('EXISTS', key) == 0) then
    redis.call('SET', key, value, 'EX', seconds)
    gives_way[key] = nil
  end
end)
each(function(key, action, _, seconds)
  if action ~= 'dangling' then
    redis.call('EXPIRE', key, seconds)
  end
end)
return 1
