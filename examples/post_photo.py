"""Asks a running `dermwave serve`: python post_photo.py LINK mole.jpg"""

import json
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

link, photo = urlsplit(sys.argv[1]), Path(sys.argv[2])
request = Request(link._replace(path="/predict").geturl(), photo.read_bytes(), {"Content-Type": "image/jpeg"})
with urlopen(request) as response:
    print(json.load(response)["verdict"])
