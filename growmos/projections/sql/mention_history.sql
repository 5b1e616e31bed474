-- One row per naming of an entity, ended ones included.
SELECT
    stated.event || ':' || stated.position AS id,
    coalesce(identity.entity, stated.written) AS entity,
    stated.written, stated.name, description, preferred, placeholder,
    coalesce(fates.source, stated.source) AS ref,
    stated.event, stated.position, kind, clock, written_at, author, schema_version,
    coalesce(ending.ended_by, bar.ended_by, fates.ended_by) AS ended_by
FROM stated_mentions AS stated
LEFT JOIN identity ON identity.written = stated.written
LEFT JOIN fates ON fates.event = stated.event
LEFT JOIN (FROM endings WHERE part = 'mention') AS ending
    ON ending.event = stated.event AND ending.position = stated.position
LEFT JOIN (FROM endings WHERE part = 'bar') AS bar ON bar.event = stated.barred
