"""`dialproof personas`: the callers."""

from dialproof.daemon.cli.flags import TAG, Flag
from dialproof.daemon.cli.resources import Resource
from dialproof.daemon.store.kinds import PERSONAS

command = Resource(
    PERSONAS,
    "Manage callers. A menu needs none in particular, so one is made when it is needed.",
    ("Caller", "--language en-GB", "--tag uk"),
    [
        Flag("--voice", "voice_name", "Its voice.", "NAME"),
        Flag("--language", "language_code", "Its language, such as en-US.", "CODE"),
        TAG,
    ],
    {
        "Voice": lambda db, persona: persona.fields.voice_name,
        "Language": lambda db, persona: persona.fields.language_code,
    },
).group()
