// Returns who has the lease $name, if anyone has taken it.
MATCH (lease:LineageLease {id: $name})
RETURN lease.holder
