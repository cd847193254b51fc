"""Showing a marker what was handed in. `intake.writeup` says which files are the write-up.

`conversion` has the sandbox turn documents into pages, and keeps them in a `store`. `views` lays
them out as HTML, and `anonymise` covers the names in it.
"""
