// Records that the target $name has had the events up to the number $sent, of which it $refused some.
MATCH (target:Target {name: $name})
SET target.fault = $fault, target.refused = target.refused + $refused
SET target.sent = CASE WHEN target.sent > $sent THEN target.sent ELSE $sent END
