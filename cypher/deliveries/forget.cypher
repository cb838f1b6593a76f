// Removes the target $name. Returns whether there was one.
MATCH (target:Target {name: $name})
DELETE target
RETURN true
