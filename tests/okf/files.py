"""Folders of files, written and read in one go."""

import yaml


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def keys(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


def body(path):
    return path.read_text().split("---\n", 2)[2]
