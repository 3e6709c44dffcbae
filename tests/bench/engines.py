"""How each tokenizer is installed, loaded and called. Each gets its fastest call and the input that suits it.

A new peer is one class here. Only worker processes make instances, so the imports are in the methods.
"""

import ctypes
import importlib
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

JSON_FILES = ("published", "standard")  # as it came with the model, and as spfast writes it
BUILDS = ("spfast", "baseline")
ALPHA, NBEST = 0.1, 8


class Engine:
    environment = "bench-main"
    packages = ()  # for pip; the first gives the version
    module = None
    files = JSON_FILES  # the kinds that it loads; a trial finds the one that suits it best
    caches_words = False  # so it gathers speed, and is always timed on the whole text
    takes_bytes = False
    encode_one = None  # a method if there is a binding for single prompts

    def __init__(self, threads, envs):
        self.threads = threads
        self.library = importlib.import_module(self.module)

    def split(self, batch):
        """The ids of each document in the result of `encode`. Not timed."""
        return batch


def split_flat(ids, starts):
    return [ids[begin:end] for begin, end in pairwise(map(int, starts))]


class Spfast(Engine):
    module = "spfast"
    caches_words = True
    files = ("model",)
    takes_bytes = True

    def __init__(self, threads, envs):
        super().__init__(threads, envs)
        self.tokenizer_class = self.library.Tokenizer  # else the first load pays for the lazy imports

    def load(self, path):
        return self.tokenizer_class.from_file(path)

    def encode(self, tokenizer, documents, **options):
        return tokenizer.encode_flat(documents, threads=self.threads, **options)

    def split(self, batch):
        return split_flat(memoryview(batch[0]), batch[1])

    def encode_lists(self, tokenizer, documents):
        return tokenizer.encode_batch(documents, threads=self.threads)

    def convert(self, source, output, **options):
        self.library.convert(source, output, force=True, **options)

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt)

    def decode(self, tokenizer, sequences):
        return tokenizer.decode_batch(sequences)

    def sample(self, tokenizer, documents):
        return tokenizer.sample_flat(documents, ALPHA, threads=self.threads)

    def nbest(self, tokenizer, prompt):
        return [ids for ids, _ in tokenizer.nbest(prompt, NBEST)]


class Sentencepiece(Engine):
    packages = ("sentencepiece",)
    module = "sentencepiece"
    files = ("model",)
    takes_bytes = True

    def load(self, path):
        return self.library.SentencePieceProcessor(model_file=path)

    def encode(self, tokenizer, documents):
        return tokenizer.encode(documents, return_type="numpy", num_threads=self.threads)

    def encode_lists(self, tokenizer, documents):
        return tokenizer.encode(documents, num_threads=self.threads)

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt)

    def decode(self, tokenizer, sequences):
        return tokenizer.decode(sequences, num_threads=self.threads)

    def sample(self, tokenizer, documents):
        sampling = {"enable_sampling": True, "alpha": ALPHA, "nbest_size": -1}
        return tokenizer.encode(documents, return_type="numpy", num_threads=self.threads, **sampling)

    def nbest(self, tokenizer, prompt):
        return tokenizer.nbest_encode(prompt, nbest_size=NBEST)


class Tokenizers023(Engine):
    packages = ("tokenizers==0.23.*",)
    module = "tokenizers"

    def load(self, path):
        tokenizer = self.library.Tokenizer.from_file(path)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def encode(self, tokenizer, documents):
        return tokenizer.encode_batch_fast(documents, add_special_tokens=False)

    def split(self, batch):
        return [encoding.ids for encoding in batch]

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt, add_special_tokens=False).ids


class Tokenizers1(Tokenizers023):
    environment = "bench-tokenizers1"
    packages = ("tokenizers==1.*",)

    def __init__(self, threads, envs):
        super().__init__(threads, envs)
        self.library.set_max_threads(threads)

    def load(self, path):
        tokenizer = self.library.Tokenizer.from_file(path)
        tokenizer.truncation = tokenizer.padding = None
        return tokenizer.compile()

    def encode(self, tokenizer, documents):
        return tokenizer.encode_batch(documents, add_special_tokens=False)


@cache
def gigatoken_json(model):
    """The slow half of its from_sentencepiece, done once for all the fresh tokenizers."""
    from gigatoken._load.sentencepiece import sentencepiece_to_tokenizer_json

    return sentencepiece_to_tokenizer_json(Path(model).read_bytes())


