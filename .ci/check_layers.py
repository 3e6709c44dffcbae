"""Fails if an include points up or across the layers of docs/architecture.md."""

import re
import sys
from pathlib import Path

MAY_INCLUDE = {
    "base": {"base"},
    "simd": {"base", "simd"},
    "spec": {"base", "spec"},
    "engine": {"base", "simd", "spec", "engine"},
    "formats": {"base", "simd", "spec", "formats"},
    "api": {"base", "simd", "spec", "engine", "formats", "api"},
    "cli": {"cli"},
}
# The only places that may know a dependency's header.
KNOWN_ONLY_TO = {"cJSON.h": "formats/", "protobuf-c.h": "formats/model.c", "model.pb-c.h": "formats/model.c"}


def violations(source):
    for path in sorted(source.glob("*/**/*.[ch]")):
        name = path.relative_to(source).as_posix()
        layer = name.split("/")[0]
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text("utf-8"), re.MULTILINE):
            top = header.split("/")[0]
            if ".." in header or (top in MAY_INCLUDE and top not in MAY_INCLUDE[layer]):
                yield f"src/{name}: {layer} may not include {header}"
            owner = KNOWN_ONLY_TO.get(Path(header).name, "")
            if not name.startswith(owner):
                yield f"src/{name}: only {owner} may include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parents[1] / "src")) or 0)
