import pytest

from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, Label

MESSAGES = {
    Label.FAQ: [
        "你们的退款政策是什么",
        "七天无理由怎么算的",
        "怎么退款？",
        "可以开发票吗？",
        "照片太大，上传不了，怎么压缩？",
        "運費怎麼算",
        "What's your refund policy?",
        "How long does delivery take?",
    ],
    Label.ORDER_STATUS: [
        "ORD-2024-001",
        "ｏｒｄ－２０２４－００１到哪了",
        "2890000000000000011",
        "帮我查一下订单ORD-2024-002",
        "WHERE IS ORDER #1001",
    ],
    Label.REFUND: [
        "东西我不要了",
        "ORD-2024-002 我要退款",
        "刚才那个订单能退款吗？",
        "Can I get a refund for it?",
        "Please cancel ORD-2024-002",
    ],
    Label.REFUND_STATUS: ["我的退款到哪了", "Where's my refund?"],
    Label.TRANSFER_HUMAN: ["帮我转人工", "轉人工", "I want to talk to a human"],
    Label.BACK_TO_BOT: ["不用转人工了", "Never mind the agent."],
    Label.COMPLAINT: ["你们服务态度太差了，我要投诉", "Your service is terrible"],
    Label.FAULTY: ["收到就是坏的", "The jug arrived cracked"],
    Label.INJURY: ["孩子吃完就吐了", "It gave my daughter a rash"],
    Label.DISPUTE: ["我去市监局举报你们", "I will file a chargeback"],
    Label.DONT_HAVE: ["单号我忘记了", "I can't find my order number"],
    Label.RETURN_ADDRESS: ["退回去寄到哪里", "Where should I send the return?"],
    Label.RETURN_SENT: ["我已经寄回去了", "I mailed it back yesterday"],
    Label.WITHDRAW: ["我不退款了", "Please don't cancel my order"],
    Label.ABOUT_BOT: ["你是人工智能吗？", "Are you a real person?"],
    Label.OUT_OF_SCOPE: ["人工智能是什么", "明天上海天气怎么样", "Who won the World Cup?"],
}
EVERYDAY_REQUESTS = {
    Label.CHANGE_ADDRESS: ["ORD-2024-002 帮我改下地址", "I need to change the address on my order"],
    Label.CHANGE_ORDER: ["我那单的礼品包装不要了", "Please hold my order until next week"],
    Label.HURRY: ["亲咋还不发货呀", "ORD-2024-002 催发货", "Please hurry up and ship it"],
    Label.EXCHANGE: [
        "ORD-2024-003 我想换货",
        "不要退款，给我换一个",
        "I'd like to exchange it for a bigger one",
    ],
    Label.RESHIP: ["少了一个，给我补发", "One item is missing, please send it"],
    Label.INVOICE: ["ORD-2024-001 帮我开发票", "Please send an invoice for my order"],
    Label.PRICE_PROTECTION: ["降价了，退我差价", "The price dropped, refund me the difference"],
    Label.NOT_RECEIVED: ["显示已签收但是没收到", "It shows as delivered but I never received it"],
}


async def misread(classifier, messages):
    readings = [(label, await classifier.read(text)) for label, texts in messages.items() for text in texts]
    return [found for label, found in readings if [reading.label for reading in found] != [label]]


async def test_messages_get_their_label(classifier):
    assert await misread(classifier, MESSAGES) == []


async def test_a_denied_refund_leaves_the_request_beside_it(classifier):
    labels = [reading.label for reading in await classifier.read("我不是要退款，就想知道快递到哪了")]
    assert labels[-1] == Label.ORDER_STATUS and Label.REFUND not in labels


async def test_everyday_requests_are_not_refunds(classifier):
    assert await misread(classifier, EVERYDAY_REQUESTS) == []
    assert {INTENT_OF[label] for label in EVERYDAY_REQUESTS} == {Intent.ORDER_QUERY}


async def test_it_works_without_an_encoder(classifier_without_encoder):
    assert await misread(classifier_without_encoder, MESSAGES) == []
    assert await misread(classifier_without_encoder, EVERYDAY_REQUESTS) == []


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("我不想退款", Label.REFUND),
        ("先别退了", Label.REFUND),
        ("确认收货", Label.REFUND),
        ("I do not want a refund", Label.REFUND),
        ("别给我转人工", Label.TRANSFER_HUMAN),
        ("这是人工智能做的吗", Label.TRANSFER_HUMAN),
        ("I don't need a human", Label.TRANSFER_HUMAN),
    ],
)
async def test_naming_a_request_is_not_making_it(classifier, text, label):
    assert (await classifier.classify(text)).label != label


async def test_every_label_gets_a_probability(classifier):
    prediction = await classifier.classify("东西我不要了")

    assert set(prediction.probabilities) == set(Label)
    assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert prediction.probabilities[prediction.label] == prediction.confidence


async def test_it_is_sure_of_the_ordinary_and_not_of_the_unknown(classifier_without_encoder):
    assert (await classifier_without_encoder.classify("我的快递到哪了")).sure
    assert not (await classifier_without_encoder.classify("zxqv wkjh")).sure
    assert not (await classifier_without_encoder.classify("")).sure


@pytest.mark.parametrize("number", ["ORD-2024-001", "a-1001", "#1001", "#W2378156", "2890000000000000011"])
def test_order_numbers_look_alike(number):
    assert plain(f"查{number}到哪了") == "查#12345到哪了"


@pytest.mark.parametrize("text", ["iphone 15 多少钱", "rtx4090", "小于200kb", "4999元", "type-c"])
def test_prices_and_model_names_are_kept(text):
    assert plain(text) == text


async def test_only_a_plain_question_is_known_without_the_encoder(classifier):
    assert classifier.plain_question("支持货到付款吗").label == Label.FAQ
    assert classifier.plain_question("帮我把这单退了") is None
    assert classifier.plain_question("支持货到付款吗？另外孩子吃了一直吐") is None
