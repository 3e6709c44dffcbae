"""Lists the rules of a character map, so that the inputs can be made of them.

spfast_list_rules does not serve here: it refuses another converter's tokenizer.json and a map with too many
rules, and both must be verified.
"""

from __future__ import annotations

import base64
import re
import struct
from collections import defaultdict

_MAP_IN_FILE = re.compile(r'"precompiled_charsmap"\s*:\s*"([^"]+)"')
_IS_RESULT, _ENDS_RULE, _IS_FAR = 1 << 31, 1 << 8, 1 << 9
_MOST_NODES = 2_000_000  # the standard maps have under a million, but a small file can spell 2**60 rules


def _base_of(index: int, unit: int) -> int:
    return index ^ (unit >> 10) << (8 if unit & _IS_FAR else 0)


def rules_in(tokenizer_json: str) -> dict[str, str]:
    """What each key is replaced by, shortest keys first, in a file that spfast has loaded or written.

    The map is a double array, in which the child of a node by a byte is at (the node's base ^ byte).
    """
    found = _MAP_IN_FILE.search(tokenizer_json)
    if not found:
        return {}
    data = base64.b64decode(found[1])
    (size,) = struct.unpack_from("<I", data)
    units, results = struct.unpack_from(f"<{size // 4}I", data, 4), data[4 + size :]
    children = defaultdict(list)
    for index, unit in enumerate(units):
        if unit & 0xFF and not unit & _IS_RESULT:
            children[index ^ unit & 0xFF].append((bytes([unit & 0xFF]), _base_of(index, unit), unit))
    rules, nodes = {}, [(b"", _base_of(0, units[0]))]
    for key, base in nodes:
        if len(nodes) > _MOST_NODES:
            break
        for byte, child, unit in children.get(base, ()):
            nodes.append((key + byte, child))
            if unit & _ENDS_RULE:
                start = units[child] & ~_IS_RESULT
                result = results[start : results.index(0, start)]
                rules[(key + byte).decode(errors="replace")] = result.decode()
    return rules
