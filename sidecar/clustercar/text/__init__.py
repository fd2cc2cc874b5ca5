"""Markup, words, stems, stop words, tags and noun phrases."""
