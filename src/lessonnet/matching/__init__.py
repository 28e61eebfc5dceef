"""Words, stems, triggers and similarity: how a text is matched with a lesson."""
