"""Turns what people paste into plain paragraphs: HTML, SSML, Markdown, wrapped lines, footnotes and formulas."""
