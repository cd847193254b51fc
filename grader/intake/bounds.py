"""How much intake will read. docs/submissions.md states each of these.

The sizes of handed-in files are the rubric's to set: see `FileRules`.
"""

MB = 1024 * 1024

MAX_FILES = 1_000
MAX_LISTED = 50_000
"""Names looked at in one folder tree or zip, kept or not."""
MAX_FOLDER_DEPTH = 16
MAX_ZIP_DEPTH = 2
MAX_ZIPS = 5
MAX_PACKED_BYTES = 4_096 * MB
"""A class's zip inside another zip, which is copied to disk to be opened."""
MAX_NAME_BYTES = 150
MAX_PATH_LENGTH = 190
"""Windows allows 260 characters, the scratch folder's own included."""

MAX_CODE_BYTES = 1 * MB
MAX_CELLS = 2_000

MAX_ANSWERS_BYTES = 64 * 1024
MAX_ANSWER_LINES = 2_000
MAX_ANSWER_VALUES = 5_000
MAX_ANSWER_DEPTH = 12

MAX_TABLE_BYTES = 2 * MB
MAX_TABLE_ROWS = 10_000
MAX_SHEET_BYTES = 20 * MB


def size_in_words(size: int) -> str:
    return f"{size // MB} MB" if size >= MB else f"{size // 1024} KB"
