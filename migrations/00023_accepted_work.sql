-- +goose Up

-- `total` and `remaining` count the links of what is under way: the block, or its undoing.
ALTER TABLE waves
    ADD note          text NOT NULL DEFAULT '',
    ADD total         integer NOT NULL DEFAULT 0,
    ADD remaining     integer NOT NULL DEFAULT 0,
    ADD worked_at     timestamptz,
    ADD undo_asked_at timestamptz,
    ADD undo_asked_by uuid;
UPDATE waves SET total = (SELECT count(*) FROM evidence WHERE wave_id = waves.id AND action = 'block');

-- The links that a wave has yet to deal with.
CREATE TABLE wave_links (
    wave_id uuid NOT NULL REFERENCES waves ON DELETE CASCADE,
    link_id uuid NOT NULL,
    PRIMARY KEY (wave_id, link_id)
);

-- The user on whose membership a key or an invitation rests. What a key makes has that key's maker.
ALTER TABLE api_keys ADD maker_id uuid;
ALTER TABLE invitations ADD maker_id uuid;
WITH RECURSIVE events AS (
    SELECT subject_id, actor_kind, actor_id FROM audit_events WHERE action IN ('key.create', 'invitation.create')
), made AS (
    SELECT subject_id, actor_id AS maker_id FROM events WHERE actor_kind = 'user'
    UNION
    SELECT e.subject_id, made.maker_id FROM events e JOIN made ON made.subject_id = e.actor_id
), keys AS (
    UPDATE api_keys SET maker_id = made.maker_id FROM made WHERE id = made.subject_id
)
UPDATE invitations SET maker_id = made.maker_id FROM made WHERE id = made.subject_id;
UPDATE invitations i SET closed = true
WHERE maker_id IS NOT NULL AND NOT EXISTS (SELECT FROM memberships WHERE tenant_id = i.tenant_id AND user_id = i.maker_id);

ALTER TABLE webhook_endpoints
    ADD skip_until timestamptz,               -- what was queued up to then is not to be sent
    ADD dropped    bigint NOT NULL DEFAULT 0; -- events that outgrew the backlog since it was disabled
