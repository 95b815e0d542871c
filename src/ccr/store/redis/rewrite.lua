-- Gives the row KEYS[1] the bytes ARGV[1], and keeps its principal and its expiry.

local value = redis.call('GET', KEYS[1])
local left = redis.call('PTTL', KEYS[1])
if value and left > 0 then
  -- A server that is out of memory lets a script write once it has deleted something.
  redis.call('DEL', KEYS[1])
  redis.call('SET', KEYS[1], string.sub(value, 1, (string.find(value, '\0', 1, true))) .. ARGV[1], 'PX', left)
end
