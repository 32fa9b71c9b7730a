"""Index libraries of agent skills into one portable SQLite file, and find the right skill offline.

    skilldb.build("skills.db", ["skills"], embed="cards")
    answer = skilldb.Index("skills.db").search("my pods keep crashing")
    if answer.fits:
        print(answer.results[0].id)

`skilldb.answers` has the types of all answers, and `skilldb.errors` the exceptions, which derive from `Error`.
"""

from skilldb import answers, errors
from skilldb._index import Index
from skilldb._library import Library
from skilldb._native import VERSION
from skilldb._writing import Progress, build, merge
from skilldb.errors import Error

__all__ = ["Error", "Index", "Library", "Progress", "answers", "build", "errors", "merge"]
__version__ = VERSION
