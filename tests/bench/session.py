"""The state of one run: installed peers, their processes, derived files and results."""

import hashlib
import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import mean

import inputs
import install
from engines import BUILDS, ENGINES, JSON_FILES

PATIENCE_SECONDS = 120
TRIAL_SIZE = 400_000


class PeerError(Exception):
    pass


@contextmanager
def pinned(threads):
    """A process started in here cannot use more processors than it has threads."""
    processors = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, processors[-threads:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, processors)


def baseline_variables(options):
    return install.variables_of(install.baseline_folder(options.envs, options.baseline))


class Process:
    """A worker, started when first called and again after it dies."""

    def __init__(self, options, peer, threads):
        self.options, self.peer, self.threads = options, peer, threads
        self.child = None

    def start(self):
        python = install.python_of(self.options.envs, ENGINES[self.peer].environment)
        limits = {
            "RAYON_NUM_THREADS": str(self.threads),
            "TOKENIZERS_PARALLELISM": str(self.threads > 1).lower(),
            "OPENBLAS_NUM_THREADS": "1",
        }
        build = baseline_variables(self.options) if self.peer == "baseline" else {}
        with open(self.options.work / "workers.log", "a") as log, pinned(self.threads):
            self.child = subprocess.Popen(
                [
                    python,
                    Path(__file__).with_name("worker.py"),
                    self.peer,
                    str(self.threads),
                    self.options.envs,
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, **limits, **build},
            )

    def send(self, method, **arguments):
        if not self.child:
            self.start()
        self.child.stdin.write(json.dumps([method, arguments], default=str).encode() + b"\n")
        self.child.stdin.flush()

    def receive(self):
        is_ready = select.select([self.child.stdout], [], [], PATIENCE_SECONDS)[0]
        line = self.child.stdout.readline() if is_ready else b""
        if not line:
            self.stop()
            raise PeerError("it crashed" if is_ready else f"it gave no answer in {PATIENCE_SECONDS} s")
        answer = json.loads(line)
        if "error" in answer:
            raise PeerError(" ".join(answer["error"].split())[:200])
        return answer["result"]

    def call(self, method, **arguments):
        self.send(method, **arguments)
        return self.receive()

    def stop(self):
        if self.child:
            self.child.kill()
            self.child.communicate()
        self.child = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


@cache
def digest_of(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]


