"""Turns a page's labelled text into a label for each of its blocks."""

import re
from collections import defaultdict

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+")
# Shorter runs of words match by accident, unless they are a whole block.
_RUN = 3
_MAX_PLACES = 30


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def _runs(page: list[str], truth: list[str]) -> list[tuple[int, int, int]]:
    """The runs that two texts share, longest first: length, start in the page, start in the truth."""
    places = defaultdict(list)
    for at, gram in enumerate(zip(*(truth[n:] for n in range(_RUN)))):
        places[gram].append(at)
    runs = []
    for start, gram in enumerate(zip(*(page[n:] for n in range(_RUN)))):
        for at in places.get(gram, ())[:_MAX_PLACES]:
            if start and at and page[start - 1] == truth[at - 1]:
                continue
            length = _RUN
            while start + length < len(page) and at + length < len(truth) and page[start + length] == truth[at + length]:
                length += 1
            runs.append((length, start, at))
    return sorted(runs, key=lambda run: -run[0])


def label(texts: list[str], truth_text: str) -> tuple[list[float], list[int], int]:
    """For each block, the share of it that is content and its number of words; then the words of the truth.

    Each word of the truth is given out once, so a teaser that repeats a paragraph is not content.
    """
    blocks, truth = [tokens(text) for text in texts], tokens(truth_text)
    page = [word for block in blocks for word in block]
    matched, used = [False] * len(page), [False] * len(truth)
    for length, start, at in _runs(page, truth):
        free = [n for n in range(length) if not matched[start + n] and not used[at + n]]
        for n in free if len(free) >= _RUN else ():
            matched[start + n] = used[at + n] = True
    spans, start = [], 0
    for block in blocks:
        spans.append(slice(start, start + len(block)))
        start += len(block)
    # Labels reorder and reword short lines. What is left goes to the blocks nearest to the content.
    left = defaultdict(int)
    for word, is_used in zip(truth, used):
        left[word] += not is_used
    shares = [sum(matched[span]) / max(len(block), 1) for block, span in zip(blocks, spans)]
    away = [0 if share > 0.5 else len(blocks) for share in shares]
    for at in range(1, len(blocks)):
        away[at] = min(away[at], away[at - 1] + 1)
    for at in reversed(range(len(blocks) - 1)):
        away[at] = min(away[at], away[at + 1] + 1)
    for at in sorted(range(len(blocks)), key=away.__getitem__):
        rest = [word for word, is_matched in zip(blocks[at], matched[spans[at]]) if not is_matched]
        found = [word for word in rest if left[word] > 0]
        share = shares[at] + len(found) / max(len(blocks[at]), 1)
        if found and share >= 0.8 and away[at] <= 10:
            shares[at] = share
            for word in found:
                left[word] -= 1
    return shares, [len(block) for block in blocks], len(truth)
