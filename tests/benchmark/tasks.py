"""The rows of the speed benchmark: our job, the peer's job, and a check of their answers.

A job takes the data, does any untimed preparation, and returns the function to time.
"""

import functools
import io
import string
import subprocess
import sys
import zlib
from importlib.util import find_spec
from typing import NamedTuple

import matplotlib
import numpy as np
import pandas as pd
import peers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.naive_bayes import MultinomialNB

import nbhelpers as nb
from nbhelpers.bundled import ENCODER_NAME

matplotlib.use("agg")
ALPHAS = np.geomspace(0.05, 10, 10).tolist()
SENTENCE = "Not a bad film at all, but the ending is far too long."
LOWER_CASE = "абцдефгхийклмнопярстувшжыз"
CYRILLIC = str.maketrans(string.ascii_letters, LOWER_CASE + LOWER_CASE.upper())
BIGRAMS = nb.Features(binary=True, ngrams=2)
STEMS = nb.Features(stop_words=True, min_length=3, lemmatize=True, stem=True)


class Task(NamedTuple):
    ours: object
    peer: object = None
    check: object = None
    repeats: int = 1  # runs per process, for work of a few milliseconds; the median counts


def make_fit_job(create_model, rows=None, container=list, transform=None, class_count=None):
    def prepare(data):
        texts, labels = data.texts[:rows], data.labels[:rows]
        texts = list(map(transform, texts)) if transform else texts
        labels = [i % class_count for i in range(len(texts))] if class_count else labels
        stop = len(texts) * 4 // 5
        train, train_labels, test = map(container, (texts[:stop], labels[:stop], texts[stop:]))
        return lambda: create_model().fit(train, train_labels).predict(test)

    return prepare


def make_latency_job(create_model):
    def prepare(data):
        model = create_model().fit(data.texts[:50_000], data.labels[:50_000])
        return lambda: [model.predict([SENTENCE])[0] for _ in range(1000)]

    return prepare


def make_table_job(function):
    return lambda data: functools.partial(function, build_table(data))


def make_model_job(function):
    return lambda data: functools.partial(
        function, nb.NaiveBayes().fit(data.texts, data.labels), data
    )


def make_import_job(module):
    command = [sys.executable, "-c", f"import {module}"]
    return lambda data: lambda: subprocess.run(command, check=True).returncode


def build_table(data):
    return pd.DataFrame({"text": data.texts, "label": data.labels})


def convert_to_cyrillic(text):
    return text.translate(CYRILLIC)


def convert_to_chinese(text):
    """Write each word as one or two of 3,000 characters, without spaces."""
    return "".join(map(map_word_to_characters, text.split())) + "。"


@functools.cache
def map_word_to_characters(word):
    indices = divmod(zlib.crc32(word.encode()) % 3000**2, 3000)
    return "".join(chr(0x4E00 + index) for index in indices[: 1 + (len(word) > 4)])


def search_alphas(reviews):
    return nb.compare({alpha: nb.NaiveBayes(alpha=alpha) for alpha in ALPHAS}, reviews).accuracy


def prepare_peer_search(data):
    folds, labels = nb.make_folds(build_table(data)), np.array(data.labels)
    search = GridSearchCV(MultinomialNB(), {"alpha": ALPHAS}, cv=folds, refit=False)
    count_words = CountVectorizer(token_pattern=r"\w+").fit_transform
    return lambda: search.fit(count_words(data.texts), labels).cv_results_["mean_test_score"]


def prepare_evaluation(data):
    train, test = nb.split(build_table(data))
    return functools.partial(nb.evaluate, nb.NaiveBayes().fit(train.text, train.label), test)


def compare_features(reviews):
    return nb.compare(
        {f: nb.NaiveBayes(f) for f in (nb.Features(), nb.Features(binary=True), BIGRAMS)}, reviews
    )


def prepare_labelling(data):
    model, target = (
        nb.NaiveBayes().fit(data.texts[:50_000], data.labels[:50_000]),
        data.csv.with_name("out.csv"),
    )
    target.unlink(missing_ok=True)
    return lambda: nb.label_file(model, data.csv, target, text="text").verdict


def prepare_peer_labelling(data):
    model = peers.make_bayes().fit(data.texts[:50_000], data.labels[:50_000])

    def label_rows():
        rows = pd.read_csv(data.csv, encoding=data.encoding, dtype=str, na_filter=False)
        p = model.predict_proba(rows.text)
        rows = rows.assign(verdict=model.classes_[p.argmax(axis=1)], confidence=p.max(axis=1))
        rows.to_csv(data.csv.with_name("out.csv"), index=False, encoding="utf-8-sig")
        return rows.verdict

    return label_rows


def save_and_load(model, data):
    model.save(path := data.csv.with_name("saved.model"))
    nb.load_model(path)


