"""What every layer agrees on: who is talking, what they sent and what goes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Self
from urllib.parse import quote, unquote

from pydantic import BaseModel, field_validator

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, ...] = ("zh", "en")

Command = Literal["start", "help", "orders", "human", "reset", "forget"]
COMMANDS: tuple[Command, ...] = ("start", "help", "orders", "human", "reset", "forget")


def typed_command(line: str) -> tuple[Command | None, str]:
    """A line such as `/start CODE` as its command and argument; any other line as None and itself."""
    word, _, argument = line.strip().partition(" ")
    for command in COMMANDS:
        if word.lower() == f"/{command}":
            return command, argument.strip()
    return None, line


@dataclass(frozen=True)
class ConversationKey:
    """One thread with one memory. In a group, each member has their own in each topic."""

    channel: str
    chat: str
    topic: str = ""
    member: str = ""

    @property
    def is_group(self) -> bool:
        return bool(self.member)

    def __str__(self) -> str:
        parts = (self.channel, self.chat, self.topic, self.member)
        return ":".join(quote(part, safe="") for part in parts).rstrip(":")

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(unquote, text.split(":")))


class Attachment(BaseModel, frozen=True):
    kind: Literal["photo", "file", "video", "voice", "location", "link", "sticker", "other"]
    ref: str = ""
    """What the channel needs to download it; empty when there is nothing to download."""
    name: str = ""
    """A file's name, or a description for staff: the address of a location, the URL of a link."""
    mime: str = ""
    size: int | None = None


class Page(BaseModel, frozen=True):
    """A page that the customer is looking at or has shared. It may name one of the shop's products."""

    title: str = ""
    url: str = ""
    """A web address, or a Mini Program's path, such as `pages/goods/detail?id=7`."""


class Incoming(BaseModel, frozen=True):
    """One thing that a customer did."""

    key: ConversationKey
    account: str
    """The bot or Official Account that received it."""
    delivery_key: str
    """The same for every redelivery, and for nothing else on this account."""
    sender: str | None
    """The platform's id of the person; None for an anonymous sender."""
    sender_name: str = ""
    kind: Literal["message", "command", "button", "contact", "unfollow"] = "message"
    text: str = ""
    """The words or caption; a command's argument; a button's value; the sender's own phone number."""
    command: Command | None = None
    attachments: tuple[Attachment, ...] = ()
    message_id: str = ""
    """The platform's id of the message, which a reply in a group points to."""
    quoted: str = ""
    """The text of the bot's own message that this one replies to."""
    album: str = ""
    """Shared by items that were sent together and deserve one answer."""
    edited: bool = False
    language_hint: Language | None = None
    customer_id: str | None = None
    """Set only by a channel that has itself verified the customer."""
    fixed_reply: str | None = None
    """The owner's own words for this message (a welcome, a keyword reply), used instead of an answer.

    Empty for a message that only fetches waiting replies.
    """
    answer_by: datetime | None = None
    """When the reply must be stored. A model that is slower loses to the direct answer."""
    collect_until: datetime | None = None
    """Until then the channel means to collect the reply itself, so the sender leaves it alone."""
    page: Page | None = None
    outside_agent: bool = False
    """An agent at the platform's own service desk has the chat, so the bot only records the message."""

    @field_validator("text", "sender_name", "quoted")
    @classmethod
    def _storable(cls, text: str) -> str:
        # JSON can carry half of a surrogate pair, which no database takes.
        return text.encode(errors="replace").decode()


class Button(BaseModel, frozen=True):
    label: str
    value: str = ""
    """At most 32 characters of `A-Za-z0-9_-`. It comes back as the text of a `button` message."""
    kind: Literal["choice", "confirm", "feedback", "private", "contact"] = "choice"
    """Without real buttons, only choices are shown, numbered from 1; the bot understands the number.

    `private` opens the private chat with `/start <value>`. `contact` asks for the sender's own number.
    """


