// Lets $holder keep the lease $name for $millis more. Returns a row if it still had it.
MATCH (lease:LineageLease {id: $name})
SET lease.asked = lease.asked + 1
WITH lease WHERE lease.holder = $holder
SET lease.until = timestamp() + $millis
RETURN lease.id
