"""Turns raw results into Markdown tables, each ratio beside its target."""

import re
from statistics import median

from chart import draw

BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"
TOKENIZERS = ("tokenizers-0.23", "tokenizers-1.0")


def seconds(record):
    return median(record["seconds"])


def speed(record):
    return record["bytes"] / seconds(record) / 1e6


def number(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"


def marks(record):
    is_prefix = record.get("bytes", 0) < record.get("total_bytes", 0)
    return "†" * bool(record.get("differing")) + "‡" * is_prefix


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


class Report:
    def __init__(self, results):
        self.results = results
        self.records = [record for record in results["records"] if record["seconds"]]
        self.verdicts = {}

    def groups(self, row, by, within="peer", **labels):
        """{values of `by`: {value of `within`: record}}, in the order of measurement."""
        found = {}
        for record in self.records:
            if record["row"] == row and labels.items() <= record.items():
                found.setdefault(tuple(record[name] for name in by), {})[record[within]] = record
        return found

    def judge(self, target, ratio, least):
        self.verdicts.setdefault(target, []).append((ratio, ratio >= least))
        shown = f"{ratio:.2f}×" if ratio < 10 else f"{number(ratio)}×"
        return shown if ratio >= least else f"**{shown} missed**"

    def against(self, cell, peers, target, least, cost=seconds):
        """How many times better spfast is than the best of `peers`."""
        costs = [cost(cell[peer]) for peer in peers if peer in cell]
        return self.judge(target, min(costs) / cost(cell["spfast"]), least) if costs else "-"

    def by_peer(self, cells, labels, show, ratios):
        peers = list(dict.fromkeys(peer for cell in cells.values() for peer in cell))
        rows = [
            [*key]
            + [number(show(cell[peer])) + marks(cell[peer]) if peer in cell else "-" for peer in peers]
            + [ratio(key, cell) for ratio in ratios.values()]
            for key, cell in cells.items()
        ]
        return rows and table([*labels, *peers, *ratios], rows)

    def encode(self, threads):
        def cost(record):
            return 1 / speed(record)

        def fastest(key, cell):
            return self.against(cell, set(cell) - {"spfast"}, "Encode: 1.5× the fastest peer", 1.5, cost)

        def baseline(key, cell):
            least = 12 if key[1] == "cjk" else 20
            return self.against(cell, TOKENIZERS[:1], "Encode: 20× tokenizers 0.23, 12× on CJK", least, cost)

        cells = self.groups("encode", ("model", "text"), threads=threads)
        ratios = {"Against the fastest": fastest, "Against 0.23": baseline}
        return self.by_peer(cells, ("Model", "Text"), speed, ratios)

    def scaling(self):
        cases = [
            (model, f"batch, {text}", "a batch", cell)
            for (model, text), cell in self.groups(
                "encode", ("model", "text"), "threads", peer="spfast"
            ).items()
        ] + [
            (model, f"file, {form}", "one large file", cell)
            for (model, form), cell in self.groups("file", ("model", "form"), "threads").items()
        ]
        rows = {}
        for model, label, kind, cell in cases:
            if len(cell) == 2:
                shown = self.judge(f"Two threads: 1.7× one, on {kind}", speed(cell[2]) / speed(cell[1]), 1.7)
                detail = f" ({number(speed(cell[2]))} MB/s)" if label.startswith("file") else ""
                rows.setdefault(label, {})[model] = shown + detail
        return self.by_model("Input", rows)

    def by_model(self, head, rows):
        models = list(dict.fromkeys(model for row in rows.values() for model in row))
        body = [[label, *(row.get(model, "-") for model in models)] for label, row in rows.items()]
        return body and table([head, *models], body)

    def timing(self, row, unit, peers, target, least):
        ratios = {"Ratio": lambda key, cell: self.against(cell, peers, target, least)}
        return self.by_peer(
            self.groups(row, ("model",)), ("Model",), lambda record: seconds(record) / unit, ratios
        )

    def decode(self):
        rows = {}
        for (model, text, form), cell in self.groups("decode", ("model", "text", "form")).items():
            ratio = self.against(cell, ["sentencepiece"], f"Decode a batch of {form}: 5× sentencepiece", 5)
            rows.setdefault(f"{text}, {form}", {})[model] = f"{ratio} ({number(speed(cell['spfast']))} MB/s)"
        return self.by_model("Ids", rows)

    def memory(self):
        rows = []
        for (model,), cell in self.groups("load", ("model",)).items():
            target = "Memory after load: no more than sentencepiece"
            ratio = self.against(cell, ["sentencepiece"], target, 1, lambda record: max(record["memory"], 1))
            sizes = [f"{number(one['memory'] / 1e6)} ({number(one['peak'] / 1e6)})" for one in cell.values()]
            rows.append([model, *sizes, ratio])
        return rows and table(["Model", "spfast", "sentencepiece", "Ratio"], rows)

    def hard(self):
        rows = {}
        for (model, kind), cell in self.groups("hard", ("model", "text"), "bytes").items():
            small, large = cell[min(cell)], cell[max(cell)]
            margin = min(3 / seconds(large), 300e6 / large["peak"])
            verdict = self.judge("A hard text of 10 MB: under 3 s and 300 MB", margin, 1)
            shown = " → ".join(
                f"{number(seconds(one) * 1e3)} ms, {one['peak'] / 1e6:.0f} MB{marks(one)}"
                for one in (small, large)
            )
            rows.setdefault(kind, {})[model] = f"**{shown} missed**" if "missed" in verdict else shown
        return self.by_model("Text", rows)

    def sections(self):
        prompt_target = "One prompt: faster than sentencepiece and tokenizers"
        return {
            "Encoding on one thread, in MB/s": self.encode(1),
            "Encoding on two threads, in MB/s": self.encode(2),
            "Two threads against one; the file repeats the texts, which warms the cache": self.scaling(),
            "One 100-byte prompt from Python, in µs": self.timing(
                "prompts", 1e-6, ("sentencepiece", *TOKENIZERS), prompt_target, 1
            ),
            "Decoding a batch, against sentencepiece": self.decode(),
            "Loading a model and encoding one prompt, in ms": self.timing(
                "load", 1e-3, ["sentencepiece"], "Load a model: no slower than sentencepiece", 1
            ),
            "Loading a tokenizer.json and encoding one prompt, in ms": self.timing(
                "json", 1e-3, TOKENIZERS, "Load a tokenizer.json: 3× the faster tokenizers", 3
            ),
            "Converting a folder, in ms": self.timing(
                "convert", 1e-3, ["transformers"], "Convert: 10× transformers", 10
            ),
            "Memory that loading adds, in MB, with its peak": self.memory(),
            "Hard texts at 1 MB → 10 MB: time, and the peak memory of the Python process": self.hard(),
            "The file that each peer was given, and the documents whose ids differ": self.files(),
        }

    def summary(self):
        rows = []
        for target, verdicts in self.verdicts.items():
            ratios, met = [ratio for ratio, _ in verdicts], sum(is_met for _, is_met in verdicts)
            outcome = (
                f"met in all {met}"
                if met == len(ratios)
                else f"**missed in {len(ratios) - met} of {len(ratios)}**"
            )
            rows.append([target, outcome, *(f"{pick(ratios):.2f}×" for pick in (min, median, max))])
        return rows and table(["Target", "Result", "Lowest", "Median", "Highest"], rows)

    def files(self):
        rows = {}
        for (peer,), cell in self.groups("encode", ("peer",), "model").items():
            for model, record in cell.items():
                same = self.groups("encode", (), "text", peer=peer, model=model)[()].values()
                differing, checked = (sum(one[name] for one in same) for name in ("differing", "checked"))
                rows.setdefault(peer, {})[model] = f"{record['file']}, {differing:,} of {checked:,}"
        return self.by_model("Peer", rows)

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


def tables(results, chart=None):
    report = Report(results)
    sections = report.sections()
    versions = ", ".join(
        f"{re.sub(r'-[0-9.]+$', '', peer)} {version}" for peer, version in results["versions"].items()
    )
    parts = [
        f"Measured on {results['machine']}, with {versions}. "
        f"Each time is the median of {results['runs']} runs.",
        results["limit"]
        and f"**Every text was cut to {results['limit']:,} bytes, so the targets do not apply.**",
        chart and f"![Encoding speed on one thread]({chart})",
        report.summary(),
        "† The ids differ from sentencepiece's; the peer still counts. "
        "‡ Timed on the start of the text, because the peer is slow.",
        *(f"### {title}\n\n{body}" for title, body in sections.items() if body),
        report.notes() and f"### Peers that failed\n\n{report.notes()}",
    ]
    return "\n\n".join(filter(None, parts))


def write_page(results, page):
    cells = Report(results).groups("encode", ("model", "text"), threads=1)
    chart = page.with_suffix(".svg")
    if cells:
        speeds = {
            key: {peer: (speed(one), marks(one)) for peer, one in cell.items()} for key, cell in cells.items()
        }
        chart.write_text(draw(speeds))
    before, _, rest = (page.read_text() if page.exists() else "").partition(BEGIN)
    after = rest.partition(END)[2] or "\n"
    page.write_text(f"{before}{BEGIN}\n\n{tables(results, chart.name if cells else None)}\n\n{END}{after}")