class Session:
    def __init__(self, options):
        self.options = options
        self.cli = os.environ["SPFAST_CLI"]
        self.clis = {"spfast": self.cli}
        self.records, self.failures, self.versions = [], [], {}
        self.processes, self.files = {}, {}
        self.threads = [count for count in options.threads if count <= len(os.sched_getaffinity(0))]

    def __enter__(self):
        options = self.options
        (options.work / "derived").mkdir(parents=True, exist_ok=True)
        self.oracle_version = install.install_tools(options.envs)
        self.oracle = self.processes["oracle"] = Process(options, "sentencepiece", max(self.threads))
        version = subprocess.check_output([self.cli, "--version"], text=True).strip()
        self.versions["spfast"] = version.removeprefix("spfast ")
        if options.baseline:
            self.versions["baseline"] = install.install_baseline(options.envs, options.baseline)
            self.clis["baseline"] = baseline_variables(options)["SPFAST_CLI"]
        for peer in ENGINES:
            if peer in options.peers:
                try:
                    self.versions[peer] = install.install_peer(options.envs, peer)
                except install.InstallError as error:
                    self.fail(peer, None, f"would not install: {error}")
        self.models = [inputs.find_model(name, self.download) for name in options.models]
        is_chosen = options.models != list(inputs.MODELS)
        self.main_models = [model for model in self.models if is_chosen or model.name in inputs.MAIN_MODELS]
        self.texts = dict(
            inputs.find_text(name, options.text_dir or options.work / "texts") for name in options.texts
        )
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.stop()

    def download(self, repository):
        return self.oracle.call("derive", what="download", repository=repository)

    def process(self, peer, threads=1):
        return self.processes.setdefault((peer, threads), Process(self.options, peer, threads))

    def limit(self, size):
        return min(size, self.options.limit or size)

    def fail(self, peer, model_name, reason):
        if peer in BUILDS:
            sys.exit(f"{peer} failed on {model_name}: {reason}; see {self.options.work / 'workers.log'}")
        self.failures.append({"peer": peer, "model": model_name, "reason": reason})
        self.files[peer, model_name] = None

    def derive(self, what, model, **arguments):
        sources = "-".join(map(digest_of, [model.path, *arguments.values()]))
        output = self.options.work / "derived" / f"{sources}.{what}"
        if not output.exists():
            self.oracle.call("derive", what=what, model=model.path, output=output, **arguments)
        return output

    def standard_json(self, model):
        """Without spfast's own notes, so that it is read as a published file is."""
        path = self.options.work / "derived" / f"{digest_of(model.path)}.json"
        if not path.exists():
            command = [self.cli, "convert", model.path, "--style", "standard", "-o", "-"]
            converted = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
            converted["decoder"].pop("spfast", None)
            path.write_text(json.dumps(converted, ensure_ascii=False, indent=2), "utf-8")
        return path

    def file_for(self, kind, model):
        if kind in JSON_FILES:
            path = model.published if kind == "published" else self.standard_json(model)
            return {"path": path, "numbering": self.derive("numbering", model, tokenizer_json=path)}
        return {"path": model.path if kind == "model" else self.derive(kind, model)}

    def trial(self, peer, model, kind):
        """The share of documents with wrong ids, and the time, on the start of the first text."""
        arguments = {"text": next(iter(self.texts.values())), "limit": self.limit(TRIAL_SIZE), "check": True}
        self.process(peer).call("load", **self.file_for(kind, model))
        answer = self.process(peer).call("encode", **arguments)
        pairs = zip(answer["digests"], self.expected(model, "encode", **arguments), strict=True)
        return mean(ours != theirs for ours, theirs in pairs), answer["seconds"]

    def choose_file(self, peer, model):
        """The fastest of the files that give about the fewest wrong ids."""
        kinds = [kind for kind in ENGINES[peer].files if kind != "published" or model.published]
        trials, reasons = {}, []
        for kind in kinds:
            try:
                trials[kind] = min(self.trial(peer, model, kind) for _ in range(min(2, len(kinds))))
            except PeerError as error:
                reasons.append(str(error))
        if not trials:
            self.fail(peer, model.name, f"would not load: {reasons[0]}")
            return None
        fewest = min(wrong for wrong, _ in trials.values())
        return min((seconds, kind) for kind, (wrong, seconds) in trials.items() if wrong <= fewest + 0.1)[1]

    def source(self, peer, model):
        """The arguments that load the model in this peer, or None if that fails."""
        if (peer, model.name) not in self.files:
            self.files[peer, model.name] = self.choose_file(peer, model)
        return self.files[peer, model.name] and self.file_for(self.files[peer, model.name], model)

    def peers_for(self, model, among=ENGINES):
        return [
            peer
            for peer in self.versions
            if peer in among and ENGINES[peer].files and self.source(peer, model)
        ]

    def expected(self, model, method, **arguments):
        """sentencepiece's digests for a call, kept from run to run."""
        text = digest_of(arguments["text"]) if "text" in arguments else None
        key = repr(
            [self.oracle_version, digest_of(inputs.__file__), digest_of(model.path), text, method, arguments]
        )
        path = self.options.work / "derived" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.expected"
        if not path.exists():
            self.oracle.call("load", path=model.path)
            path.write_text(json.dumps(self.oracle.call(method, **arguments)["digests"]))
        return json.loads(path.read_text())

    def record(self, row, model, peer, **labels):
        record = {"row": row, "model": model.name, "peer": peer, **labels, "seconds": []}
        self.records.append(record)
        return record
