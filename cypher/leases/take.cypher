// Gives the lease $name to $holder for $millis, unless another has it. Returns a row if it did.
MERGE (lease:LineageLease {id: $name})
SET lease.asked = coalesce(lease.asked, 0) + 1
WITH lease WHERE lease.holder IS NULL OR lease.holder = $holder OR lease.until < timestamp()
SET lease.holder = $holder, lease.until = timestamp() + $millis
RETURN lease.id
