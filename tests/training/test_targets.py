"""Word classes from a tokenizer, a teacher's vectors, and masked punctuation."""

import shutil
from pathlib import Path

import pytest
import transformers
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer, Tokenizer

import plbert
from plbert.api.demo import SAMPLE
from plbert.core.errors import InputError, MismatchError
from plbert.corpus.store import Corpus
from plbert.maps.tokenizer import WordTokenizer
from plbert.runs.run import Run
from tests.helpers import SENTENCES, build, many_sentences, plain_corpus, write
from tests.voices import save_bert


def test_classes_are_the_first_pieces_that_occur_and_the_tokenizer_travels(corpus, capsys):
    pieces = save_bert(corpus)
    plain_corpus("tr", SAMPLE, corpus, workers=1, tokenizer="bert")
    assert "already phonemised" in capsys.readouterr().err
    opened, tokenizer = Corpus(corpus), transformers.AutoTokenizer.from_pretrained("bert")
    expected = [tokenizer.tokenize(word)[0] for row in opened.train.utterances() for word in row.words]
    assert [opened.maps.tokens.words[index] for index in opened.train.block(0).classes] == expected
    assert set(opened.maps.tokens.words[2:]) == set(expected) < set(pieces)

    shutil.rmtree("bert")
    plbert.train(config="tiny", steps=2)
    saved = Run("runs/tr").newest().path / "tokenizer/tokenizer.json"
    assert Tokenizer.from_file(str(saved)).encode("şehirde").tokens[1] == "şehir"
    plbert.export(to="hf", out="out")
    build(many_sentences(30), maps_from="out")
    assert Corpus("built").maps.tokens == opened.maps.tokens
    build(many_sentences(30), out="plain")
    with pytest.raises(MismatchError, match="from a word list and bert"):
        plbert.train([corpus, "plain"], config="tiny")


@pytest.mark.parametrize("kind", [ByteLevelBPETokenizer, SentencePieceUnigramTokenizer])
def test_a_mark_for_the_space_is_no_piece(kind):
    tokenizer = kind()
    tokenizer.train_from_iterator(SENTENCES * 9, show_progress=False, vocab_size=400)
    tokenizer.save("mine.json")
    pieces = [WordTokenizer.named("mine.json").piece(word) for word in ("sabah", "hava", "taze")]
    assert all(piece and word.startswith(piece) for piece, word in zip(pieces, ("sabah", "hava", "taze"), strict=True))


def test_an_older_bert_has_only_a_vocabulary_and_other_names_are_refused():
    write("old/vocab.txt", "[UNK]\r\n[CLS]\r\n[SEP]\r\nEv\r\n##ler\r\n")
    write("old/tokenizer_config.json", '{"do_lower_case": false}')
    assert [WordTokenizer.named("old").piece(word) for word in ("Evler", "su")] == ["Ev", None]
    with pytest.raises(InputError, match="Can't read the tokenizer"):
        WordTokenizer.named(str(write("bad.json", "{}")))
    Path("empty").mkdir()
    with pytest.raises(InputError, match="neither"):
        WordTokenizer.named("empty")
