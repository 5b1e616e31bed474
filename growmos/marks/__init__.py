"""Puts marks such as `stale` and `disputed` on anything that is shown: edges, entities, profiles and lessons."""
