// Returns the state of the alert rule $rule, if it has one.
MATCH (rule:LineageAlerts {id: $rule})
RETURN rule.state
