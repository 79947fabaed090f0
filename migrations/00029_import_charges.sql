-- +goose Up
-- What a run has charged, in minor units. One that is under way has so far charged its preview's price.
ALTER TABLE imports ADD charged bigint;
UPDATE imports
SET charged = (preview ->> 'cost')::bigint / (preview ->> 'new')::bigint * coalesce((progress ->> 'created')::bigint, 0)
WHERE state IN ('RUNNING', 'PAUSED') AND (preview ->> 'new')::bigint > 0;
