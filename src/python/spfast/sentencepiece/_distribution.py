"""Makes importlib.metadata report sentencepiece as installed, which is how transformers looks for it."""

from __future__ import annotations

from importlib import metadata
from pathlib import Path
from typing import Any


class _Distribution(metadata.Distribution):
    def __init__(self, version: str) -> None:
        self._files = {
            "METADATA": f"Metadata-Version: 2.1\nName: sentencepiece\nVersion: {version}\n"
            "Summary: The stand-in spfast.sentencepiece\n",
            "top_level.txt": "sentencepiece\n",
        }

    def read_text(self, filename: str) -> str | None:
        return self._files.get(filename)

    def locate_file(self, path: Any) -> Path:
        return Path(__file__).parents[1].joinpath(path)


class Finder(metadata.DistributionFinder):
    def __init__(self, version: str) -> None:
        self._distribution = _Distribution(version)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> None:
        """Finds no module: they are all in sys.modules."""

    def find_distributions(self, context: Any = None) -> list[metadata.Distribution]:
        name = getattr(context, "name", None)
        return [self._distribution] if name is None or name.lower() == "sentencepiece" else []
