"""Markdown as HTML for the preview. It can take very long, so run it where it can be stopped."""

from __future__ import annotations

import markdown


def to_html(text: str) -> str:
    converter = markdown.Markdown(extensions=["fenced_code", "tables", "sane_lists"])
    # Raw HTML stays text, and an image stays its source: neither may load or hide anything.
    converter.preprocessors.deregister("html_block")
    for name in ("html", "image_link", "image_reference", "short_image_ref"):
        converter.inlinePatterns.deregister(name)
    return converter.convert(text.replace("![", "!\\["))
