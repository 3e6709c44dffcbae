"""Fails if an include points up or across the layers of docs/architecture.md."""

import re
import sys
from pathlib import Path

# Which folders, or single headers, each top-level folder may use.
MAY_INCLUDE = {
    "base": {"base"},
    "simd": {"base", "simd"},
    "spec": {"base", "spec"},
    "engine": {"base", "simd", "spec", "engine"},
    "formats": {"base", "spec", "formats"},
    "train": {"base", "simd", "spec", "engine", "formats", "train"},
    "api": {"base", "simd", "spec", "engine", "formats", "train", "api"},
    "core": {"base", "spec", "engine", "formats", "core"},
    "cpython": {"base", "api/long_jobs.h", "cpython"},
    "cli": {"base", "api/long_jobs.h", "formats/json", "formats/text", "cli"},
}
# Every folder, lowest first. A file includes only from its own folder and earlier ones, so there is no cycle.
ORDER = [
    "base",
    "simd",
    "spec",
    "engine/normalize",
    "engine/model",
    "engine/fast",
    "engine/hf",
    "engine/pipeline",
    "engine/decode",
    "formats/gguf",
    "formats/rules",
    "formats/json",
    "formats/text",
    "formats/hf_read",
    "formats/stored",
    "formats/hf_write/steps",
    "formats/hf_write/vocabulary",
    "formats/hf_write/charmap",
    "formats/hf_write",
    "formats/file",
    "formats/snapshot",
    "formats/family",
    "formats/arrays",
    "formats/folder/compare",
    "formats/folder",
    "formats/model_write",
    "formats",
    "train",
    "api",
    "core",
    "cpython",
    "cli",
]
# The only places that may know a dependency's header.
PROTOBUF_USERS = ("formats/file/model.c", "formats/model_write/write.c")
KNOWN_ONLY_TO = {
    "cJSON.h": "formats/",
    "protobuf-c.h": PROTOBUF_USERS,
    "model.pb-c.h": PROTOBUF_USERS,
}


def may_include(folder, header):
    other = header.rpartition("/")[0]
    is_allowed = not MAY_INCLUDE[folder.split("/")[0]].isdisjoint({header, other, other.split("/")[0]})
    return is_allowed and ORDER.index(other) <= ORDER.index(folder)


def violations(source):
    for path in sorted(source.glob("*/**/*.[ch]")):
        name = path.relative_to(source).as_posix()
        folder = name.rpartition("/")[0]
        if folder not in ORDER:
            yield f"src/{name}: give {folder} its place in .ci/check_layers.py"
            continue
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text("utf-8"), re.MULTILINE):
            other = header.rpartition("/")[0]
            if ".." in header or (other in ORDER and not may_include(folder, header)):
                yield f"src/{name}: {folder} may not include {header}"
            if other and (path.parent / header).exists():
                yield f"src/{name}: include {header} by its path from src/"
            owner = KNOWN_ONLY_TO.get(Path(header).name, "")
            if not name.startswith(owner):
                yield f"src/{name}: only {owner} may include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parents[1] / "src")) or 0)
