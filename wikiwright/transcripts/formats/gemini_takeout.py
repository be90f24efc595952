"""Gemini's activity in Google Takeout: a flat list of prompts, newest first."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from wikiwright.names import stable_id
from wikiwright.transcripts.context import Context
from wikiwright.transcripts.conversation import Conversation, Message
from wikiwright.transcripts.fields import (
    Record,
    as_list,
    as_records,
    as_text,
    as_time,
)
from wikiwright.transcripts.formats.gemini_labels import Labels
from wikiwright.transcripts.log_budget import Holding

_CHAT_LINK = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(\w+)")
# Prompts that link to no chat belong together while they follow each other this closely.
_SAME_SITTING = timedelta(minutes=30)


@dataclass
class _Activity:
    title: Message
    reply: Message
    chat: str


def recognises(record: Record) -> bool:
    return "title" in record and "header" in record and ("products" in record or "time" in record)


def read(records: Iterable[Record], context: Context) -> Iterator[Conversation]:
    activities = list(_activities(records, context))
    labels = Labels([(each.title.text, bool(each.reply.text)) for each in activities], context)
    times = [activity.title.sent_at for activity in activities if activity.title.sent_at]
    if not times or times[0] >= times[-1]:
        activities.reverse()
    chats: dict[str, Conversation] = {}
    sitting = ""
    previous: datetime | None = None
    for activity in activities:
        prompt, reply = activity.title, activity.reply
        if (words := labels.prompt_in(prompt.text)) is None:
            context.skip("Gemini activity that is not a prompt")
            continue
        prompt.text = words.lstrip()
        prompt.key = stable_id(prompt.sent_at, prompt.text)
        reply.key = stable_id(prompt.key, "reply")
        if not activity.chat:
            if not (
                previous and prompt.sent_at and abs(prompt.sent_at - previous) <= _SAME_SITTING
            ):
                sitting = prompt.key
            previous = prompt.sent_at
        chat = activity.chat or sitting
        # Google deletes old activity, so a later export may lack a chat's start.
        conversation = chats.setdefault(chat, Conversation("gemini", chat, is_whole=False))
        conversation.messages += [prompt, reply]
    yield from chats.values()


def _activities(records: Iterable[Record], context: Context) -> Iterator[_Activity]:
    holding = Holding()
    for record in records:
        products = " ".join(map(as_text, [record.get("header"), *as_list(record.get("products"))]))
        if "Gemini" not in products and "Bard" not in products:
            context.skip("activity in another Google product")
            continue
        links = [record.get("titleUrl"), *(d.get("url") for d in as_records(record.get("details")))]
        link = _CHAT_LINK.search(" ".join(map(as_text, links)))
        html = "".join(as_text(item.get("html")) for item in as_records(record.get("safeHtmlItem")))
        time = as_time(record.get("time"))
        yield _Activity(
            holding.keep(Message("user", as_text(record.get("title")), sent_at=time)),
            holding.keep(Message("assistant", _markdown(html, context), sent_at=time)),
            link[1] if link else "",
        )


def _markdown(html: str, context: Context) -> str:
    """A note copies a reply's lists, tables and code, so they must keep their shape."""
    # Imported here: it is slow to load, and no other format needs it.
    from bs4 import ParserRejectedMarkup, UnusualUsageWarning
    from markdownify import ATX, markdownify

    try:
        # Beautiful Soup warns of a reply that is only a URL.
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            # An escape would break up a key, which then would not be masked.
            return markdownify(
                html,
                heading_style=ATX,
                bullets="-",
                strip=["img"],
                escape_asterisks=False,
                escape_underscores=False,
            )
    except (ParserRejectedMarkup, RecursionError):
        context.skip("Gemini reply whose HTML is damaged")
        return ""
