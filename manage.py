#!/usr/bin/env python3
from counterfoil.cli import main

if __name__ == "__main__":
    main()
