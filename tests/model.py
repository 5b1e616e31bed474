"""The rules of docs/event-format.md in plain Python, with no thought for speed. The SQL must agree with it."""

from hashlib import sha256


def graph_of(events):
    """Entities, aliases and edges for events given as the JSON objects of their lines."""
    ordered = sorted({event["id"]: event for event in events}.values(), key=lambda e: (e["clock"], e["id"]))
    redacted = {e["data"]["event"] for e in ordered if e["kind"] == "redact"}
    ordered = [e for e in ordered if e["id"] not in redacted or e["kind"] == "redact"]
    undone = set()
    for event in reversed(ordered):
        if event["kind"] == "undo" and event["id"] not in undone:
            undone.update(event["data"]["events"])
    live = [e for e in ordered if e["id"] not in undone]
    entity = _identity(live)

    ended, place, ended_parts, bars = set(), {}, set(), set()
    for event in live:
        kind, data = event["kind"], event["data"]
        ended.update(data.get("supersedes", ()), data["extractions"] if kind == "retire" else ())
        if kind == "restore":
            ended.difference_update(data["extractions"])
        if kind == "move":
            place.update(dict.fromkeys(data["extractions"], data["source"]))
        if kind in ("unlink", "forget"):
            bars.add(event["id"])
            ended_parts.update(("relations", part) for part in data.get("claims", ()))
            ended_parts.update(("entities", part) for part in data.get("mentions", ()))

    def parts(field):
        for event in live:
            for index, part in enumerate(event["data"].get(field, ())):
                gone = (field, f"{event['id']}:{index}") in ended_parts or part.get("barred") in bars
                if event["id"] not in ended and not gone:
                    yield event, place.get(event["id"], event["data"]["source"]), part

    mentions, aliases, evidence = {}, set(), {}
    for _, _, mention in parts("entities"):
        own = entity(mention["id"])
        mentions[own] = mentions.get(own, 0) + 1
        aliases.update([(mention["id"], own), (own, own)])
    for event, ref, claim in parts("relations"):
        source, target = entity(claim["source"]), entity(claim["target"])
        if source != target or claim["source"] == claim["target"]:
            edge = sha256(f"{source}|{claim.get('key', claim['predicate'])}|{target}".encode()).hexdigest()[:12]
            evidence.setdefault((f"r_{edge}", source, target), []).append((ref, event["data"].get("document", ref)))
    edges = {(*edge, min(len(set(column)) for column in zip(*found, strict=True))) for edge, found in evidence.items()}
    return set(mentions.items()), aliases, edges, _components(mentions, edges)


def _identity(live):
    parent = {}

    def chain(written):
        return [written, *chain(parent[written])] if written in parent else [written]

    for event in live:
        kind, data = event["kind"], event["data"]
        if kind in ("merge", "rename"):
            old, new = chain(data["entity"])[-1], chain(data["into"])[-1]
            if kind == "rename":
                parent.pop(data["into"], None)
                parent.update({root: data["into"] for root in (old, new) if root != data["into"]})
            elif old != new:
                parent[old] = new
        if kind == "split":
            above = chain(data["apart_from"])
            if data["entity"] in above[1:]:
                del parent[above[above.index(data["entity"]) - 1]]
            elif chain(data["entity"])[-1] == above[-1]:
                parent.pop(data["entity"], None)
    return lambda written: chain(written)[-1]


def _components(entities, edges):
    groups = [{entity} for entity in entities]
    for _, source, target, _ in edges:
        touching = [group for group in groups if group & {source, target}]
        if all(any(end in group for group in touching) for end in (source, target)):
            groups = [group for group in groups if group not in touching] + [set().union(*touching)]
    return len(groups)
