"""journalctl: prints what the units wrote."""

import argparse
import fnmatch
import os
import socket
import sys
import time

from system.layout import JOURNAL

TIMES = {"short": "%b %d %H:%M:%S", "short-iso": "%Y-%m-%dT%H:%M:%S%z", "cat": None}
parser = argparse.ArgumentParser(prog="journalctl (stand-in)")
parser.add_argument("-u", "--unit", action="append")
parser.add_argument("-n", "--lines", type=int)
parser.add_argument("-o", "--output", choices=TIMES, default="short")
for flags in ("-q --quiet", "-b --boot", "-x", "-e", "-l", "--utc", "--no-pager", "--no-hostname"):
    parser.add_argument(*flags.split(), action="store_true")
options = parser.parse_args()
if os.getuid():
    sys.exit("No journal files were opened due to insufficient permissions.")

since = os.path.getmtime("/run/testbed/boot_id") if options.boot else 0
entries = []
for name in os.listdir(JOURNAL):
    if any(fnmatch.fnmatch(name, unit.removesuffix(".service") + ".service") for unit in options.unit or ["*"]):
        with open(f"{JOURNAL}/{name}", newline="\n") as journal:
            entries += [line.rstrip("\n").split(" ", 2) for line in journal]
entries = sorted((entry for entry in entries if float(entry[0]) >= since), key=lambda entry: entry[0])
if options.lines is not None:
    entries = entries[max(len(entries) - options.lines, 0) :]
for moment, source, text in entries:
    if form := TIMES[options.output]:
        host = [] if options.no_hostname else [socket.gethostname()]
        print(time.strftime(form, time.gmtime(float(moment))), *host, source, end=" ")
    print(text)
if not entries and not options.quiet:
    print("-- No entries --")
