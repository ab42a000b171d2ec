# Getting a person, and getting the bot back.
- name: Asking for a person, twice
  turns:
    - {say: 转人工, intent: transfer_human, tools: transfer_human, says: 工单}
    - say: 人工人工人工
  end:
    tickets: {kind: handoff, status: waiting}

- name: Going back to the bot
  turns:
    - say: 有没有活人啊 叫你们客服来
    - {say: 算了不用人工了, says: 继续为您服务}
    - {say: 满多少包邮, sources: shipping.md}
  end:
    tickets: {kind: handoff, status: closed}

- name: While a person talks, the bot is silent
  turns:
    - {say: "can I speak to a human please", tools: transfer_human}
    - {staff: reply, text: "Hello, this is the shop. How can I help?", says: [joined, this is the shop]}
    - {say: "what is your return policy?", silent: true}
    - {staff: close, says: is back}
    - {say: "what is your return policy?", sources: returns.md}
  end:
    tickets: {kind: handoff, status: closed}

- name: The bot answers while the customer waits
  customer: 1
  turns:
    - say: /human
    - {say: 先帮我看下 ORD-2024-001, says: SF1234567890}
  end:
    tickets: {kind: handoff, status: waiting}

- name: Not wanting a person is not a hand-off
  turns:
    - say: 不用转人工
    - {say: 不用转人工，告诉我运费多少就行, sources: shipping.md}
    - {say: "no need for an agent, just tell me the warranty period", sources: warranty.md}
  end: {tickets: []}

- name: Artificial intelligence is not a person
  turns:
    - say: 你是人工智能吗
    - say: 这款手机有人工智能拍照吗
  end: {tickets: []}

- name: Two misses in a row offer a person
  turns:
    - {say: 你们老板是哪里人, tickets: []}
    - {say: 那你们公司啥时候上市, buttons: 转人工, tickets: []}
    - {press: 转人工, tools: transfer_human}
  end:
    tickets: {kind: handoff}

- name: A yes to the offer of a person
  turns:
    - {say: "is your company listed on a stock exchange?", sources: [], says: person}
    - {say: yes please, tools: transfer_human}
  end:
    tickets: {kind: handoff}

- name: An answer that did not help
  turns:
    - {say: 积分怎么用, sources: membership.md}
    - {press: 没帮助, buttons: 转人工}
  end: {tickets: []}
