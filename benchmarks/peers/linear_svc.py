"""File documents with scikit-learn: linear_svc.py DOCUMENTS.parquet TRAIN.csv OUTPUT."""

import csv
import json
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

documents, train, output = sys.argv[1:]
texts = dict(zip(*pq.read_table(documents).to_pydict().values(), strict=True))
with Path(train).open() as file:
    labels = {row["id"]: row["category"] for row in csv.DictReader(file)}
others = [name for name in texts if name not in labels]

started, vectoriser = time.perf_counter(), TfidfVectorizer(sublinear_tf=True)
machine = LinearSVC().fit(vectoriser.fit_transform(map(texts.get, labels)), list(labels.values()))
filed = machine.predict(vectoriser.transform(map(texts.get, others))).tolist()
seconds = time.perf_counter() - started
Path(output).write_text(
    json.dumps({"seconds": seconds, "filed": dict(zip(others, filed, strict=True))})
)
