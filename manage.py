#!/usr/bin/env python
"""The `comvas` command, for a checkout."""

from comvas_site.cli import main

if __name__ == "__main__":
    main()
