"""From files to tables of reviews, and back. README.md in this directory is the manual.

Two invariants hold. Every cell is in the result, in a column reported as unused, or in a row that
is skipped and counted. A column is chosen only where there is no doubt; otherwise the error gives
arguments that work.
"""