def draw_charts(model, data):
    nb.plot_explanation(model.explain(SENTENCE)).figure.savefig(io.BytesIO())
    nb.plot_accuracy(nb.quoted("rotten_tomatoes")).figure.savefig(io.BytesIO())


def make_read_task(attribute, read_with_pandas):
    return Task(
        lambda data: lambda: nb.load_reviews(getattr(data, attribute), warn=False).text,
        lambda data: lambda: read_with_pandas(getattr(data, attribute), data.encoding).text,
        check_equal,
    )


def read_csv(path, encoding):
    return pd.read_csv(path, encoding=encoding, na_filter=False)


def check_equal(ours, theirs, data):
    mismatch_count = np.sum(np.asarray(ours) != np.asarray(theirs))
    return f"{mismatch_count} DIFFER" if mismatch_count else "same"


def check_verdicts(ours, theirs, data):
    is_decided = ours != "needs a human"
    return check_equal(ours[is_decided], theirs[is_decided], data)


def check_close(ours, theirs, data):
    # The peer's vocabulary includes the test fold, which changes its smoothing a little.
    gap = np.abs(np.asarray(ours) - theirs).max()
    return f"{'within' if gap < 0.01 else 'DIFFER by'} {gap * 100:.2f} points"


def format_accuracies(ours, theirs, data, rows=None):
    expected = np.array(data.labels[:rows][-len(ours) :], object)
    return f"{np.mean(ours == expected):.1%} against {np.mean(theirs == expected):.1%}"


def make_fit_task(ours, peer, check=check_equal, repeats=1, **options):
    return Task(make_fit_job(ours, **options), make_fit_job(peer, **options), check, repeats)


def make_bayes_task(peer=peers.make_bayes, **options):
    return make_fit_task(nb.NaiveBayes, peer, **options)


TASKS = {
    "Words, from Series": make_bayes_task(container=pd.Series),
    "Words, from lists": make_bayes_task(),
    "Words, 2,000 rows": make_bayes_task(rows=2500, container=pd.Series, repeats=9),
    "Words, 10,000 rows": make_bayes_task(rows=12_500, container=pd.Series, repeats=9),
    "Cyrillic, from Series": make_bayes_task(container=pd.Series, transform=convert_to_cyrillic),
    "Cyrillic, from lists": make_bayes_task(transform=convert_to_cyrillic),
    "Chinese, from Series": make_bayes_task(
        peers.make_character_bayes, container=pd.Series, transform=convert_to_chinese
    ),
    "Binary words and bigrams": make_fit_task(
        lambda: nb.NaiveBayes(BIGRAMS), lambda: peers.make_bayes(binary=True, ngram_range=(1, 2))
    ),
    "Stop words, lemmas, stems": make_fit_task(
        lambda: nb.NaiveBayes(STEMS), peers.make_stemming_bayes
    ),
    "5 folds x 10 alphas": Task(make_table_job(search_alphas), prepare_peer_search, check_close),
    "NBLogistic": make_fit_task(nb.NBLogistic, peers.make_logistic, format_accuracies),
    "NBLogistic, 100 classes on 10,000 rows": make_fit_task(
        nb.NBLogistic, peers.make_best_pipeline, None, rows=12_500, class_count=100
    ),
    "One sentence, 1,000 times": Task(
        make_latency_job(nb.NaiveBayes), make_latency_job(peers.make_bayes), check_equal
    ),
    "NBLogistic, one sentence, 1,000 times": Task(
        make_latency_job(nb.NBLogistic), make_latency_job(peers.make_logistic)
    ),
    "load_reviews, CSV": make_read_task("csv", read_csv),
    "load_reviews, CSV of 1,000 rows": make_read_task("small_csv", read_csv),
    "load_reviews, Parquet": make_read_task("parquet", lambda path, _: pd.read_parquet(path)),
    "label_file, CSV to CSV": Task(prepare_labelling, prepare_peer_labelling, check_verdicts),
    "split": Task(
        make_table_job(nb.split),
        make_table_job(lambda reviews: train_test_split(reviews, stratify=reviews.label)),
    ),
    "import nbhelpers": Task(make_import_job("nbhelpers"), make_import_job("pandas"), repeats=5),
    "compare, 3 feature sets": Task(make_table_job(compare_features)),
    "evaluate": Task(prepare_evaluation),
    "save and load_model": Task(make_model_job(save_and_load)),
    "explain": Task(make_model_job(lambda model, _: model.explain(SENTENCE))),
    "word_table": Task(make_model_job(lambda model, _: model.word_table())),
    "Two charts": Task(make_model_job(draw_charts)),
}
if find_spec("sentence_transformers"):
    TASKS["NBLogistic with an encoder, 2,000 rows"] = make_fit_task(
        lambda: nb.NBLogistic(encoder=ENCODER_NAME),
        peers.make_encoder_pipeline,
        functools.partial(format_accuracies, rows=2500),
        rows=2500,
        transform=lambda text: text + " ",  # so that no bundled embedding is used
    )