class ProductCard(BaseModel, frozen=True):
    title: str
    price: str = ""
    url: str = ""
    picture: str = ""
    """Its web address."""

    @field_validator("url", "picture")
    @classmethod
    def _on_the_web(cls, address: str) -> str:
        return address if address.startswith(("https://", "http://")) else ""

    @property
    def caption(self) -> str:
        return f"{self.title} {self.price}".rstrip() + (f"\n{self.url}" if self.url else "")


class OutgoingFile(BaseModel, frozen=True):
    """A picture or a file from staff. Its bytes are stored apart, as an attachment."""

    id: int
    kind: Literal["photo", "file"]
    """A photo is a JPEG or a PNG."""
    name: str
    mime: str


class Reply(BaseModel, frozen=True):
    text: str
    language: Language = "zh"
    markdown: bool = False
    """True when the text is Markdown. Otherwise every character is meant as it stands."""
    buttons: tuple[Button, ...] = ()
    reply_to: str = ""
    hands_over: bool = False
    """The customer asked for a person: a channel with a service desk of its own may pass them on."""
    intent: str | None = None
    sources: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    model_calls: int = 0
    card: ProductCard | None = None
    """Shown under the text, which carries the answer without it."""
    file: OutgoingFile | None = None
    """Sent in place of the text, which is only its label."""

    def with_card_as_text(self) -> Self:
        """For a channel that cannot show a card. Only its link adds anything to the words."""
        if self.card and self.card.url and self.card.url not in self.text:
            return self.model_copy(update={"text": f"{self.text}\n\n{self.card.caption}", "card": None})
        return self.model_copy(update={"card": None}) if self.card else self


@dataclass(frozen=True)
class Receipt:
    """Proof that a message is stored. A redelivery gets the first delivery's message and time."""

    id: int
    message: Incoming
    received_at: datetime
    deliveries: int
    collected: str | None = None
    """The response that an earlier delivery was given, which this one must repeat."""


@dataclass(frozen=True)
class Outgoing:
    """A stored reply that has not gone out in full."""

    id: int
    key: ConversationKey
    reply: Reply
    progress: int = 0
    """How much has gone out, in the channel's own unit (parts, characters)."""
    answers: int | None = None
    """The id of the receipt that it answers; None for staff's words and notices."""
    content: bytes | None = None
    """The bytes of `reply.file`. Only `Channel.send` is given them."""


@dataclass(frozen=True)
class Packed:
    """What a channel made of the waiting replies, to hand over in its response to a message."""

    body: str
    progress: Mapping[int, int | None]
    """For each reply that the body draws on, by id: its new progress, or None when it is complete."""


Packer = Callable[[Sequence[Outgoing]], Packed]


@dataclass(frozen=True)
class Bounce:
    """The platform took a reply, and says now that it did not arrive."""

    key: ConversationKey
    outgoing_id: int
    progress: int
    """The reply's progress before the part that was lost."""
    reason: str
    """For staff."""
    held: bool = False
    """Whether it goes out again when the customer next writes, as after `Hold`."""


@dataclass(frozen=True)
class AgentMessage:
    """What an agent at the platform's own service desk wrote to the customer."""

    key: ConversationKey
    agent: str
    text: str


FeedEntry = Incoming | Bounce | AgentMessage


@dataclass(frozen=True)
class FeedPage:
    """What a channel read from a platform that keeps a feed, and leaves the position in it to the reader."""

    channel: str
    cursor_name: str
    """Where the channel's `SharedState` has the cursor."""
    cursor: str | None
    next_cursor: str | None
    entries: Sequence[FeedEntry]


class RetryLater(Exception):
    """The receiver asked for a pause. It does not count as a failed attempt."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"retry in {seconds:g} s")
        self.seconds = seconds


class Hold(Exception):
    """Nothing can be sent until the customer writes again. Staff see the reason."""


class Undeliverable(Exception):
    """Trying again cannot help. Staff see the reason."""
