from huoji import clock
from huoji.knowledge_base.questions import RecordQuestion, expire_questions, forget_questions
from huoji.messages import ConversationKey

ANNA, BEN = ConversationKey("web", "anna"), ConversationKey("web", "ben")


async def record(database, *questions):
    async with database.write() as connection:
        for question in questions:
            await question.apply(connection)


async def test_questions_are_grouped_by_meaning_and_dismissed(start, database, either_encoder):
    knowledge = await start(either_encoder)
    assert await knowledge.questions.groups() == []
    asked = ["可以刻字吗", "你们招人吗", "能不能刻字啊", "能不能刻字啊", "可以开专票吗", " "]
    await record(
        database,
        *(RecordQuestion(ANNA, text) for text in asked),
        RecordQuestion(BEN, "支持刻字不", "thumbs_down"),
    )

    largest, *others = await knowledge.questions.groups()
    assert largest.phrasings[0] == "能不能刻字啊"
    assert (len(largest.ids), len(largest.phrasings), largest.thumbs_down, len(others)) == (4, 3, 1, 2)
    await knowledge.questions.dismiss(largest.ids)
    assert await knowledge.questions.groups() == others


async def test_questions_are_forgotten_and_expire(start, any_database, skip_ahead):
    knowledge = await start(database=any_database)
    await record(any_database, RecordQuestion(BEN, "很久以前"))
    skip_ahead(days=1)
    cutoff = clock.now()
    await record(any_database, RecordQuestion(ANNA, "我的秘密"), RecordQuestion(BEN, "招人\0吗"))
    async with any_database.write() as connection:
        await forget_questions(connection, [ANNA])
        await expire_questions(connection, cutoff)
    assert [group.phrasings for group in await knowledge.questions.groups()] == [("招人吗",)]
