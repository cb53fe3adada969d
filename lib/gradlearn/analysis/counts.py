"""The handling of counts is in `readers.counts`."""

from gradlearn.core.counts import looks_like_counts
from gradlearn.readers.counts import CountScale, check_counts, least_samples

__all__ = ["CountScale", "check_counts", "least_samples", "looks_like_counts"]
