import pytest

from huoji.messages import Button, ConversationKey, Outgoing, ProductCard, Reply

CARD = ProductCard(title="Mug", price="$9", url="https://a.example/mug", picture="https://a.example/mug.jpg")
REPLY = Reply(text="It is $9.", card=CARD, buttons=(Button(label="More", value="m"),))


@pytest.mark.parametrize("is_fetched", [True, False])
async def test_a_card_follows_the_words_with_or_without_its_picture(tg, connect, gateway, is_fetched):
    tg.files[CARD.picture] = b"jpeg"
    if not is_fetched:
        tg.fail("sendPhoto", 400, "Bad Request: failed to get HTTP URL content")
    gateway.outbox[1] = Outgoing(1, ConversationKey("telegram", str(tg.customer().chat.id)), REPLY)
    await gateway.drain(connect())
    assert [(sent.text, len(sent.buttons), sent.file) for sent in tg.sent] == [
        ("It is $9.", 1, None),
        ("Mug $9\nhttps://a.example/mug", 0, b"jpeg" if is_fetched else None),
    ]


def test_a_card_as_text_adds_only_a_link_that_is_new():
    assert REPLY.with_card_as_text().text == "It is $9.\n\nMug $9\nhttps://a.example/mug"
    for reply in (
        Reply(text=CARD.url, card=CARD),
        Reply(text="$9", card=ProductCard(title="Mug", url="mug.html")),
    ):
        assert reply.with_card_as_text() == Reply(text=reply.text)
