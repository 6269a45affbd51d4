import json
import random

from click.testing import CliRunner

from dialproof.daemon.bench.corpus import Prompt, prompts
from dialproof.daemon.bench.text import OURS
from dialproof.daemon.bench.trials import KINDS, trials_for
from dialproof.daemon.cli.bench import command
from support.engines import vosk_model


def test_the_halves_share_no_prompt():
    tuning, held_out, every = (
        {prompt.name for prompt in prompts("en", half)} for half in ("tuning", "held-out", "all")
    )
    assert tuning
    assert held_out == every - tuning != set()


def test_every_kind_of_trial_changes_the_text():
    text = "Press 1 if it is urgent, or 2 to wait."
    corpus = [Prompt("a", text, None), Prompt("b", text.replace("wait", "leave"), None)]
    right, *wrong = trials = trials_for(corpus[0], corpus, random.Random(0))
    assert tuple(trial.kind for trial in trials) == KINDS
    assert right.text == text
    assert text not in [trial.text for trial in wrong]


def test_the_benchmark_counts_each_condition_beside_the_baselines():
    arguments = ["accuracy", "--only", "text", "--half", "tuning", "--limit", "3", "--json"]
    result = CliRunner().invoke(command, [*arguments, "--model", str(vosk_model())])
    counts = json.loads(result.stdout)["text"]["counts"]
    assert [each["right_trials"] for each in counts.values()] == [12, 12, 12]
    assert counts[OURS]["wrong_trials"] > counts[OURS]["wrong_passed"] == 0
