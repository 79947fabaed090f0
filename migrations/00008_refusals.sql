-- +goose Up

-- Lets a statement end its transaction as a constraint would, under a name that the caller can test for.
-- +goose StatementBegin
CREATE FUNCTION refuse(rule text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = rule, CONSTRAINT = rule;
END $$;
-- +goose StatementEnd
