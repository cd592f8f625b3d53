-- Deletes a batch of expired items, unless the policy is no longer the one numbered $6. Their vectors
-- follow by LangGraph's own foreign key.
WITH policy AS (
    SELECT serial = $6 AS in_force FROM {{policy}}
), deleted AS (
    DELETE FROM {{schema}}.store WHERE (TABLE policy) AND ctid = ANY (ARRAY({{store/expired}}))
    RETURNING {{position}} AS position
)
SELECT (TABLE policy) AS in_force, count(*) AS size, max(position) AS reached FROM deleted
