"""Names training mistakes from what a student process saw torch do.

`loop_rules` and `data_rules` are pure functions of the events, and `diagnosis` chooses among what
they find. `reruns` watches the checks that failed, and `watching` is for a check that asks.
"""
