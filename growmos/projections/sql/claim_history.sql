-- One row per statement of an edge, ended ones included.
SELECT
    stated.event || ':' || stated.position AS id,
    CASE
        WHEN tail.entity IS NULL AND head.entity IS NULL THEN written_edge
        ELSE 'r_' || sha256(
            coalesce(tail.entity, written_source) || '|' || predicate_key || '|'
            || coalesce(head.entity, written_target)
        )[:12]
    END AS edge,
    coalesce(tail.entity, written_source) AS source,
    predicate,
    coalesce(head.entity, written_target) AS target,
    coalesce(fates.source, stated.source) AS ref,
    quote, line, valid_from, valid_to, document, predicate_key, written_source, written_target,
    stated.event, stated.position, kind, clock, written_at, author, schema_version,
    coalesce(ending.ended_by, bar.ended_by, fates.ended_by) AS ended_by
FROM stated_claims AS stated
LEFT JOIN identity AS tail ON tail.written = written_source
LEFT JOIN identity AS head ON head.written = written_target
LEFT JOIN fates ON fates.event = stated.event
LEFT JOIN (FROM endings WHERE part = 'claim') AS ending
    ON ending.event = stated.event AND ending.position = stated.position
LEFT JOIN (FROM endings WHERE part = 'bar') AS bar ON bar.event = stated.barred
