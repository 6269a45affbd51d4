-- Two figures of the call that counts, whichever metrics its run had. The index holds all that
-- a graph reads, so drawing one never opens a row.
ALTER TABLE simulations ADD COLUMN adherence REAL;
ALTER TABLE simulations ADD COLUMN response_seconds REAL;
CREATE INDEX simulations_for_graphs
ON simulations (create_time, verdict, adherence, response_seconds, agent_id, test_set_id, run_id);
