"""Answers to the talk's five open problems. ``docs/extensions.md`` gives methods and limits."""
