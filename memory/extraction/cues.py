"""The signs that a sentence is, or is not, meant to last. Each language lists its own phrases for them."""

from typing import Literal

Cue = Literal[
    # How long and how widely it holds
    "henceforth",  # from now on
    "later",  # next time
    "memo",  # remember that
    "background",  # for context
    "convention",  # house rule
    "absolute",  # always run, never use
    "recurring",  # before you commit
    "whenever",  # whenever you
    "general",  # all timestamps
    "invariant",  # always, ever: anywhere in the sentence
    "codify",  # add to AGENTS.md
    "here",  # in this repo
    "personal",  # in all my projects
    # What is asked for
    "instruct",  # use, keep
    "prohibit",  # don't
    "oblige",  # must
    "should",
    "wish",  # I want
    "cease",  # stop adding
    "nagging",  # you keep
    "correction",  # the sentence beside it nags
    "reserved",  # I will run it myself
    "unwanted",  # I don't want any, we don't need
    "contrast",  # instead of
    "manner",  # answer in Chinese
    # What is told
    "practice",  # we use
    "ours",  # our database
    "taste",  # I prefer
    "habit",  # I use
    "self",  # my name is
    "self_is",  # I am a
    "role",  # engineer
    "decided",  # we settled on
    "choosing",  # let's go with
    "arrangement",  # runs on, lives in
    "state",  # is, has: how things stand
    "constraint",  # has to support
    "definition",  # stands for
    "purpose",  # this app is for
    "schedule",  # every Thursday
    "lesson",  # learned the hard way
    "cause",  # the root cause was
    "solved",  # that fixed it
    "remedy",  # I switched it to
    "reason",  # because, otherwise
    "pitfall",  # silently
    # What it is about
    "conduct",  # commits, comments, tests: how the work is done
    "tool",  # pnpm, Postgres
    "craft",  # use, edit, ask me: what an agent does, unlike what a program does
    "team",  # we, our
    "setting",  # production, customers
    "product",  # button, page: what is being built
    "particular",  # this function
    # Against keeping it
    "question",
    "request",  # can you
    "hedge",  # maybe
    "musing",  # just thinking aloud; governs the whole turn
    "reported",  # the docs say
    "persona",  # you are a senior reviewer; governs the whole turn
    "copy",  # translate this, the label: wording that is worked on; governs the whole turn
    "pasting",  # here is the
    "story",  # I tried, it was
    "past",  # we used to
    "one_off",  # this time
    "trouble",  # is still failing
    "slip",  # a typo
    "task",  # fix, add
    "aside",  # you just broke it
    "backward",  # opens by pointing at the sentence before
    "pronoun",  # do it, use that
    "assent",  # yes
    "denial",  # did not work
    # For the scanner
    "filler",  # ok, also: the clause opens after it
    "pause",  # a comma: a clause opens after it
    "idiom",  # never mind: its words are not cues
]

Cues = frozenset[Cue]


def any_of(*cues: Cue) -> Cues:
    return frozenset(cues)
