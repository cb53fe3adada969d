"""Read a study from the files that researchers keep, or from data in memory.

`files` and `memory` each make a typed `table.Table`, of which `study.study_of` makes a study.
"""
