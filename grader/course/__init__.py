"""A course is data: `assignments/course.yaml`, a folder per assignment and a rubric for each."""

from grader.course.layout import Assignment, Course, id_named_by, load_course
from grader.course.rubric import FileRules, Item, KnownMistake, Rubric
from grader.course.variants import Numbers, Variant

__all__ = [
    "Assignment",
    "Course",
    "FileRules",
    "Item",
    "KnownMistake",
    "Numbers",
    "Rubric",
    "Variant",
    "id_named_by",
    "load_course",
]
