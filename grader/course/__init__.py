"""A course is data: `assignments/course.yaml`, a folder per assignment and a rubric for each."""

from grader.course.layout import Assignment, Course, id_named_by, load_course
from grader.course.rubric import FileRules, Item, KnownMistake, Rubric

__all__ = [
    "Assignment",
    "Course",
    "FileRules",
    "Item",
    "KnownMistake",
    "Rubric",
    "id_named_by",
    "load_course",
]
