"""Records what torch does while student code runs. Nothing is installed until it is asked for.

`watcher` answers the check process and `recorder` follows each torch call. `updates`, `flow` and
`passes` each turn one side of those calls into events.
"""
