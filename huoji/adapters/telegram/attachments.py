"""What a message carries besides its words."""

from typing import Any

from telegram import Animation, Audio, Document, Location, Message, Video, Voice

from huoji.messages import Attachment


def attachment_of(message: Message) -> Attachment | None:
    if message.text:
        return None
    if message.photo:
        largest = max(message.photo, key=lambda size: size.width * size.height)
        return Attachment(kind="photo", ref=largest.file_id, mime="image/jpeg", size=largest.file_size)
    if message.voice:
        return Attachment(kind="voice", name="voice.ogg", **_file(message.voice))
    if note := message.video_note:
        return Attachment(kind="video", ref=note.file_id, mime="video/mp4", size=note.file_size)
    if video := message.video or message.animation:
        return Attachment(kind="video", name=video.file_name or "", **_file(video))
    if file := message.document or message.audio:
        return Attachment(kind="file", name=file.file_name or "", **_file(file))
    if message.sticker:
        return Attachment(kind="sticker", name=message.sticker.emoji or "")
    if venue := message.venue:
        return Attachment(kind="location", name=f"{venue.title}, {venue.address} ({_place(venue.location)})")
    if message.location:
        return Attachment(kind="location", name=_place(message.location))
    return Attachment(kind="other")


def _file(file: Animation | Audio | Document | Video | Voice) -> dict[str, Any]:
    return {"ref": file.file_id, "mime": file.mime_type or "", "size": file.file_size}


def _place(location: Location) -> str:
    return f"{location.latitude}, {location.longitude}"
