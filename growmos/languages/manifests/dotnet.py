"""The project files of C#, F# and Visual Basic."""

import re
from pathlib import PureWindowsPath

from growmos.languages.manifests.manifest import Dependency, Kind, Manifest, Source, plain_version, span


def _read(source: Source) -> Manifest:
    project = source.xml("Project")
    text = source.without(r"<!--(?s:.*?)-->", quoted="(?!)")
    found = []
    for each in project.iter():
        included = each.get("Include", "")
        if each.tag not in ("PackageReference", "ProjectReference") or not included:
            continue
        version, private = (each.get(key) or each.findtext(key, "") for key in ("Version", "PrivateAssets"))
        use = "development" if private.strip().lower() == "all" else "runtime"
        # XML gives a line break in an attribute as a space.
        written = r"\s+".join(map(re.escape, included.split()))
        place = span(text, 0, rf"""(Include\s*=\s*["']\s*{written}\s*["'])""")
        for item in included.split(";"):  # MSBuild makes an item of each part.
            name = item.strip()
            if each.tag == "ProjectReference":
                name = PureWindowsPath(name).stem
            if name and not re.search(r"[$@%]\(", name):
                found.append(Dependency(name, plain_version(version), use, *place))
    description = project.findtext("PropertyGroup/Description", "")
    # Other projects refer to it by its file.
    return Manifest(source.path, source.file.rpartition(".")[0], description, found)


KINDS = [Kind("csproj", "dotnet", _read, r"[^/]+\.(?:cs|fs|vb)proj")]
