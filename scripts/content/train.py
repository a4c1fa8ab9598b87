#!/usr/bin/env python3
"""Trains the scorer of blocks on the pages that capture.js recorded. Needs numpy.

Usage: train.py PROGRAM FOLDER validate   prints scores by cross-validation, split by site
       train.py PROGRAM FOLDER fit        trains on all pages and writes weights.bin

PROGRAM is the `content` example of ext-core, which computes the inputs and reads the pages.
"""

import json
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from labels import label
from network import Lesson, train

ROOT = Path(__file__).resolve().parents[2]
WEIGHTS = ROOT / "crates/ext-core/src/page/extract/content/weights.bin"
sys.path.append(str(ROOT.parent / "shared/corpus"))
import score  # noqa: E402

FOLDS = 5
# How often a page of each set is drawn. Most of WCXB is articles, which are easy.
OFTEN = {"articles": 3, "chinese": 3}
OFTEN_WCXB_ARTICLE = 0.35


@dataclass
class Page:
    capture: Path
    source: str
    kind: str
    fold: int
    truth: str


class Product:
    """The product's own code, as a child process."""

    def __init__(self, program: str) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _ask(self, request: str) -> dict | str:
        self.process.stdin.write(f"{request}\n".encode())
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def blocks(self, page: Page) -> tuple[list[dict], np.ndarray]:
        answer = self._ask(str(page.capture))
        rows = np.frombuffer(self.process.stdout.read(answer["bytes"]), np.uint8)
        return answer["blocks"], rows.reshape(len(answer["blocks"]) or 1, -1)

    def read(self, page: Page, weights: bytes) -> str:
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(weights)
            return self._ask(f"{page.capture}\t{file.name}")


def site(url: str) -> str:
    """The name that a site has under all of its subdomains and countries."""
    parts = (urlsplit(url).hostname or url).split(".")
    has_long_suffix = len(parts) > 2 and parts[-2] in ("co", "com", "org", "net", "gov", "edu", "ac")
    return parts[-3] if has_long_suffix else parts[-2:][0]


def load(folder: Path) -> list[Page]:
    pages = []
    for path in sorted(folder.glob("*.label")):
        truth = json.loads(path.read_text())
        fold = zlib.crc32(site(truth["url"]).encode()) % FOLDS
        kind = {"category": "collection"}.get(truth.get("type"), truth.get("type") or "article")
        pages.append(Page(path.with_suffix(".capture"), path.name.split("-")[0], kind, fold, truth["text"]))
    return pages


def unsure(page: Page, blocks: list[dict], shares: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The blocks that a label leaves out though a reader wants them.

    Many labels stop after the first posts of a thread or the first items of a list, and some hold
    only the introduction to a list.
    """
    content = Counter()
    for block, share in zip(blocks, shares):
        content[block["path"]] += share > 0.5
    is_like_content = np.array([block["path"] is not None and content[block["path"]] >= 2 for block in blocks])
    is_listed = np.array([block["is_listed"] for block in blocks])
    is_unlabelled_list = page.kind in ("listing", "collection") and shares @ (words * is_listed) < 0.05 * words @ is_listed
    return (shares < 0.5) & (is_like_content | is_listed & is_unlabelled_list)


def lesson(product: Product, page: Page) -> Lesson | None:
    blocks, rows = product.blocks(page)
    shares, words, truth_words = label([block["text"] for block in blocks], page.truth)
    shares, words = np.minimum(shares, 1), np.array(words)
    # Where scripts drew the labelled text, the capture shows only what is around it.
    if not blocks or shares @ words < truth_words / 2:
        return None
    # Pages weigh about the same, and a block as much as its words.
    weights = np.where(words > 0, words + 1, 0) / (truth_words + 0.2 * words.sum())
    weights[unsure(page, blocks, shares, words)] = 0
    often = OFTEN.get(page.source, OFTEN_WCXB_ARTICLE if page.kind == "article" else 1)
    return Lesson(rows, shares, weights * often)


def report(pages: list[Page], texts: list[str]) -> None:
    groups: dict[tuple[str, str], list] = {}
    for page, text in zip(pages, texts):
        metric = score.METRIC_OF_SET.get(page.source, "word")
        result = score.METRICS[metric].page(page.truth, score.strip_markdown(text))
        groups.setdefault((page.source, metric), []).append(result)
        if metric == "word":
            groups.setdefault((f"WCXB {page.kind}", metric), []).append(result)
    print(f"{'':20} pages precision recall    F1         recall under 0.2")
    for (name, metric), results in sorted(groups.items()):
        it = score.METRICS[metric].summarize(results)
        lost = sum((result.recall or 0) < 0.2 for result in results)
        print(f"{name:20} {it.pages:5} {it.precision:9.3f} {it.recall:6.3f} {it.f1:.3f} ± {it.f1_error:.3f} {lost:4}")


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[3] not in ("validate", "fit"):
        sys.exit(__doc__)
    product, pages = Product(sys.argv[1]), load(Path(sys.argv[2]))
    lessons = [(page.fold, it) for page in pages if (it := lesson(product, page))]
    if sys.argv[3] == "fit":
        WEIGHTS.write_bytes(train([it for _, it in lessons]))
    else:
        weights = [train([it for fold, it in lessons if fold != held_out]) for held_out in range(FOLDS)]
        report(pages, [product.read(page, weights[page.fold]) for page in pages])


if __name__ == "__main__":
    main()
