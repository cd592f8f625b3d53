CREATE OR REPLACE FUNCTION {{sweep_batch}}(
    policy_serial bigint, pass text, check_all boolean, start timestamptz, cutoff timestamptz, most integer,
    also_delete boolean, fatal_states text[], INOUT group_size integer,
    OUT size integer, OUT reached timestamptz, OUT done jsonb, OUT failures jsonb
) LANGUAGE plpgsql AS $$
DECLARE
    claimed record := {{claim_threads}}(policy_serial, pass, check_all, start, cutoff, most);
    action text;
    ids text[];
    part text[];
    total integer;
    context text;
BEGIN
    SELECT claimed.size, claimed.reached, '{}', '[]' INTO size, reached, done, failures;
    FOR action, ids IN VALUES ('delete', claimed.to_delete), ('prune', claimed.to_prune),
        ('trim', claimed.to_trim), ('clean up', claimed.to_clean_up)
    LOOP
        total := 0;
        IF group_size IS NULL AND ids IS NOT NULL THEN
            total := {{remove_threads}}(action, ids, claimed.interrupted, check_all, also_delete);
        END IF;
        -- Some thread can't be removed. The groups shrink until it is alone, and then grow again.
        WHILE group_size IS NOT NULL AND cardinality(ids) > 0 LOOP
            part := ids[:group_size];
            BEGIN
                total := total + {{remove_threads}}(action, part, nullif(
                    ARRAY(SELECT unnest(claimed.interrupted) INTERSECT SELECT unnest(part)), '{}'
                ), check_all, also_delete);
                group_size := least(group_size + 1 + group_size / 4, 10000);
            EXCEPTION WHEN OTHERS THEN
                IF SQLSTATE ^@ ANY (fatal_states) THEN
                    RAISE;
                END IF;
                group_size := (cardinality(part) + 2) / 3;
                CONTINUE WHEN cardinality(part) > 1;
                GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
                failures := failures || jsonb_build_array(jsonb_build_array(part[1], SQLSTATE, SQLERRM, context));
                -- It stays due, but out of this sweep's range and behind those that waited less.
                UPDATE {{ledger}} SET check_at = clock_timestamp() WHERE thread_id = part[1];
            END;
            ids := ids[cardinality(part) + 1:];
        END LOOP;
        done := done || jsonb_build_object(action, total);
    END LOOP;
    group_size := nullif(group_size, 10000);
END
$$;
COMMENT ON FUNCTION {{sweep_batch}} IS
    'One transaction of a sweep: claims threads and removes them. With a `group_size`, a thread that fails '
    'is left and reported, unless the error''s code begins with one of `fatal_states`.';
