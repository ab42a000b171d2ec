from urllib.parse import quote

PAGE = "/console/knowledge/standard"


async def test_the_owner_fills_in_repoints_and_undoes_an_answer(shop, ann):
    async def answer():
        findings = await shop.app.knowledge.search("送不送运费险呀")
        return findings.hits[0].text if findings.answerable else ""

    await ann.post(f"{PAGE}/answer", question="shipping_insurance", answer="每单都送<b>。")
    assert "每单都送<b>。" in await answer()
    assert "每单都送<b>。" in (await ann.get(f"{PAGE}?group=postage")).html.get_text()

    choices = await ann.get(f"{PAGE}/source?question=shipping_insurance&q={quote('退货运费')}")
    await ann.post(f"{PAGE}/point", question="shipping_insurance", passage=choices.value("passage"))
    assert "承担" in await answer()
    assert (await ann.post(f"{PAGE}/point", question="shipping_insurance", passage="gone")).status == 409
    assert (await ann.post(f"{PAGE}/answer", question="no_such", answer="x")).status == 404

    await ann.post(f"{PAGE}/reset", question="shipping_insurance")
    assert "每单都送" not in await answer()
