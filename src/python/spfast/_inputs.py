from ._base import TokenizerBase


class Inputs(TokenizerBase):
    pass
