"""`python -m dermwave`"""

from dermwave.cli import main

raise SystemExit(main())
