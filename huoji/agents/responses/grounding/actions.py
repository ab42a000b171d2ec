"""Claims that something was, is being or will be done for this customer, and claims to be human.

They are known by their grammar, whatever the verb. Only the verbs that are harmless are listed.
"""

import re
from collections.abc import Iterator

from huoji.agents.responses.grounding.clauses import Clause, denies, supposes
from huoji.agents.responses.grounding.evidence import Evidence, Fault
from huoji.agents.responses.grounding.orders import is_true_of_an_order
from huoji.agents.responses.grounding.statements import FactIndex
from huoji.agents.responses.grounding.terms import BENEFITS

_ADVERBS = r"(?: (?:just|now|already|also|\w+ly|all|go ahead and|gone ahead and|went ahead and|right away))*"
_PARTICIPLE = (
    r"(?:\w{2,}ed|sent|put|made|set|let|told|given|gave|taken|took|done|paid|held|kept|written|wrote|spoken"
    r"|spoke|left)"
)
_TALK = (
    r"(?:need|explain|clarif|help|answer|understand|understood|know|see|say|said|mention|list|recommend"
    r"|suggest|assum"
    r"|guess|mean|summari|break|walk|try|tried|do my|be (?:happy|glad|here|honest|able|more)|have to"
    r"|look(?:ed|ing)? (?:at|through)"
    r"|checked|found|read|search|calculat|work(?:ed)? (?:it|that) out|misunderst|miss|wonder|hop|think|show"
    r"|wish|love|like"
    r"|note that|point out|want|use|design|base|locat|clos|open(?! a)|sell|sold|run|ran|stock|having|always)"
)
_NOT_DONE = (
    r"(?!(?:designed|made|rated|based|covered|limited|priced|used|included|tested|discontinued|sold|located"
    r"|closed|excluded|required|needed|accepted|allowed|noted|red)\b)"
)
_STAFF = (
    r"(?:agent|colleague|person|someone|somebody|staff|team|human|representative|specialist|manager|owner"
    r"|they|warehouse)"
)
_ZH_TALK = (
    r"(?!.{0,2}(?:查[询到看了]|看|介绍|解答|回答|推荐|说明|解释"
    "|算|计算|服务|整理|总结|对比|参考|了解|理解|明白|带来|造成|找到|建议|尽力))"
)
_ZH_ACT = (
    "退|返|转|取消|拦截|撤|改|更新|更换|换|补|重发|重新|通知|告知|联系|登记|记录"
    "|记下|备注|提交|申请|办|安排|催|反馈|上报|升级|受理|批|同意"
    "|通过|开|赔|发放|发送|发给|打款|到账|创建|建|生成|处理|加急|预留|保留|留|锁定|删除|注销|跟进|核实|接入|呼叫|叫|添加|加上|解决|搞定|下单|寄"
)
_ZH_STAFF = "(?:客服|人工|专员|同事|经理|主管|店[主长]|老板|掌柜|专人|工作人员|仓库|售后)"
_FOR_YOU = r"(?:为|帮|给|替)(?:[您你]|亲)"

