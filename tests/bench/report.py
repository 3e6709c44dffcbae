"""Turns raw results into Markdown tables: all of them for the terminal, the main ones for the manual."""

import re
from statistics import geometric_mean, median

from chart import draw
from engines import BUILDS
from inputs import DOCUMENT_SIZE, PROMPT_SIZE

BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"
SLOWEST_SHOWN = 5
TOKENIZERS = ("tokenizers-0.23", "tokenizers-1.0")


def seconds(record):
    return median(record["seconds"])


def speed(record):
    return record["bytes"] / seconds(record) / 1e6


def slowness(record):
    return 1 / speed(record)


def number(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"


def times(ratio):
    return f"{ratio:.2f}×" if ratio < 10 else f"{number(ratio)}×"


def milliseconds(record):
    return number(seconds(record) * 1e3)


def memory(record):
    return f"{number(record['memory'] / 1e6)} ({number(record['peak'] / 1e6)})"


def marks(record):
    is_prefix = record.get("bytes", 0) < record.get("total_bytes", 0)
    return "†" * bool(record.get("differing")) + "‡" * is_prefix


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def advantages(cells, peers=None, cost=seconds):
    """For each cell that has one of `peers`, how many times better spfast is than the best of them."""
    for cell in cells.values():
        costs = [cost(cell[peer]) for peer in peers or cell if peer in cell and (peers or peer not in BUILDS)]
        if costs:
            yield min(costs) / cost(cell["spfast"])


def gains(cells):
    """For each cell, the speed on two threads over that on one."""
    return [speed(cell[2]) / speed(cell[1]) for cell in cells.values() if len(cell) == 2]


def by_peer(cells, labels, show):
    peers = list(dict.fromkeys(peer for cell in cells.values() for peer in cell))
    rows = [
        [*key, *(number(show(cell[peer])) + marks(cell[peer]) if peer in cell else "-" for peer in peers)]
        for key, cell in cells.items()
    ]
    return rows and table([*labels, *peers], rows)


def by_model(labels, rows):
    """`rows` is {values of `labels`: {model: text}}."""
    models = list(dict.fromkeys(model for row in rows.values() for model in row))
    body = [[*key, *(row.get(model, "-") for model in models)] for key, row in rows.items()]
    return body and table([*labels, *models], body)


class Report:
    def __init__(self, results):
        self.results = results
        self.records = [record for record in results["records"] if record["seconds"]]

    def groups(self, row, by, within="peer", **labels):
        """{values of `by`: {value of `within`: record}}, in the order of measurement."""
        found = {}
        for record in self.records:
            if record["row"] == row and labels.items() <= record.items():
                found.setdefault(tuple(record[name] for name in by), {})[record[within]] = record
        return found

    def summary(self):
        encode = self.groups("encode", ("model", "text", "threads"))
        batches = self.groups("encode", ("model", "text"), "threads", peer="spfast")
        one_thread = self.groups("encode", ("model", "text"), threads=1)
        corpora = self.groups("corpora", ("model", "text"), threads=1, caller="Python")
        python_threads, command_threads = (
            self.groups("corpora", ("model", "text"), "threads", peer="spfast", caller=caller)
            for caller in ("Python", "command")
        )
        lines = self.groups("lines", ("model", "form"))
        prompts, load, load_json = (self.groups(row, ("model",)) for row in ("prompts", "load", "json"))
        folders, bare = (self.groups("convert", ("model",), form=form) for form in ("folder", "bare"))
        lists, arrays = (self.groups("decode", ("model", "text"), form=form) for form in ("lists", "arrays"))
        samples = self.groups("sample", ("model", "text"), size=DOCUMENT_SIZE)
        short_samples = self.groups("sample", ("model", "text"), size=PROMPT_SIZE)
        nbest = self.groups("nbest", ("model", "text"))

        def size(record):
            return max(record["memory"], 1)

        usual = ("sentencepiece", *TOKENIZERS)
        comparisons = [
            ("Encode, on one or two threads", "the fastest peer", advantages(encode, cost=slowness)),
            ("Encode, on one thread", "tokenizers 0.23", advantages(one_thread, TOKENIZERS[:1], slowness)),
            ("Encode a batch on two threads", "spfast on one", gains(batches)),
            ("Encode a corpus on one thread", "the fastest peer", advantages(corpora, cost=slowness)),
            ("Encode a corpus on two threads, from Python", "spfast on one", gains(python_threads)),
            ("Encode a corpus on two threads, with the command", "spfast on one", gains(command_threads)),
            ("Encode a batch of short lines", "sentencepiece", advantages(lines)),
            ("Encode one prompt", "the faster of sentencepiece and tokenizers", advantages(prompts, usual)),
            ("Decode a batch of lists", "sentencepiece", advantages(lists)),
            ("Decode a batch of arrays", "sentencepiece", advantages(arrays)),
            ("Sample a batch of documents", "sentencepiece", advantages(samples, cost=slowness)),
            ("Sample a batch of 100-byte texts", "sentencepiece", advantages(short_samples, cost=slowness)),
            ("List the 8 best paths", "sentencepiece", advantages(nbest)),
            ("Load a model", "sentencepiece", advantages(load)),
            ("Load a tokenizer.json", "the faster version of tokenizers", advantages(load_json)),
            ("Convert a folder", "transformers", advantages(folders)),
            ("Convert a bare Llama-style model", "transformers", advantages(bare)),
            ("Hold a model in memory", "sentencepiece", advantages(load, cost=size)),
        ]
        rows = []
        for task, peer, found in comparisons:
            if ratios := list(found):
                rows.append([task, peer, *(times(pick(ratios)) for pick in (min, median, max))])
        return rows and table(["Task", "Compared with", "Lowest", "Median", "Highest"], rows)

    def against_baseline(self):
        tasks = {
            "Encode, on one thread": self.groups("encode", ("model", "text"), threads=1),
            "Encode, on two threads": self.groups("encode", ("model", "text"), threads=2),
            "Encode a corpus on one thread, from Python": self.corpus_cells("Python"),
            "Encode a corpus on one thread, with the command": self.corpus_cells("command"),
            "Encode a batch of short lines": self.groups("lines", ("model", "form")),
            "Encode one prompt": self.groups("prompts", ("model",)),
            "Load a model": self.groups("load", ("model",)),
            "Convert": self.groups("convert", ("model", "form")),
        }
        rows = []
        for task, cells in tasks.items():
            if ratios := list(advantages(cells, ["baseline"])):
                rows.append([task, *(times(pick(ratios)) for pick in (min, geometric_mean, max))])
        return rows and table(["Task", "Lowest", "Geometric mean", "Highest"], rows)

    def encode(self, threads):
        return by_peer(self.groups("encode", ("model", "text"), threads=threads), ("Model", "Text"), speed)

    def corpus_cells(self, caller):
        return self.groups("corpora", ("model", "text"), threads=1, caller=caller)

    def corpora(self, caller):
        return by_peer(self.corpus_cells(caller), ("Model", "Corpus"), speed)

    def corpus_threads(self):
        rows = {}
        cells = self.groups("corpora", ("caller", "text", "model"), "threads", peer="spfast")
        for (caller, corpus, model), cell in cells.items():
            if len(cell) == 2:
                one, two = speed(cell[1]), speed(cell[2])
                rows.setdefault((corpus, caller), {})[model] = (
                    f"{number(one)} → {number(two)} ({times(two / one)})"
                )
        return by_model(["Corpus", "Caller"], rows)

    def sources(self):
        """From the slowest up."""
        records = self.groups("sources", (), "model").get((), {}).values()
        return sorted(records, key=lambda record: record["share"])

    def source_table(self, count=None):
        rows = [
            [record["model"], number(speed(record)) + marks(record), times(record["share"])]
            for record in self.sources()[:count]
        ]
        return rows and table(["Model or folder", "MB/s", "Against Llama 2"], rows)

    def source_summary(self):
        shares = [record["share"] for record in self.sources()]
        if not shares:
            return None
        lowest, middle, highest = (times(pick(shares)) for pick in (min, median, max))
        return (
            f"Over {len(shares)} models and folders, the lowest speed is {lowest} that of Llama 2, "
            f"the median {middle} and the highest {highest}. These are the slowest:\n\n"
            f"{self.source_table(SLOWEST_SHOWN)}"
        )

    def lines(self):
        return by_peer(self.groups("lines", ("model", "form")), ("Model", "Ids"), speed)

    def prompts(self):
        return by_peer(self.groups("prompts", ("model",)), ("Model",), lambda record: seconds(record) * 1e6)

    def decode(self):
        return by_peer(self.groups("decode", ("model", "text", "form")), ("Model", "Text", "Ids"), speed)

    def sample(self):
        return by_peer(self.groups("sample", ("model", "text", "size")), ("Model", "Text", "Bytes"), speed)

    def nbest(self):
        return by_peer(self.groups("nbest", ("model", "text")), ("Model", "Text"), speed)

    def per_item(self, row, by, reference):
        """Microseconds for each item, and how many times faster than `reference` that is."""
        cells = self.groups(row, (by, "model"))
        libraries = list(dict.fromkeys(library for cell in cells.values() for library in cell))

        def show(cell, library):
            time = f"{seconds(cell[library]) * 1e6:.2f}{marks(cell[library])}"
            ratio = seconds(cell[reference]) / seconds(cell[library])
            return time if library == reference else f"{time} ({times(ratio)})"

        rows = [[*key, *(show(cell, library) for library in libraries)] for key, cell in cells.items()]
        return rows and table([by.capitalize(), "Model", *libraries], rows)

    def start_up(self):
        rows = {}
        for task, row, labels, show in (
            ("Load a model, ms", "load", {}, milliseconds),
            ("Load a tokenizer.json, ms", "json", {}, milliseconds),
            ("Convert a folder, ms", "convert", {"form": "folder"}, milliseconds),
            ("Convert a bare Llama-style model, ms", "convert", {"form": "bare"}, milliseconds),
            ("Memory of a model (peak), MB", "load", {}, memory),
        ):
            for (peer,), cell in self.groups(row, ("peer",), "model", **labels).items():
                rows[task, peer] = {model: show(record) + marks(record) for model, record in cell.items()}
        return by_model(["Task", "Library"], rows)

    def hard(self):
        rows = {}
        for (model, kind), cell in self.groups("hard", ("model", "text"), "bytes").items():
            rows.setdefault((kind,), {})[model] = " → ".join(
                f"{milliseconds(cell[size])} ms, {cell[size]['peak'] / 1e6:.0f} MB{marks(cell[size])}"
                for size in sorted(cell)
            )
        return by_model(["Text"], rows)

    def training(self):
        rows = []
        for (model_type, size, threads), cell in self.groups("train", ("model", "bytes", "threads")).items():
            for peer, record in cell.items():
                costs = [seconds(record), record["peak"] / 1e6]
                ours = [seconds(cell["spfast"]), cell["spfast"]["peak"] / 1e6]
                shown = [
                    f"{number(cost)} ({times(cost / own)})" for cost, own in zip(costs, ours, strict=True)
                ]
                rows.append([model_type, number(size / 1e6), threads, peer + marks(record), *shown])
        return rows and table(["Type", "Text, MB", "Threads", "Trainer", "Seconds", "Peak memory, MB"], rows)

    def main_sections(self):
        return {
            "How many times better spfast is, over all models and texts": self.summary(),
            "How many times as fast as the baseline spfast is": self.against_baseline(),
            "Encoding on one thread, in MB/s": self.encode(1),
            "A first pass over a corpus from Python, on one thread, in MB/s": self.corpora("Python"),
            "A corpus on one thread → two, in MB/s": self.corpus_threads(),
            "Other models and folders, on one thread": self.source_summary(),
            "A batch of short lines on one thread, in MB/s": self.lines(),
            "One 100-byte prompt from Python, in µs": self.prompts(),
            "Short lines from Python, in µs for each line or id": self.per_item(
                "calls", "call", "sentencepiece"
            ),
            "Padded and truncated batches of 256, in µs for each line": self.per_item(
                "inputs", "form", "transformers"
            ),
            "Loading and converting": self.start_up(),
            "Training 32,000 pieces, with each cost as a multiple of spfast's": self.training(),
            "Hard texts at 1 MB → 10 MB: time, and the peak memory of the Python process": self.hard(),
            "The file that each peer was given, and the documents whose ids differ": self.files(),
        }

    def detailed_sections(self):
        return {
            "Encoding on two threads, in MB/s": self.encode(2),
            "A first pass over a corpus with the command, on one thread, in MB/s": self.corpora("command"),
            "Every model and folder, on one thread": self.source_table(),
            "Decoding a batch, in MB/s": self.decode(),
            "Sampling a batch on one thread, in MB/s": self.sample(),
            "Listing the 8 best paths, in MB/s": self.nbest(),
        }

    def files(self):
        rows = {}
        for (peer,), cell in self.groups("encode", ("peer",), "model").items():
            for model, record in cell.items():
                same = self.groups("encode", (), "text", peer=peer, model=model)[()].values()
                differing, checked = (sum(one[name] for one in same) for name in ("differing", "checked"))
                rows.setdefault((peer,), {})[model] = f"{record['file']}, {differing:,} of {checked:,}"
        return by_model(["Peer"], rows)

    def notes(self):
        notes = []
        reasons = {}
        for failure in self.results["failures"]:
            reasons.setdefault((failure["peer"], failure["reason"]), {})[failure["model"]] = None
        for (peer, reason), models in reasons.items():
            where = f" on {', '.join(models)}" if None not in models else ""
            verb, _, detail = reason.partition(": ")
            detail = re.sub(r"/\S*/", "", detail).replace("`", "'")  # no folders of the machine
            notes.append(f"- {peer} {verb}{where}: `{detail}`")
        return "\n".join(notes)


def tables(results, with_details):
    report = Report(results)
    sections = report.main_sections() | (report.detailed_sections() if with_details else {})
    versions = ", ".join(
        f"{re.sub(r'-[0-9.]+$', '', peer)} {version}" for peer, version in results["versions"].items()
    )
    parts = [
        f"Measured on {results['machine']}, with {versions}. "
        f"Where passes are repeated, a time is the median of {results['runs']} or more.",
        results["limit"] and f"**Every text was cut to {results['limit']:,} bytes.**",
        "† The peer's ids differ from sentencepiece's. "
        "‡ Timed on the start of the text, because the peer is slow.",
        *(f"### {title}\n\n{body}" for title, body in sections.items() if body),
        report.notes() and f"### Peers that failed\n\n{report.notes()}",
    ]
    return "\n\n".join(filter(None, parts))


def without_baseline(results):
    return {
        **results,
        "versions": {peer: version for peer, version in results["versions"].items() if peer != "baseline"},
        "records": [record for record in results["records"] if record["peer"] != "baseline"],
    }


def write_page(results, page):
    results = without_baseline(results)  # the page describes one version
    cells = Report(results).groups("encode", ("model", "text"), threads=1)
    if cells:
        speeds = {
            key: {peer: (speed(one), marks(one)) for peer, one in cell.items()} for key, cell in cells.items()
        }
        page.with_suffix(".svg").write_text(draw(speeds))
    before, _, rest = (page.read_text() if page.exists() else "").partition(BEGIN)
    after = rest.partition(END)[2] or "\n"
    page.write_text(f"{before}{BEGIN}\n\n{tables(results, with_details=False)}\n\n{END}{after}")
