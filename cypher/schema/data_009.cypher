// Notes that the generations were built without reading SQL, as data_008 does of the naming rules.
MATCH (store:LineageStore {id: 'store'})
SET store.writes = store.writes + 1
WITH store WHERE store.format < 9 AND EXISTS { (:Event) }
WITH store, [rules IN [store.live_rules, store.building_rules] | CASE
  WHEN rules STARTS WITH '{"format":' THEN rules
  WHEN rules STARTS WITH '{' THEN '{"format":8,' + substring(rules, 1)
  ELSE '{"format":8,"key_rules":' + coalesce(rules, '[]') + '}' END] AS rules
SET store.live_rules = CASE WHEN store.live IS NOT NULL THEN rules[0] END,
  store.building_rules = CASE WHEN store.building IS NOT NULL THEN rules[1] END