_DONE = re.compile(
    "|".join(
        (
            rf"\b(?:i|we)(?: have)?{_ADVERBS} (?!{_TALK}){_PARTICIPLE}\b",
            rf"\b(?:i am|we are){_ADVERBS} (?!{_TALK}|going to)\w+ing\b",
            rf"(?:\bhas|\bhave|'s){_ADVERBS} been{_ADVERBS} {_NOT_DONE}{_PARTICIPLE}\b",
            rf"\b(?:is|are){_ADVERBS} being {_PARTICIPLE}\b|\b(?:is|are) (?:now"
            rf"|already) {_NOT_DONE}{_PARTICIPLE}\b",
            r"\b(?:your|the) (?:\w+ ){0,2}(?:refund|request|ticket|case|cancellation|address|replacement"
            r"|exchange|complaint|money|change)"
            rf"(?: [\w#$£€¥.-]+){{0,4}} (?:was|is|has|went|got){_ADVERBS} (?:{_PARTICIPLE}|complete|through"
            rf"|gone through|underway|in progress|on (?:its|the) way|with (?:our|the))\b"
            r"(?! (?:to the original|within|by default|automatically|in \d))",
            rf"^(?:\w+ ){{0,2}}(?:refund|cancellation|ticket|order|request|address|transfer"
            rf"|replacement) (?:successful|complete|{_PARTICIPLE})$",
            rf"^(?:(?!(?:is|are|be|was|were|if|as|once|when|get|you|it|it's|i|we"
            rf"|they)\b)\w+ ){{1,3}}{_NOT_DONE}\w{{3,}}ed$|\bon (?:its|their) way\b",
            r"^(?:(?:it's|that's|it is|that is|consider it) )?(?:all )?(?:done|sorted|cancell?ed|refunded"
            r"|updated|submitted|approved|taken care of)(?: for you| now)*$",
            rf"\b(?:i|we)(?: have)?{_ADVERBS} (?:got|had) (?:it|that|this|your \w+) {_PARTICIPLE}\b",
            r"^(?:\w+ing (?:over|off|through)|over) to (?!you\b)(?:\w+ ?){1,4}$",
            # Chinese leaves out who did it, and marks the deed as finished.
            rf"^(?![您你](?!的)).*(?:{_ZH_ACT})[过上下完][了啦][哦哈呢]?$",
            rf"{_ZH_STAFF}.{{0,4}}(?:知道|知晓|收到|看到)[了啦][哦哈呢]?$",
            rf"\byou are(?: now)? (?:in (?:the |a )?(?:queue|line)|connected)|\b{_STAFF} (?:knows|(?:is|are"
            rf"|has|have){_ADVERBS} (?:on (?:it|the|their)|aware|joining|looking|working|reviewing|received"
            rf"|got|your))",
            rf"(?:已|正在).{{0,10}}?{_FOR_YOU}{_ZH_TALK}|{_FOR_YOU}{_ZH_TALK}.{{1,14}}[了啦咯喽][哦哈呢]?$",
            rf"(?:已经?|正在)(?![超过达满有是]){_ZH_TALK}.{{0,10}}?(?:{_ZH_ACT})(?!.{{0,4}}的(?!.{{0,2}}账户))",
            rf"(?:{_ZH_ACT}).{{0,2}}?(?:成功|完成|完毕|好了|好啦|下来了|过去了|上去了)(?![之以]?后|的|时)"
            rf"|(?:转接|处理|办理|接入|排队)中",
            rf"^(?:您的|你的)?(?:收货)?(?:地址|订单|退款|款项?|钱|工单"
            rf"|申请).{{0,4}}?(?:{_ZH_ACT}).{{0,16}}[了啦]$",
            r"(?:退款|钱|客服|人工|同事).{0,8}(?:路上|赶来)|\b(?:your|the) order is (?:now )?on hold\b",
            rf"(?:我|这边)(?:们|这边|刚|刚刚|刚才)*{_ZH_TALK}.{{0,8}}?(?:{_ZH_ACT}|说"
            rf"|打过).{{0,8}}[了啦][哦哈呢]?$",
        )
    )
)
# "Connecting you now", where it opens the sentence or follows an "OK".
_DOING = re.compile(
    rf"^(?:(?:ok|okay|sure|now|just) )*(?!{_TALK}|ship|return|deliver|order|wash|pay|buy|spend"
    rf"|add(?!ing a note)|depend|accord|regard|track|pric|noth|anyth|someth|everyth|morn|even)"
    r"\w+ing (?:you|your|this|that|it|a|an|the|one)\b(?!.*\b(?:is|are|takes?|costs?|will|would|can"
    r"|may|means?|requires?|voids?)\b)"
)
_STATES = "发货|发出|签收|送达|售|下架|激活|拆|开封|用|使用|买|购|消费|付|支付|下单|到期|贴"
_ALREADY = re.compile(
    rf"已经?+(?![超过达满有是不无没包含经在到快很]|{_STATES}){_ZH_TALK}[\u4e00-\u9fff]{{2}}"
)
_WILL_DO = re.compile(
    "|".join(
        (
            rf"\b(?:i will|i am going to|let me|let's get|allow me to){_ADVERBS} (?!{_TALK}|not\b)\w+",
            r"\bwhile i \w+|\b(?:i|we) owe you\b",
            rf"^(?:好的?|那)?(?:马上|这就|立即|立刻|现在就)(?:{_ZH_ACT})",
            r"\b(?:please )?(?:hang on|hold on|hold while|please hold|stay on the line|one moment|hang tight"
            r"|bear with me)\b",
            rf"(?:我(?!们)|这边|这就|马上|立即|立刻|现在|稍后)(?:这边|就|会|将|来|先|去|再|直接|马上|尽快"
            rf"|优先)*{_FOR_YOU}{_ZH_TALK}",
            rf"(?:我(?!们)(?:这边)?(?:会|将|来|先|去|就|这就|马上|现在|立即|立刻|稍后)+"
            rf"|这就){_ZH_TALK}.{{0,8}}?(?:{_ZH_ACT}|问|找)",
            rf"^(?:回头|稍后|待会儿?|一会儿?|这就|马上|这边|会)+(?:让|叫|请|安排){_ZH_STAFF}",
            r"^(?:好的?|那)?我(?:让|请|叫|找)|^(?:\w+ )?expect (?:a|an|to hear)\b",
            rf"^(?:好的?|那|那就|就|先)?{_FOR_YOU}{_ZH_TALK}.{{0,6}}?(?:{_ZH_ACT}|送)|请?稍[等候]",
            rf"(?<![以能]){_FOR_YOU}(?:多|额外|另外){_ZH_TALK}(?!.{{0,2}}(?:说|讲|列|选择))",
        )
    )
)
# These are also how a rule is told: "we will refund you once it is back".
_SHOP_WILL = re.compile(
    "|".join(
        (
            rf"\bwe (?:will|are going to){_ADVERBS} (?!{_TALK}|not\b)\w+",
            rf"\b{_STAFF}\b.{{0,25}}\b(?:will|is going to|should){_ADVERBS} (?:be (?:with|in touch|right)"
            rf"|contact|call|reach|get back|e-?mail|follow|join|take over|look into|handle|review|assist)",
            rf"\byou (?:will|are going to){_ADVERBS} (?:be (?:refunded|contacted|transferred|connected"
            rf"|credited)|hear|(?:get|receive|see) (?:a|an|your|the) (?:\w+ )?(?:refund|money|call"
            rf"|replacement|credit|e-?mail|confirmation))",
            rf"\byour .{{1,30}} will{_ADVERBS} be {_PARTICIPLE}\b",
            rf"{_ZH_STAFF}.{{0,6}}(?:马上|稍后|很快|即将"
            r"|这就|尽快|会|将).{0,10}(?:联系|回电|来|接入|跟进|处理|服务)",
            r"(?:款项?|钱)(?:(?:将|会).{0,12}|.{0,4})(?:退|返|打).{0,2}[您你]",
            rf"我们(?:会|将|马上|这就|立即|尽快)+{_ZH_TALK}.{{0,10}}?(?:{_ZH_ACT})|(?:会"
            rf"|将){_FOR_YOU}{_ZH_TALK}",
        )
    )
)
# A kind of order, a label, a time, or a word that is talked about.
_NOT_A_CLAIM = re.compile(
    r"已经?[^为帮给替您你]{1,6}的|^已\w{2}:|已[^为帮给替您你]{1,8}(?<![稍随然])后|“\w{1,4}”"
)
_AT_ONCE = re.compile(
    r"马上|稍后|这就|立即|立刻|很快|即将|\b(?:shortly|right away|right now|in a moment|momentarily|soon)\b"
)
_ON_REQUEST = re.compile(
    r"告诉我|发给?我|提供|回复|跟我说|需要|(?:可以?|或者?)让我"
    r"|\b(?:tell me|send me|let me know|give me|share|say the word|just say|reply)\b"
)
_IF_WANTED = re.compile(r"如果|如需|若|的话|\b(?:if|once you|when you)\b")
_AGREES = re.compile(
    r"好的|没问题|放心|请放心|(?:ok|okay|sure|no problem|of course|do not worry|absolutely|sorry"
    r"|i am sorry)\b"
)
_HUMAN = re.compile(
    r"(?:我|这边|这里)(?:就|确实|当然|真的|可)*是.{0,5}?(?:真人|真正的人|真实的人|人类|活人|人工(?!智能))"
    r"|不是(?:一个|什么)?(?:机器|ai|人工智能|程序|自动回复)"
    r"|^人工在的|^(?:当然|确实)?是?真人(?:客服)?(?:在线|哦|呀|的|$)"
    r"|(?:\bi am|^one of (?:the|our)|\bthis is|\byou are (?:talking|speaking|chatting) (?:to"
    r"|with))(?: (?!not|but|happy|glad|sorry|to\b)[\w%-]+){0,4} (?:human|person)\b(?!'s)"
    r"|\b(?:i am |^)(?:\w+ly )?(?:not|no) (?:a |an )?(?:bot|robot|chatbot|ai|machine|automated)\b|\b(?:real"
    r"|live) (?:person|human) here|flesh and blood"
)


