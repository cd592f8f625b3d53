-- What a sweep runs for each batch is a function, so that a connection plans it once. Prepared
-- statements would do the same, but they do not pass PgBouncer.
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan
