"""Reads systemd service files."""

import glob
import os
import re
import shlex

FOLDER = "/etc/systemd/system"
LISTS = {"ExecStartPre", "ExecStart", "ExecStopPost", "Environment", "EnvironmentFile", "WantedBy"}
# systemd ignores a misspelt key with a warning. Here it fails the start, so that a test notices.
KEYS = {
    "Unit": """Description Documentation Wants After Before Requires Conflicts StartLimitIntervalSec StartLimitBurst
        ConditionPathExists ConditionFileIsExecutable DefaultDependencies""".split(),
    "Service": """Type NotifyAccess Environment EnvironmentFile KillMode Delegate User LimitNOFILE LimitNPROC LimitCORE
        LimitMEMLOCK TasksMax TimeoutStartSec TimeoutStopSec Restart RestartSec ExecStartPre ExecStart ExecStopPost
        RemainAfterExit StandardOutput StandardError SyslogIdentifier OOMScoreAdjust""".split(),
    "Install": ["WantedBy"],
}


class UnitFile:
    def __init__(self, name):
        self.path = f"{FOLDER}/{name}"
        self.values = {key: [] for key in LISTS}
        self.problems = []
        self.texts = texts(name)
        for text in self.texts:
            self.parse(text)
        if not self.values["ExecStart"] or (len(self.values["ExecStart"]) > 1 and self.get("Type") != "oneshot"):
            self.problems.append("Service needs exactly one ExecStart= setting. Refusing.")

    def parse(self, text):
        section = None
        text = re.sub(r"(?m)^\s*[#;].*\n?", "", text).replace("\\\n", " ")
        for line in filter(None, map(str.strip, text.splitlines())):
            key, equals, value = map(str.strip, line.partition("="))
            if line.startswith("["):
                section = line.strip("[]")
            elif not equals or key not in KEYS.get(section, []):
                self.problems.append(f"Unknown key '{key}' in section [{section}].")
            elif key in LISTS:
                self.values[key] = [*self.values[key], value] if value else []
            else:
                self.values[key] = value

    def get(self, key, default=""):
        return self.values.get(key, default)

    def seconds(self, key, default):
        """None where the unit sets no limit."""
        found = re.fullmatch(r"(\d+)(ms|s|min|)", self.get(key, str(default)))
        return found and int(found[1]) * {"ms": 0.001, "min": 60}.get(found[2], 1) or None

    def environment(self):
        pairs = [pair for line in self.get("Environment") for pair in shlex.split(line)]
        for path in self.get("EnvironmentFile"):
            if not path.startswith("-") or os.path.exists(path[1:]):
                with open(path.removeprefix("-")) as file:
                    pairs += [" ".join(shlex.split(line)) for line in file if "=" in line and line[0] != "#"]
        return dict(pair.split("=", 1) for pair in pairs)


def texts(name):
    found = []
    if os.path.isfile(f"{FOLDER}/{name}"):
        for path in [f"{FOLDER}/{name}", *sorted(glob.glob(f"{FOLDER}/{name}.d/*.conf"))]:
            with open(path) as file:
                found.append(file.read())
    return found


def arguments(line, environment):
    words = []
    for word in shlex.split(line.lstrip("-+")):
        if re.fullmatch(r"\$\w+", word):
            words += environment.get(word[1:], "").split()
        else:
            words.append(re.sub(r"\$\$|\$\{(\w+)\}", lambda m: environment.get(m[1], "") if m[1] else "$", word))
    return words
