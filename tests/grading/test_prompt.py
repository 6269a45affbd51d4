import json
from dataclasses import replace

import pytest

from dialproof.config.folders import EXAMPLES
from dialproof.ivr.audio.pcm import join, samples, silence
from dialproof.ivr.audio.piece import Piece
from dialproof.ivr.grading.prompt import judge, transcribe
from dialproof.ivr.text.compare import compare
from dialproof.ivr.text.expected import Expected, Word
from support.engines import recogniser, vosk, whisper  # noqa: F401
from support.words import flite, recording

# ruff: noqa: F811

NEXT = "Press 6 to play the next message."
FIRST = "Press 4 for the first message."


def nodes(name):
    return json.loads((EXAMPLES / f"{name}.flow.json").read_text())["nodes"]


def graded(recogniser, text, pcm, misheard=None):
    """As if the prompt came a minute into a call. `misheard` replaces words of the transcript."""
    at = samples(60)
    words = [word.later(at) for word in transcribe(pcm, recogniser, "en")]
    if misheard:
        words = [replace(w, text=misheard.get(w.text.lower().strip(".,"), w.text)) for w in words]
        assert compare(Expected(text), words).verdict != "match"
    return judge(Expected(text), words, Piece(at, pcm), recogniser)


@pytest.mark.parametrize("node", nodes("company"), ids=lambda node: node["id"])
def test_the_example_company_matches_its_recordings(recogniser, node):
    judgement = graded(recogniser, node["prompt"], recording(node["recording"][:-4]))
    assert judgement.verdict == "match", judgement.why


@pytest.mark.parametrize("node", nodes("billing"), ids=lambda node: node["id"])
def test_the_billing_example_matches_a_synthetic_voice(recogniser, node):
    judgement = graded(recogniser, node["prompt"], flite(node["prompt"]))
    assert judgement.verdict == "match", judgement.why


def test_one_department_is_not_another(recogniser):
    judgement = graded(recogniser, "You've reached billing.", flite("You've reached support."))
    assert judgement.verdict == "mismatch"
    assert 'for "billing"' in judgement.why


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vm-next", NEXT.replace("6", "5")),
        ("vm-next", NEXT.replace("next", "last")),
        ("vm-next", f"{NEXT} Press 7 to delete it."),
        ("vm-forward-multiple", "Press 2 to send this message, or 1 to add another recipient."),
        ("vm-forward-multiple", "Press 1 to send this message."),
        ("conf-full", "That conference is not full."),
        ("number-not-answering", "The number is answering."),
        ("conf-unmuted", "You are now muted."),
        ("confbridge-muted", "You are now unmuted."),
    ],
)
def test_the_second_look_does_not_bend_wrong_audio(recogniser, name, text):
    assert graded(recogniser, text, recording(name)).verdict == "mismatch"


def test_a_swap_of_first_and_last_is_explained(recogniser):
    judgement = graded(recogniser, "Press 4 for the last message.", flite(FIRST))
    assert judgement.verdict == "mismatch"
    assert 'Heard "first" for "last": one word contrasts' in judgement.why


def test_the_second_look_leaves_a_paraphrase_to_the_threshold(recogniser):
    pcm, text = recording("vm-next"), "Please dial 6 to play the next message."
    words = transcribe(pcm, recogniser, "en")
    loose, strict = (
        judge(Expected(text, t), words, Piece(0, pcm), recogniser) for t in (0.7, 0.95)
    )
    assert (loose.verdict, strict.verdict) == ("match", "mismatch")
    assert "threshold" in strict.why


def test_a_transcript_that_is_guesswork_does_not_blame_the_menu():
    pcm, text = recording("digits/dollars"), "Press 5 for sales."
    start, end = samples(0.1), len(pcm)

    class Unconvinced:
        listen_again = staticmethod(lambda *_: words)
        weigh = staticmethod(lambda _, texts, __: [0 if "9" in each else -8 for each in texts])

    for confidence, verdict in ((0.9, "mismatch"), (0.2, "unsure")):
        words = [Word(each, start, end, confidence) for each in text.replace("5", "9").split()]
        assert judge(Expected(text), words, Piece(0, pcm), Unconvinced()).verdict == verdict


def test_a_lone_word_is_not_its_plural(whisper):
    assert graded(whisper, "dollar", recording("digits/dollars")).verdict != "match"
    assert graded(whisper, "dollars", recording("digits/dollars")).verdict == "match"


def test_an_ending_that_is_easy_to_guess_must_still_be_heard(recogniser):
    pcm = recording("vm-next")
    cut = pcm[: transcribe(pcm, recogniser, "en")[-1].start_sample]
    assert graded(recogniser, NEXT, cut).verdict == "mismatch"


def test_a_sentence_added_after_a_pause_fails(recogniser):
    pcm = join([recording("vm-next"), silence(samples(1.5)), recording("goodbye")])
    assert graded(recogniser, NEXT, pcm).verdict == "mismatch"


@pytest.mark.parametrize(
    "misheard", [{"play": "pay"}, {"6": "sex", "six": "sex"}, {"next": "text"}]
)
def test_the_second_look_clears_a_slip(recogniser, misheard):
    judgement = graded(recogniser, NEXT, recording("vm-next"), misheard)
    assert (judgement.verdict, judgement.score) == ("match", 1)


def test_a_slip_does_not_hide_a_third_word(recogniser):
    text = NEXT.replace("6", "3")
    misheard = {"6": "tree", "six": "tree"}
    assert graded(recogniser, text, recording("vm-next"), misheard).verdict == "mismatch"


def test_a_slot_is_captured_from_audio(whisper):
    judgement = graded(whisper, "Your balance is {b:money}.", flite("Your balance is $42.17."))
    assert judgement.verdict == "match"
    assert judgement.captured[0].value == "42.17"
