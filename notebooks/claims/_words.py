"""Sentences that the two cancer studies share."""

import re


def listed(values, style=""):
    """Join as "a, b and c"."""
    *first, last = (plain(format(value, style)) for value in values)
    return f"{', '.join(first)} and {last}" if first else last


def plain(text):
    """A name from a user's file, such that Markdown, mathematics and citations leave it alone."""
    return re.sub(r"[\\`*\[\]<>$|@&]|\b_|_\b", lambda match: f"&#{ord(match[0])};", str(text))


def own_study(study):
    """Describe a study that was read from the reader's files."""
    counts = study.y.value_counts()[study.classes]
    classes = listed(f"{name} ({count} samples)" for name, count in counts.items())
    yield (
        f"**This run uses your files, and not that study.** They hold {study.X.shape[1]:,} "
        f"variables, and the classes {classes}."
    )
    yield "\n".join(f"- {plain(note)}" for note in study.notes)
