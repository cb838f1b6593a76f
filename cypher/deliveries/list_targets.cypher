// Returns name, events waiting, events refused and the last fault of each target.
MATCH (store:LineageStore {id: 'store'}), (target:Target)
USING INDEX SEEK target:Target(name)
WHERE target.name > ''
RETURN target.name, store.arrived - target.sent, target.refused, target.fault
ORDER BY target.name
