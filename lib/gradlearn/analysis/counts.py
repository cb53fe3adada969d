"""Where the pickles and programs of version 0.2 look for what is now in `readers.counts`."""

from gradlearn.readers.counts import CountScale, least_samples

__all__ = ["CountScale", "least_samples"]
