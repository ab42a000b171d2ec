"""What the page sends, as an `Incoming`."""

from base64 import b64decode
from collections.abc import Collection
from typing import Self

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from huoji.messages import Attachment, ConversationKey, Incoming, Language, Page, typed_command

MAX_TEXT = 2000
MAX_BODY_BYTES = 1_000_000
_JPEG = b"\xff\xd8\xff"


class PageInView(BaseModel, frozen=True, extra="forbid"):
    title: str = Field("", max_length=300)
    url: str = Field(max_length=2000)


class Post(BaseModel, frozen=True, extra="forbid"):
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{8,64}$")
    """Made by the page, and the same when it tries again."""
    text: str = Field("", max_length=MAX_TEXT)
    button: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,32}$")
    photo: str = ""
    """A JPEG in base64. The page converts and shrinks whatever was chosen."""
    language: Language | None = None
    page: PageInView | None = None

    @field_validator("photo")
    @classmethod
    def _is_jpeg(cls, photo: str) -> str:
        if photo and not b64decode(photo, validate=True).startswith(_JPEG):
            raise ValueError("it is not a JPEG")
        return photo

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if sum(map(bool, (self.text.strip(), self.button, self.photo))) != 1:
            raise ValueError("send one of text, button and photo")
        return self

    def incoming(self, key: ConversationKey, origins: Collection[str] = ()) -> Incoming:
        """A page counts only if it is on one of the shop's `origins`."""
        page = self.page if self.page and "/".join(self.page.url.split("/")[:3]) in origins else None
        command, text = typed_command(self.text)
        # The photo is its own reference: it is stored with the message, and erased with it.
        photos = [Attachment(kind="photo", ref=self.photo, mime="image/jpeg")] if self.photo else []
        return Incoming(
            key=key,
            account=key.channel,
            delivery_key=f"{key.chat}:{self.id}",
            sender=key.chat,
            kind="button" if self.button else "command" if command else "message",
            command=command,
            text=self.button or text,
            attachments=tuple(photos),
            language_hint=self.language,
            page=Page(title=page.title, url=page.url) if page else None,
        )


async def read_post(request: web.Request) -> Post:
    # A form on another site cannot send this type.
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        return Post.model_validate_json(await request.clone(client_max_size=MAX_BODY_BYTES).read())
    except ValidationError as error:
        first = error.errors()[0]
        place = str(first["loc"][0])[:40] if first["loc"] else "body"
        raise web.HTTPBadRequest(text=f"{place}: {first['msg']}") from None
