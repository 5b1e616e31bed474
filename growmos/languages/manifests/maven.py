"""pom.xml."""

import re
from html.entities import name2codepoint

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source, plain_version, span


def _numbered(found: re.Match[str]) -> str:
    """Spell an entity of HTML by its number. Maven knows these without a declaration, and XML does not."""
    if found[1] in name2codepoint:
        return f"&#{name2codepoint[found[1]]};"
    return found[0]


def _read(source: Source) -> Manifest:
    project = source.xml("project", re.sub(r"<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z)|&(\w+);", _numbered, source.text))
    text = source.without(r"<!--(?s:.*?)-->", quoted="(?!)")
    name = project.findtext("artifactId", "").strip()
    group = (project.findtext("groupId") or project.findtext("parent/groupId", "")).strip()
    properties = {each.tag: (each.text or "").strip() for each in project.iterfind("properties/*")}
    properties |= {"project.groupId": group, "project.parent.groupId": project.findtext("parent/groupId", "").strip()}
    # These only settle versions, or serve the build.
    text = re.sub(r"(?s)<(dependencyManagement|build|parent)>.*?</\1>", lambda found: " " * len(found[0]), text)

    def expand(value: str) -> str:
        return re.sub(r"\$\{([^}]+)\}", lambda used: properties.get(used[1], used[0]), value.strip())

    found = []
    for holder in (project, *project.iterfind("profiles/profile")):
        for each in holder.iterfind("dependencies/dependency"):
            artifact = each.findtext("artifactId", "").strip()
            if not artifact:
                source.faults.append("a <dependency> has no <artifactId>")
                continue
            if each.findtext("scope", "").strip() == "test":
                use = "development"
            elif holder is not project or each.findtext("optional", "").strip() == "true":
                use = "optional"
            else:
                use = "runtime"
            package = f"{expand(each.findtext('groupId', ''))}:{expand(artifact)}"
            version = plain_version(expand(each.findtext("version", "")))
            place = span(text, "<dependencies>", rf"(<artifactId>\s*{re.escape(artifact)}\s*</artifactId>)")
            found.append(Dependency(package, version, use, *place))
    description = expand(project.findtext("description", ""))
    return Manifest(source.path, expand(name), description, found, coordinate=f"{group}:{expand(name)}")


KINDS = [Kind("pom.xml", "jvm", _read)]
