"""Picks links, code and HTML out of the parser's events. Reading a topic needs no more."""

from __future__ import annotations

import re
from typing import Any

from memdesk.markdown.nodes import FootnoteUse, LinkForm, LinkNode, Span, folded_label
from memdesk.markdown.parser import Events

_TARGET = re.compile(r"\]\(\s*+(?:(?<=\s)>[>\s]*+)?(<[^<>\n]*+>|\S*+)")


class Marks:
    def __init__(self, events: Events) -> None:
        self.links: list[LinkNode] = []
        self.code_spans: list[Span] = []
        self.code_blocks: list[Span] = []
        self.html_blocks: list[Span] = []
        self.inline_html: list[Span] = []
        self.footnote_uses: list[FootnoteUse] = []
        self._events = events
        self._open_links: list[dict[str, Any]] = []
        self._ends: dict[int, int] = {}  # By an event's index, where its own end would mislead.
        for index, (event, place) in enumerate(events.all):
            if "Text" in event or type(event) is str:
                continue
            if start := event.get("Start"):
                if type(start) is dict or start == "HtmlBlock":
                    self._start(start, index)
            elif end := event.get("End"):
                if end == "Link" or end == "Image":
                    self._end_link(index, image=end == "Image")
            elif "Code" in event:
                self.code_spans.append(Span(*events.span(place)))
            elif "InlineHtml" in event:
                self.inline_html.append(Span(*events.span(place)))
            elif label := event.get("FootnoteReference"):
                self.footnote_uses.append(FootnoteUse(*events.span(place), folded_label(label)))

    def _span(self, index: int) -> tuple[int, int]:
        return self._events.span(self._events.all[index][1])

    def _start(self, tag: Any, index: int) -> None:
        if tag == "HtmlBlock":
            self.html_blocks.append(self._events.trimmed(*self._span(index)))
        elif "CodeBlock" in tag:
            self.code_blocks.append(self._events.trimmed(*self._span(index)))
        elif details := tag.get("Link") or tag.get("Image"):
            self._open_links.append(details)
            self._ends[index] = self._span(index)[0] + 1 + ("Image" in tag)

    def _end_link(self, index: int, *, image: bool) -> None:
        details, (start, end), text = self._open_links.pop(), self._span(index), self._events.text
        if (form := details["link_type"]) in ("Autolink", "Email"):
            return
        inside_end = self._ends.get(index - 1) or self._span(index - 1)[1]
        words, spelled = Span(start + 1 + image, text.index("]", inside_end)), Span(end, end)
        if form == "Inline" and (target := _TARGET.match(text, words.end, end - 1)):
            spelled = Span(*target.span(1))
        elif form == "Collapsed" and text.startswith("[]", end):
            end = self._ends[index] = end + 2
        kind = LinkForm.INLINE if form == "Inline" else LinkForm.REFERENCE
        label, title = folded_label(details["id"]), details["title"]
        self.links.append(
            LinkNode(start, end, kind, details["dest_url"], words, spelled, label, title, image)
        )
