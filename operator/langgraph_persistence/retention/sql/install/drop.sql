-- Again, in case an install has put them back: a trigger with no ledger would fail every write.
DROP FUNCTION IF EXISTS {{on_checkpoint}}, {{on_part}}, {{on_item}} CASCADE;
DROP FUNCTION IF EXISTS {{override}}, {{admit}}, {{touch}}, {{guard}}, {{record}}, {{enter}};
DROP FUNCTION IF EXISTS {{claim}}, {{delete}}, {{prune}}, {{tidy}};
DROP VIEW {{ledger_view}};
DROP TABLE {{ledger}}, {{history}}, {{policy}};
