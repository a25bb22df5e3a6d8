import numpy as np
import pandas as pd
import pytest

from nbhelpers import Features, NaiveBayes, NBLogistic, split
from nbhelpers.models import explanations

for_each_model = pytest.mark.parametrize("model_type", [NaiveBayes, NBLogistic])
TEXTS, LABELS = ["good fun", "good film", "bad mess", "bad film"], ["pos", "pos", "neg", "neg"]


@for_each_model
@pytest.mark.parametrize("data", ["snippets", "three_classes"])
def test_pulls_sum_to_score_margin(model_type, data, request):
    train, test = split(request.getfixturevalue(data))
    model = model_type().fit(train.text, train.label)
    for text in ["not bad at all", "zzgreatish, but too dull dull", "", *test.text[:20]]:
        runner_up, winner = np.sort(model.log_scores(text)[0])[-2:]
        explanation = model.explain(text)
        assert explanation.pull.sum() == pytest.approx(winner - runner_up)
        assert explanation.attrs["classes"][0] == model.predict(text)[0]


def test_top_words_discounts_rare_terms():
    texts = ["great"] * 60 + ["zork"] * 2 + ["great"] * 25 + ["dull"] * 37
    top = NaiveBayes(alpha=0.01).fit(texts, ["pos"] * 62 + ["neg"] * 62).top_words()
    assert top.pos.tolist() == ["great", "zork"] and top.neg.tolist() == ["dull", ""]


@for_each_model
def test_word_pulls_sum_to_term_pulls(model_type, snippets):
    model = model_type(Features(ngrams=2)).fit(snippets.text[::9], snippets.label[::9])
    explanation = model.explain("a very very good qqq")
    words, word_pulls, known = zip(*explanation.attrs["words"], strict=True)
    assert words == ("a", "very", "very", "good", "qqq") and known == (*[True] * 4, False)
    assert sum(word_pulls) == pytest.approx(explanation.pull.drop("(prior)").sum())


@pytest.mark.parametrize("model", [NaiveBayes(), NBLogistic(Features(ngrams=2))])
def test_reasons_are_the_strongest_pulls(model, three_classes, monkeypatch):
    monkeypatch.setattr(explanations, "ENTRIES_PER_BLOCK", 100)
    train, test = split(three_classes)
    texts = pd.concat([test.text[:40], pd.Series(["", "phone phone food"])])
    table = model.fit(train.text, train.label).reasons(texts, confidence=0.7)
    assert table.verdict.equals(model.classify(texts, confidence=0.7).verdict)
    is_known = table.confidence.notna()
    for text, because in zip(texts[is_known], table.because[is_known], strict=True):
        pulls = model.explain(text).pull.drop("(prior)")
        assert because == ", ".join(pulls[pulls > 0].nlargest(3).index)


def test_reasons_omit_punctuation_and_negation_prefix():
    model = NaiveBayes(Features(negation=True, punctuation=True, ngrams=2))
    model.fit(["not good ! not good ! ! !", "not , not , not , good good"], ["neg", "pos"])
    assert model.reasons("not good !").because.tolist() == ["(not) good, not good"]
