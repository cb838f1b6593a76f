// Sets the store's generations to $properties.
MATCH (store:LineageStore {id: 'store'})
SET store += $properties
