// Notes that the generations were built without the naming rules. The live one answers on under
// its own rules, which no server has any more, so `serve` builds the next.
MATCH (store:LineageStore {id: 'store'})
SET store.writes = store.writes + 1
WITH store WHERE store.format < 8 AND EXISTS { (:Event) }
WITH store, [rules IN [store.live_rules, store.building_rules] | CASE WHEN rules STARTS WITH '{' THEN rules
  ELSE '{"format":7,"key_rules":' + coalesce(rules, '[]') + '}' END] AS rules
SET store.live_rules = CASE WHEN store.live IS NOT NULL THEN rules[0] END,
  store.building_rules = CASE WHEN store.building IS NOT NULL THEN rules[1] END
