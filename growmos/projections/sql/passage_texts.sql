-- One row per searchable thing, as text. A profile that rests on a fact that is gone is left out.
SELECT 'entity' AS kind, id, names, description || ' ' || type AS text
FROM entities
JOIN (
    SELECT entity AS id, array_to_string(list_sort(list(alias)), chr(10)) AS names
    FROM aliases WHERE in_scope(entity) GROUP BY entity
) USING (id)
UNION ALL
SELECT 'profile', entity, '', concat_ws(' ', summary, array_to_string(key_facts, ' '))
FROM profiles WHERE NOT undermined AND in_scope(entity)
UNION ALL
SELECT 'journal', id, '', text FROM journal WHERE in_scope(id)