class Gigatoken(Engine):
    packages = ("gigatoken",)
    module = "gigatoken"
    files = ("model", *JSON_FILES)
    caches_words = True
    takes_bytes = True

    def __init__(self, threads, envs):
        super().__init__(threads, envs)
        importlib.import_module("awkward")  # else its first batch pays for the import

    def load(self, path):
        is_json = path.endswith(".json")
        return self.library.Tokenizer.from_json(Path(path).read_bytes() if is_json else gigatoken_json(path))

    def encode(self, tokenizer, documents):
        return tokenizer.encode_batch(documents, parallel=self.threads > 1)

    def split(self, batch):
        return split_flat(batch.layout.content.data, batch.layout.offsets.data)

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt)


class Tokie(Engine):
    packages = ("tokie",)
    module = "tokie"

    def load(self, path):
        tokenizer = self.library.Tokenizer.from_json(path)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer

    def encode(self, tokenizer, documents):
        return tokenizer.encode_batch_flat(documents, add_special_tokens=False)

    def split(self, batch):
        return split_flat(batch[0], accumulate(map(int, batch[1]), initial=0))

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt, add_special_tokens=False).ids


class SerialEngine(Engine):
    """A peer whose batch call uses one thread. Python threads share the batch, which helps if it lets go of
    the interpreter lock."""

    def encode(self, tokenizer, documents):
        from concurrent.futures import ThreadPoolExecutor

        if self.threads == 1:
            return [self.encode_serially(tokenizer, documents)]
        size = -(-len(documents) // self.threads)
        shares = [documents[at : at + size] for at in range(0, len(documents), size)]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(lambda share: self.encode_serially(tokenizer, share), shares))


class Kitoken(SerialEngine):
    packages = ("kitoken",)
    module = "kitoken"
    files = ("model", *JSON_FILES)

    def load(self, path):
        kitoken = self.library.Kitoken
        return (kitoken.from_tokenizers_file if path.endswith(".json") else kitoken.from_sentencepiece_file)(
            path
        )

    def encode_serially(self, tokenizer, documents):
        return tokenizer.encode_all(documents)

    def split(self, batch):
        return [ids for share in batch for ids in share]

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt)


class Iree(SerialEngine):
    packages = ("iree-tokenizer",)
    module = "iree.tokenizer"

    def load(self, path):
        return self.library.Tokenizer.from_file(path)

    def encode_serially(self, tokenizer, documents):
        return tokenizer.encode_batch_to_array(documents)

    def split(self, batch):
        return [
            one for ids, sizes in batch for one in split_flat(ids, accumulate(map(int, sizes), initial=0))
        ]

    def encode_one(self, tokenizer, prompt):
        return tokenizer.encode(prompt)


class NativeEngine(Engine):
    """A peer without a Python binding, behind the four functions of native/batch.h."""

    takes_bytes = True

    def __init__(self, threads, envs):
        self.threads = threads
        self.library = ctypes.CDLL(str(Path(envs, self.prefix, "bench.so")))
        self.library.bench_load.restype = self.library.bench_ids.restype = ctypes.c_void_p
        self.handle = None

    def load(self, path):
        self.library.bench_free(self.handle)
        self.handle = ctypes.c_void_p(self.library.bench_load(path.encode(), self.threads))
        if not self.handle:
            raise ValueError("it refuses the file")
        return self.handle

    def encode(self, tokenizer, documents):
        texts = (ctypes.c_char_p * len(documents))(*documents)
        sizes = (ctypes.c_int * len(documents))(*map(len, documents))
        self.library.bench_encode(tokenizer, texts, sizes, len(documents))
        return len(documents)

    def split(self, batch):
        size = ctypes.c_int()
        for index in range(batch):
            address = self.library.bench_ids(self.handle, index, ctypes.byref(size))
            yield (ctypes.c_int32 * size.value).from_address(address) if size.value else []


class SentencepieceLite(NativeEngine):
    prefix = "bench-lite"
    files = ("flatbuffer",)
    caches_words = True


class LlamaCpp(NativeEngine):
    prefix = "bench-llama"
    files = ("gguf",)


class Transformers(Engine):
    """Takes part only in conversion and model input."""

    packages = ("transformers",)
    module = "transformers"
    files = ()

    def convert(self, folder, output):
        self.library.AutoTokenizer.from_pretrained(folder).save_pretrained(output)


ENGINES = {
    "spfast": Spfast,
    "baseline": Spfast,  # an earlier build, which its workers find through their environment
    "gigatoken": Gigatoken,
    "sentencepiece": Sentencepiece,
    "sentencepiece-lite": SentencepieceLite,
    "tokenizers-0.23": Tokenizers023,
    "tokenizers-1.0": Tokenizers1,
    "tokie": Tokie,
    "kitoken": Kitoken,
    "iree-tokenizer": Iree,
    "llama.cpp": LlamaCpp,
    "transformers": Transformers,
}
