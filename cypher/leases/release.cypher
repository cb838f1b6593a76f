// Frees the lease $name, if $holder has it.
MATCH (lease:LineageLease {id: $name})
SET lease.asked = lease.asked + 1
WITH lease WHERE lease.holder = $holder
REMOVE lease.holder, lease.until