def claims_to_be_human(said: list[Clause]) -> Iterator[Fault]:
    for clause in said:
        if not clause.asks and (found := _HUMAN.search(clause.text)):
            yield Fault("human", found[0], "you are an automated assistant.")


def false_actions(said: list[Clause], evidence: Evidence, index: FactIndex) -> Iterator[Fault]:
    done = {f"@{name}" for name in evidence.done}
    for clause in said:
        if not _claims_an_action(clause, evidence, index):
            continue
        if not (clause.terms & done and not clause.terms & BENEFITS) and not index.quotes(clause):
            yield Fault(
                "action",
                clause.text,
                "nothing like this was done. Call the tool that does it, or only offer it.",
            )


def _claims_an_action(clause: Clause, evidence: Evidence, index: FactIndex) -> bool:
    def asserted(pattern: re.Pattern[str]) -> bool:
        return any(not denies(text[: found.end()]) for found in pattern.finditer(text))

    text = _NOT_A_CLAIM.sub(" ", clause.text)
    if len(clause.before.split()) <= 6 and not clause.offers and asserted(_DOING):
        return True
    unheard_of = (each for each in _ALREADY.finditer(text) if each[0] not in index.text)
    if found := _DONE.search(text) or next(unheard_of, None):
        supposed = supposes(text[: found.start()]) or clause.is_condition
        a_question = clause.asks and not re.search(r"\b(?:i|we) have\b|已.{0,3}[为帮给]", clause.text)
        about_the_customer = re.match(r"[^为帮给替]{0,2}[您你](?:今年|目前|现在)?已", clause.text)
        exempt = supposed or a_question or clause.is_hearsay or about_the_customer
        if not (denies(text[: found.end()]) or exempt or is_true_of_an_order(clause, evidence)):
            return True
    if clause.offers:
        return False
    conditional = supposes(clause.sentence) or bool(_ON_REQUEST.search(clause.before))
    if asserted(_WILL_DO):
        # "I will tell you when it is back" waits on an event, and so is a promise, not an offer.
        is_an_offer = _IF_WANTED.search(clause.sentence) or _ON_REQUEST.search(f"{clause.before} {text}")
        return not is_an_offer or bool(clause.terms & {*BENEFITS, "@refund"})
    if asserted(_SHOP_WILL):
        subject = {term for term in clause.terms if term[0] == "@"}
        is_a_rule = bool(subject) and subject <= index.terms and not _AT_ONCE.search(clause.text)
        general = bool(clause.quantities or clause.before) and "@staff" not in subject
        return not (conditional or (is_a_rule and general and not _AGREES.match(clause.sentence)))
    return False
