#!/usr/bin/env python
if __name__ == "__main__":
    from eudio.cli import main

    main()
