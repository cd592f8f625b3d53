-- Through unnest, whose few estimated rows make this a hash lookup however many calls there are.
checkpoint_ns <> '' AND (thread_id, checkpoint_ns) IN (
    SELECT * FROM unnest(
        ARRAY(SELECT thread_id FROM heads WHERE finished),
        ARRAY(SELECT checkpoint_ns FROM heads WHERE finished)
    )
)
