import subprocess
import sys


def test_every_text_has_a_chinese_translation_and_none_is_unused(checkout, course):
    for names in ([], ["course", *course.ids]):
        command = [sys.executable, checkout / "scripts/translations.py", *names]
        run = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert (run.stdout, run.stderr) == ("", "")
