// Passes over the next event that waits for the target $name. Returns whether there is such a target.
MATCH (store:LineageStore {id: 'store'}), (target:Target {name: $name})
FOREACH (_ IN CASE WHEN target.sent < store.arrived THEN [1] END |
  SET target.sent = target.sent + 1, target.refused = target.refused + 1, target.fault = null
)
RETURN true
