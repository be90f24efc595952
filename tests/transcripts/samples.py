"""Builders for small exports, and a way to read them back."""

import json

from wikiwright.transcripts.reader import Reader, Selection

MARCH = 1_772_366_400  # 2026-03-01, noon UTC


def chatgpt(name, *texts, day=0, **fields):
    """A chat whose turns alternate, the user first. A text may be an (id, text) pair."""
    mapping = {"root": {"parent": None, "message": None}}
    parent = "root"
    for number, text in enumerate(texts):
        key, text = text if isinstance(text, tuple) else (f"{name}-message-{number:010}", text)
        mapping[key] = node(parent, "assistant" if number % 2 else "user", text)
        parent = key
    return {
        "conversation_id": name,
        "title": name,
        "create_time": MARCH + day * 86_400,
        "current_node": parent,
        "mapping": mapping,
        **fields,
    }


def node(parent, role, *parts, content_type="text", **fields):
    content = {"content_type": content_type, "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, **fields}}


def turns(*texts):
    return [
        {"role": "assistant" if number % 2 else "user", "content": text}
        for number, text in enumerate(texts)
    ]


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(folder, content, name="export"):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(*paths, **selection):
    reader = Reader(Selection(**selection))
    return list(reader.read(paths)), "\n".join(reader.skips.lines())


def read_one(folder, content, name="export", **selection):
    (conversation,), _ = read(write(folder, content, name), **selection)
    return conversation


def said(conversation, role="user"):
    return [message.text for message in conversation.messages if message.role == role]
