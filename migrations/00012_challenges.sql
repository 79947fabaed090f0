-- +goose Up

-- The proofs of work that have been used, kept until they would be refused for their age.
CREATE TABLE spent_challenges (
    challenge  text PRIMARY KEY,
    expires_at timestamptz NOT NULL
);
CREATE INDEX spent_challenges_expiry ON spent_challenges (expires_at);
