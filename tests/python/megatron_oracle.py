"""Megatron's side of test_cli_corpus.py. Reads our datasets, and builds each from the expected ids too."""

import json
import sys
from pathlib import Path

from megatron.core.datasets.indexed_dataset import DType, IndexedDataset, IndexedDatasetBuilder

for job in json.loads(Path(sys.argv[1]).read_text()):
    ours = IndexedDataset(job["ours"])
    sequences = [sequence for document in job["documents"] for sequence in document]
    assert [ours[i].tolist() for i in range(len(ours))] == sequences, job["ours"]
    builder = IndexedDatasetBuilder(job["theirs"] + ".bin", DType.optimal_dtype(job["vocab_size"]))
    for document in job["documents"]:
        builder.add_document([i for sequence in document for i in sequence], list(map(len, document)))
    builder.finalize(job["theirs"] + ".idx")
