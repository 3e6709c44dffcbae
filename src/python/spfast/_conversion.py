from ._base import TokenizerBase


class Conversions(TokenizerBase):
    pass
