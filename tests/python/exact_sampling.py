"""Every outcome of sampling a short text with its probability, from the model file alone."""

import functools
import math
from collections import Counter

import sentencepiece
from sentencepiece import sentencepiece_model_pb2 as schema

Piece = schema.ModelProto.SentencePiece


class Model:
    def __init__(self, path):
        self.path = path
        proto = schema.ModelProto.FromString(path.read_bytes())
        self.is_unigram = proto.trainer_spec.model_type == proto.trainer_spec.UNIGRAM
        self.is_bpe = proto.trainer_spec.model_type == proto.trainer_spec.BPE
        self.has_bytes = proto.trainer_spec.byte_fallback
        self.normal, self.user, self.unused = (
            {piece.piece: piece.score for piece in proto.pieces if piece.type == kind}
            for kind in (Piece.NORMAL, Piece.USER_DEFINED, Piece.UNUSED)
        )

    @functools.cached_property
    def reference(self):
        return sentencepiece.SentencePieceProcessor(model_file=str(self.path))

    def ids(self, pieces):
        found, unknown = [], self.reference.unk_id()
        for piece in pieces:
            if piece in self.normal or piece in self.user:
                found.append(self.reference.piece_to_id(piece))
            elif self.has_bytes:
                found += [self.reference.piece_to_id(f"<0x{byte:02X}>") for byte in piece.encode()]
            elif found[-1:] != [unknown]:
                found.append(unknown)
        return tuple(found)

    def paths(self, text):
        """All of Unigram's, as (ids, score), best first."""
        scores = {**self.normal, **{piece: 0.1 * (len(piece) - 1) for piece in self.user}}
        unknown_score = min(self.normal.values()) - 10

        @functools.cache
        def divide(rest):
            heads = [rest[:size] for size in range(1, len(rest) + 1) if size == 1 or rest[:size] in scores]
            return [
                ((head, *tail), scores.get(head, unknown_score) + score)
                for head in heads
                for tail, score in divide(rest[len(head) :])
            ] or [((), 0)]

        found = [(self.ids(pieces), score) for pieces, score in divide(self.reference.normalize(text))]
        return sorted(found, key=lambda path: -path[1])

    def dropouts(self, text, alpha):
        """The chance of each result of BPE dropout, on the whole text and with no regard to words."""
        scores = {**self.normal, **self.unused}
        rest, start = self.reference.normalize(text), []
        while rest:
            start.append(
                max((piece for piece in self.user if rest.startswith(piece)), key=len, default=rest[0])
            )
            rest = rest[len(start[-1]) :]

        @functools.cache
        def merge(symbols, is_dropped):
            """A symbol is its text and the pieces that it stands for. Pair i is symbols i and i + 1."""
            texts = [text for text, _ in symbols]
            pairs = [
                (-scores[left + right], i)
                for i, (left, right) in enumerate(zip(texts, texts[1:], strict=False))
                if left + right in scores and not is_dropped[i] and not {left, right} & self.user.keys()
            ]
            if not pairs:
                return Counter({self.ids(piece for _, pieces in symbols for piece in pieces): 1})
            i = min(pairs)[1]
            joined = texts[i] + texts[i + 1]
            pieces = symbols[i][1] + symbols[i + 1][1] if joined in self.unused else (joined,)
            after = [*is_dropped[:i], False, *is_dropped[i + 2 :]]
            after[max(i - 1, 0)] = False
            made = merge((*symbols[:i], (joined, pieces), *symbols[i + 2 :]), tuple(after))
            dropped = merge(symbols, (*is_dropped[:i], True, *is_dropped[i + 1 :]))
            return Counter({ids: (1 - alpha) * made[ids] + alpha * dropped[ids] for ids in made | dropped})

        return merge(tuple((symbol, (symbol,)) for symbol in start), (False,) * len(start))

    def chances(self, text, alpha, nbest_size=-1):
        if self.is_bpe:
            return self.dropouts(text, alpha)
        return weighed(self.paths(text)[: nbest_size if nbest_size > 0 else None], alpha)


def weighed(paths, alpha):
    weights = Counter()
    for ids, score in paths:
        weights[tuple(ids)] += math.exp(alpha * (score - paths[0][1]))
    total = sum(weights.values())
    return {ids: weight / total for ids, weight in weights.items()}


def fits(draws, chances):
    """A chi-square test that a right sampler fails once in 3 million. Rare outcomes share one cell."""
    counts = Counter(map(tuple, draws))
    assert counts.keys() <= chances.keys()
    cells = [(counts[ids], chance * len(draws)) for ids, chance in chances.items()]
    rare = [cell for cell in cells if cell[1] < 5]
    cells = [cell for cell in cells if cell[1] >= 5]
    assert len(cells) > 1
    if sum(expected for _, expected in rare) >= 5:
        cells.append(tuple(map(sum, zip(*rare, strict=True))))
    statistic = sum((seen - expected) ** 2 / expected for seen, expected in cells)
    # The cube root of the mean cell is nearly normal (Wilson and Hilferty).
    freedom = len(cells) - 1
    variance = 2 / (9 * freedom)
    return (statistic / freedom) ** (1 / 3) < 1 - variance + 5 * math.sqrt(variance)
