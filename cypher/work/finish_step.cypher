// Deletes the saved step $id, and makes the one called $next due.
MATCH (step:LineageWork {id: $id})
DELETE step
WITH $next AS id
MATCH (next:LineageWork {id: id})
SET next.is_due = true
