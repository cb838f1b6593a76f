// Returns name, events waiting, events refused and the last fault of each target.
MATCH (store:LineageStore {id: 'store'}), (target:Target)
USING INDEX SEEK target:Target(name)
WHERE target.name > ''
RETURN target.name, CASE WHEN EXISTS {
  MATCH (event:Event)
  USING INDEX SEEK event:Event(arrival)
  WHERE event.arrival > target.sent
} THEN store.arrived - target.sent ELSE 0 END, target.refused, target.fault
ORDER BY target.name
