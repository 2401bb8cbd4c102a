"""Callbacks that observe a run: `metrics.jsonl`, the progress display, trackers and the report."""
