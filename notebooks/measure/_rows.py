"""Tables from rows of values."""

import pandas as pd

from gradlearn.compendium import Table


def tidy(name, rows, description, columns, timings=()):
    """A `Table` of rows whose values come in the order of ``columns``."""
    frame = pd.DataFrame(list(rows), columns=list(columns))
    return Table(name, frame, description, columns, timings)
