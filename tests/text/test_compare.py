import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialproof.ivr.text.compare import compare
from dialproof.ivr.text.expected import Expected
from support.words import words

MENU = "Press 1 for billing, 2 for support."


@pytest.mark.parametrize(
    ("text", "heard", "reason"),
    [
        (MENU, "press 3 for billing 2 for support", "key or number"),
        (MENU, "press 2 for billing 1 for support", "key or number"),
        (MENU, "press 1 for support 2 for billing", "carries meaning"),
        (MENU, "for support press 1 for billing press 2", ""),
        (MENU, f"{MENU} 3 for sales", "key or number"),
        (MENU, "press 1 for billing", "key or number"),
        (MENU, "press 1 for billing 2 for", "ending"),
        (MENU, f"{MENU} we are closed", "added"),
        (MENU, "", "No words"),
        (MENU, "1 for billing 2 for support", "missing"),
        ("The agent is logged in.", "the agent is logged", "ending"),
        ("Press pound.", "press star", "key or number"),
        ("Press 2 to listen.", "press to listen", "key or number"),
        ("You have 15 messages.", "you have fifty messages", "key or number"),
        ("Your payment was accepted.", "your payment wasn't accepted", "negation"),
        ("Your payment was not accepted.", "your payment was accepted", "negation"),
        ("It is now locked.", "it is not locked", "negation"),
        ("You are muted.", "you are unmuted", "reversed"),
        ("You are unmuted.", "you are muted", "reversed"),
        ("You are now muted.", "you are now on muted", "reversed"),
        ("To increase the volume", "to decrease the volume", "reversed"),
        ("Forwarding is enabled.", "forwarding is disabled", "reversed"),
        ("Agent logged in.", "agent logged off", "carries meaning"),
        ("Press 4 for the first one.", "press 4 for the next one", "contrasts"),
        ("We open on Monday.", "we open on Sunday", "contrasts"),
        ("Your logon is done.", "your logoff is done", "contrasts"),
        ("For inbound calls", "for outbound calls", "contrasts"),
        ("Wait 5 minutes.", "wait 5 seconds", "contrasts"),
        ("The office is closed.", "the office was closed", "carries meaning"),
        ("Open Monday to Friday.", "open Monday and Friday", "carries meaning"),
        ("Press 1 or 2.", "press 1 then 2", "carries meaning"),
        ("We open at 9 am daily.", "we open at 9 daily", "missing"),
        (
            "Say your first name.",
            "say your last name",
            'Heard "last" for "first": one word contrasts',
        ),
        ("Say your name and number.", "say your name or number", "carries meaning"),
        ("Transfer to savings.", "transfer from savings", "carries meaning"),
        ("We open before nine.", "we open after nine", "contrasts"),
    ],
)
def test_a_change_of_meaning_fails_at_any_threshold(text, heard, reason):
    judgement = compare(Expected(text, threshold=0), words(heard))
    assert judgement.verdict == "mismatch"
    assert reason in judgement.why


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        (MENU, "press won four billing too for support"),
        ("Please wait.", "please weight"),
        ("For sales", "four sails"),
        ("You're next.", "your next"),
        ("Your mail box", "your mailbox"),
        ("Re-enter it.", "reenter it"),
        ("Acount closed.", "account closed"),
        ("Our represenatives", "our representatives"),
        ("Pelase hold.", "please hold"),
        ("Your voice mial is full.", "your voicemail is full"),
        ("An un-indentified caller", "an unidentified caller"),
        ("Press tow now.", "press 2 now"),
        ("It was cancelled.", "it was canceled"),
        ("Thanks for your patients.", "thanks for your patience"),
        ("Login incorrect.", "log in and correct"),
        ("Call Okonkwo.", "call o conquo"),
    ],
)
def test_slips_and_typos_pass_at_any_threshold(text, heard):
    judgement = compare(Expected(text, threshold=1), words(heard))
    assert (judgement.verdict, judgement.score) == ("match", 1)


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        (MENU, "please press 1 for billing or press 2 for support"),
        (MENU, "for billing press 1 for support press 2"),
        ("Thanks for calling.", "thank you for calling"),
        ("Press the pound key.", "dial the pound sign"),
    ],
)
def test_the_threshold_decides_a_harmless_paraphrase(text, heard):
    assert compare(Expected(text, threshold=0.4), words(heard)).verdict == "match"
    strict = compare(Expected(text, threshold=0.99), words(heard))
    assert strict.verdict == "mismatch"
    assert "threshold" in strict.why


def test_text_alone_cannot_settle_words_that_sound_alike():
    assert (
        compare(Expected("Your card is locked."), words("your card is logged")).verdict == "unsure"
    )


def test_a_difference_has_its_words_and_its_time():
    heard = words("Dial extension 1284 now.")
    (difference,) = compare(Expected("Dial extension 1234 now."), heard).differences
    assert (difference.expected, difference.heard) == ("1234", "1284")
    assert difference.start_sample == heard[2].start_sample
    assert difference.end_sample == heard[2].end_sample


def test_a_critical_value_is_neither_reworded_nor_taken_for_a_slip():
    text = "Please hold for Zenvora support."
    for heard, critical in [
        ("please wait for Zenvora support", "hold"),
        ("please hold for Zenvara support", "Zenvora"),
    ]:
        assert compare(Expected(text), words(heard)).verdict == "match"
        judgement = compare(Expected(text, critical_values=(critical,)), words(heard))
        assert judgement.verdict == "mismatch"
        assert "critical" in judgement.why


def test_another_language():
    expected = Expected("Premere 1 se è corretto.", language="it")
    assert compare(expected, words("premere uno se e corretto")).verdict == "match"
    assert "negation" in compare(expected, words("premere uno se non è corretto")).why


phrases = st.lists(
    st.sampled_from(
        [
            "press",
            "1",
            "twenty",
            "the",
            "3rd",
            "of",
            "March",
            "you've",
            "not",
            "$2.50",
            "...",
            "{a}",
            "{b:money}",
        ]
    )
).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(phrases, phrases)
def test_any_pair_gets_a_score_and_a_reason(text, heard):
    judgement = compare(Expected(text), words(heard))
    assert 0 <= judgement.score <= 1
    assert judgement.why
    assert all(each.start_sample <= each.end_sample for each in judgement.differences)
