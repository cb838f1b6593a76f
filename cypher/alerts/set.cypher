// Stores $state as that of the alert rule $rule.
MERGE (rule:LineageAlerts {id: $rule})
SET rule.state = $state
