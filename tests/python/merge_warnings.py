"""What a warning about BPE merges predicts: the written file acts as the model would without that cause.

Each function takes its cause out of a model, so that sentencepiece can say which ids to expect.
"""

import json

from fidelity import NORMAL, UNUSED, USER_DEFINED


def hide(model, is_hidden):
    """Renames pieces to something that no merge makes. Their ids stay."""
    for id_, piece in enumerate(model.pieces):
        if is_hidden(piece):
            piece.piece = f"\U000f0000{id_}"
            piece.type = NORMAL


def hide_unused_pieces(model, _):
    hide(model, lambda piece: piece.type == UNUSED)


def hide_pieces_of_unknown_characters(model, _):
    known = {piece.piece for piece in model.pieces}
    hide(model, lambda piece: piece.type == NORMAL and not known.issuperset(piece.piece))


def break_ties(model, file):
    """Pieces of equal score take the order of the file's merges. All others keep the model's."""
    ranks = {}
    for rank, merge in enumerate(json.loads(file)["model"]["merges"]):
        ranks.setdefault("".join(merge.split(" ") if isinstance(merge, str) else merge), rank)
    pieces = [piece for piece in model.pieces if piece.type != USER_DEFINED]
    pieces.sort(key=lambda piece: (-piece.score, ranks.get(piece.piece, len(ranks))))
    for place, piece in enumerate(pieces):
        piece.score = -place


CURES = {
    "unused pieces": hide_unused_pieces,
    "not itself a piece": hide_pieces_of_unknown_characters,
    "equal score": break_ties,
}


def cure(model, file, warnings):
    """Takes out of `model` each cause that the warnings name, and says whether there was one."""
    cures = [CURES[cause] for cause in CURES if any(cause in warning for warning in warnings)]
    for take_out in cures:
        take_out(model, file)
    return bool(cures)
