-- Adds the events of `batch` to the staging tables.

INSERT INTO log SELECT id, clock, written_at, author, kind, source, data, file, line FROM batch;

INSERT INTO stated_mentions
SELECT
    id, position, clock, written_at, author, kind, source, schema_version,
    item.id, item.name, coalesce(item.description, ''), coalesce(item.preferred, false),
    coalesce(item.placeholder, false), item.barred
FROM (
    SELECT * EXCLUDE (entities, relations), unnest(entities) AS item, unnest(range(len(entities))) AS position
    FROM batch
);

INSERT INTO stated_claims
SELECT
    id, position, clock, written_at, author, kind, source, schema_version, document,
    'r_' || sha256(item.source || '|' || coalesce(item.key, item.predicate) || '|' || item.target)[:12],
    item.source, item.predicate, coalesce(item.key, item.predicate), item.target,
    item.quote, item.line, item.start, item."end", item.barred
FROM (
    SELECT * EXCLUDE (entities, relations), unnest(relations) AS item, unnest(range(len(relations))) AS position
    FROM batch
);
