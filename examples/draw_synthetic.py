"""Draws a synthetic mole to try dermwave on: python draw_synthetic.py synthetic.jpg"""

import sys
from pathlib import Path

from dermwave.synthetic import draw_lesion

path = Path(sys.argv[1])
path.parent.mkdir(parents=True, exist_ok=True)
draw_lesion(irregularity=0.9).save(path, quality=90)
print(f"Drew {path}. It is synthetic, so its verdict says nothing about accuracy.")
