#!/usr/bin/env python
from pulseline.cli import main

if __name__ == "__main__":
    main()
