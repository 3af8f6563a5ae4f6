"""Reads user data with the YAML library that cloud-init uses, and names what the stand-in cannot honour."""

from cloud import packages
from system import documents

yaml = documents.library()

KEYS = {
    "bootcmd": list,
    "disable_root": bool,
    "package_update": bool,
    "packages": list,
    "runcmd": list,
    "ssh_authorized_keys": list,
    "ssh_deletekeys": bool,
    "ssh_keys": dict,
    "ssh_pwauth": bool,
    "write_files": list,
}
HOST_KEY_KEYS = {"ed25519_private": str, "ed25519_public": str}
FILE_KEYS = {"path": str, "content": str, "encoding": str, "permissions": str, "owner": str, "append": bool}
ENCODINGS = {"text/plain": False, "b64": True, "base64": True}


class UserData:
    def __init__(self, text):
        self.config, self.script, self.refusals = {}, None, []
        if text.startswith("#cloud-config"):
            self.parse(text)
        elif text.startswith("#!"):
            self.script = text
        elif text.strip():
            self.refusals.append("it begins with neither #cloud-config nor #!")

    def parse(self, text):
        try:
            document = yaml.safe_load(text)
        except yaml.YAMLError as error:
            # The error's full text quotes the document, which holds a private key.
            self.refusals.append(f"it is not YAML: {getattr(error, 'problem', 'unreadable')}")
            return
        config = self.config = self.known("", {} if document is None else document, KEYS)
        config["ssh_keys"] = self.known("ssh_keys.", config.get("ssh_keys", {}), HOST_KEY_KEYS)
        files = [self.known("write_files.", entry, FILE_KEYS) for entry in config.get("write_files", [])]
        config["write_files"] = list(filter(self.is_writable, files))
        config["packages"] = list(filter(self.is_package, config.get("packages", [])))
        for key in ("bootcmd", "runcmd"):
            config[key] = [command for command in config.get(key, []) if self.is_command(key, command)]

    def known(self, prefix, mapping, kinds):
        if not isinstance(mapping, dict):
            self.refusals.append(f"{prefix.rstrip('.') or 'the document'} needs a mapping")
            return {}
        for key, value in mapping.items():
            if key not in kinds:
                self.refusals.append(f"unknown key {prefix}{key}")
            elif not isinstance(value, kinds[key]):
                self.refusals.append(f"{prefix}{key} is not a {kinds[key].__name__}")
        return {key: value for key, value in mapping.items() if isinstance(value, kinds.get(key, ()))}

    def is_writable(self, entry):
        if "path" not in entry:
            self.refusals.append("write_files has an entry without a path")
        elif entry.setdefault("encoding", "text/plain") not in ENCODINGS:
            self.refusals.append(f"unknown encoding {entry['encoding']}")
        else:
            return True
        return False

    def is_package(self, name):
        if not (known := isinstance(name, str) and name in packages.UNITS):
            self.refusals.append(f"unknown package {name}")
        return known

    def is_command(self, key, command):
        words = command if isinstance(command, list) else [command]
        if not (valid := all(isinstance(word, str) for word in words)):
            self.refusals.append(f"{key} has an entry that is neither text nor a list of texts")
        return valid
