// Changes the managed Neo4j's password from $old to $new.
ALTER CURRENT USER SET PASSWORD FROM $old TO $new
