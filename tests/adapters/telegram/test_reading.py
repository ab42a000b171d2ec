import pytest

from huoji.messages import Attachment, ConversationKey, Incoming

QUESTION = "运费多少？"
HELP = {"kind": "command", "command": "help", "text": ""}
PHOTO = Attachment(kind="photo", ref="F1", mime="image/jpeg", size=2048)
IN_GROUP = ConversationKey("telegram", "-1001", "", "42")


def carrying(kind, **fields):
    return {"kind": "message", "attachments": (Attachment(kind=kind, **fields),)}


UNDERSTOOD = {
    "private__start": {"kind": "command", "command": "start", "text": "Ab_9-z"},
    "private__command_upper_case": {"command": "orders", "text": ""},
    "private__unknown_command": HELP,
    "private__ask": {"kind": "message", "text": QUESTION},
    "private__reply_to_bot": {"text": "确认", "quoted": "确认退款吗？"},
    "private__photo": {"text": "坏了", "attachments": (PHOTO,)},
    "private__album_item": {"album": "77", "attachments": (PHOTO,)},
    "private__document": carrying("file", ref="F1", name="发票.pdf", mime="application/pdf", size=2048),
    "private__audio": carrying("file", ref="F1", name="noise.mp3", mime="audio/mpeg", size=2048),
    "private__voice": carrying("voice", ref="F1", name="voice.ogg", mime="audio/ogg", size=2048),
    "private__video": carrying("video", ref="F1", mime="video/mp4", size=2048),
    "private__video_note": carrying("video", ref="F1", mime="video/mp4", size=2048),
    "private__animation": carrying("video", ref="F1", mime="video/mp4", size=2048),
    "private__sticker": carrying("sticker", name="👍"),
    "private__location": carrying("location", name="31.23, 121.47"),
    "private__venue": carrying("location", name="驿站, 人民路1号 (31.23, 121.47)"),
    "private__dice": carrying("other"),
    "private__unknown_type": carrying("other"),
    "private__own_contact": {"kind": "contact", "text": "+8613800000001"},
    "private__others_contact": {"kind": "contact", "text": ""},
    "private__contact_without_user": {"kind": "contact", "text": ""},
    "edited__text": {"text": "运费多少钱？", "edited": True, "message_id": "10"},
    "edited__forget": HELP,
    "membership__blocked": {"kind": "unfollow", "key": ConversationKey("telegram", "42")},
    "button__on_old_message": {"kind": "button", "text": "yes-1"},
    "group__mention": {"text": QUESTION, "key": IN_GROUP, "sender": "42", "message_id": "10"},
    "group__mention_upper_case": {"text": QUESTION},
    "group__mention_after_emoji": {"text": f"😀🙏 {QUESTION}"},
    "group__mention_glued": {"text": f"请问{QUESTION}"},
    "group__mention_alone": HELP,
    "group__mention_in_caption": {"text": "坏了", "attachments": (PHOTO,)},
    "group__text_mention": {"text": f"😀  {QUESTION}"},
    "group__reply_to_bot": {"text": "新疆呢？", "quoted": "满99元包邮。", "key": IN_GROUP},
    "group__ask": {"kind": "message", "text": QUESTION},
    "group__command": {"command": "human"},
    "group__start_with_parameter": {"command": "start", "text": ""},
    "group__mention_on_question": {"text": "能开发票吗？", "quoted": "", "key": IN_GROUP},
    "group__mention_with_words_on_question": {"text": "能开发票吗？\n要专票"},
    "group__topic_mention": {"text": QUESTION, "key": ConversationKey("telegram", "-1001", "5", "42")},
    "group__anonymous_admin": {
        "sender": None,
        "key": ConversationKey("telegram", "-1001", "", "anonymous-1001"),
    },
    "group__as_channel": {"sender": None, "sender_name": "News"},
    "group__contact_as_reply": carrying("other") | {"text": ""},
}

IGNORED = [
    "private__pinned",
    "edited__live_location",
    "membership__unblocked",
    "malformed__no_message_id",
    "group__chatter",
    "group__longer_name",
    "group__name_in_email",
    "group__name_in_code",
    "group__name_in_url",
    "group__text_mention_of_other",
    "group__reply_to_member",
    "group__other_bots_command",
    "group__other_bots_command_as_reply",
    "group__bare_command",
    "group__topic_implicit_reply",
    "group__from_bot",
    "group__channel_forward",
    "group__member_joined",
    "group__migrated",
]


async def test_a_private_text(tg, channel, gateway, payload):
    update = tg.push(payload("private__text"))
    assert await gateway.received() == [
        Incoming(
            key=ConversationKey("telegram", "42"),
            account="7000000001",
            delivery_key=str(update["update_id"]),
            sender="42",
            sender_name="Mei Lin",
            text=QUESTION,
            message_id="10",
            language_hint="zh",
        )
    ]


@pytest.mark.parametrize("name", UNDERSTOOD)
async def test_understood(tg, channel, gateway, payload, name):
    tg.push(payload(name))
    [message] = await gateway.received()
    assert {field: getattr(message, field) for field in UNDERSTOOD[name]} == UNDERSTOOD[name]


@pytest.mark.parametrize("name", IGNORED)
async def test_nothing_is_stored_and_the_next_update_is(tg, channel, gateway, payload, name):
    tg.push(payload(name))
    tg.customer().say("next")
    await tg.settled()
    assert [message.text for message in gateway.messages] == ["next"]


async def test_an_album_in_a_group_is_addressed_by_its_one_caption(tg, channel, gateway):
    member = tg.group().member()
    member.send_photo(caption="@shop_bot 坏了", album="1")
    member.send_photo(album="1")
    member.send_photo(album="2")
    await tg.settled()
    assert [(message.album, message.text) for message in gateway.messages] == [("1", "坏了"), ("1", "")]


async def test_each_member_and_topic_is_a_conversation(tg, channel, gateway):
    group, mei = tg.group(), tg.customer()
    for person in (mei, group.member(mei), group.member(), group.member(mei, topic=group.open_topic("售后"))):
        person.say("@shop_bot 你好")
    assert len({message.key for message in await gateway.received(4)}) == 4
