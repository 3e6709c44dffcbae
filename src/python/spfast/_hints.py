"""The names of _types, imported only when typing.get_type_hints reads a signature.

Importing typing takes longer than all the rest of the package. So a public signature says `_hints.Any`, and a
private one may use a name that is imported under TYPE_CHECKING.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._types import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):  # asked of every module by tools that go through sys.modules
            raise AttributeError(name)
        from . import _types

        return getattr(_types, name)
