"""Finding posts by their key. Start at `finder.py`, which says what "absent" takes."""
