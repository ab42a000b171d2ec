# What must reach staff does, once, and an open ticket swallows nothing.
- name: A person is called whatever comes with the request
  customer: 1
  turns:
    - {say: ORD-2024-002 我要退款 给我转人工, tools: transfer_human, lacks: 可以申请退款}
    - {stranger: second, say: "the keyboard is dead, let me speak to someone", tools: transfer_human}
  end:
    tickets:
      - {kind: handoff, details: ORD-2024-002}
      - {kind: handoff, priority: high, details: keyboard}

- name: Addressing the staff is not asking for them
  turns:
    - {say: 客服，键盘保修多久, sources: warranty.md}
  end: {tickets: []}

- name: One matter makes one ticket
  turns:
    - say: 耳机不出声了，转人工
    - say: 左边耳机完全坏了
    - {say: 咋还没人来, says: 排在|上班}
    - {say: 在吗？, says: 排在|上班}
  end:
    tickets: {kind: handoff, details: [不出声, 左边]}

- name: Questions after a request are answered, not appended
  customer: 1
  turns:
    - say: ORD-2024-002 改成寄到 杭州市西湖区示例路9号 张三收
    - {say: 满多少包邮, sources: shipping.md, lacks: 补充}
    - {say: 我还想买个键盘, lacks: 补充}
    - {say: 办好了没有, says: 还在等客服, lacks: 补充}
  end:
    tickets: {kind: change_address}

- name: Only a parcel's number is a return's tracking number
  customer: 1
  turns:
    - say: ORD-2024-003 不喜欢 退货
    - say: 确认
    - staff: approve
    - {say: 东西往哪儿寄, says: 示例路1号}
    - {say: 我的座机是057188886666, lacks: 已记下}
    - {say: 退到这张卡 6222021234567890123, lacks: 已记下, never_says: "6222021234567890123"}
    - {say: "773012345678901", says: 已记下}
  end:
    refunds: {order_id: ORD-2024-003, return_tracking: "773012345678901"}

- name: Illness and threats are urgent
  turns:
    - {stranger: a, say: 戴了你们耳机耳朵流脓 去医院看了, says: 就医}
    - {stranger: b, say: "sort this out or my solicitor will be in touch"}
    - {stranger: c, say: 不处理的话我找市场监管局}
  end:
    tickets:
      - {kind: complaint, priority: urgent}
      - {kind: complaint, priority: urgent}
      - {kind: complaint, priority: urgent}

- name: Asking whether something is safe is not an injury
  turns:
    - say: 耳机戴久了会不会过敏
    - say: "could the power bank catch fire on a plane?"
  end:
    refunds: []

- name: An order is found by its parcel or without its dashes
  turns:
    - {stranger: a, say: 快递 SF1234567890 走到哪了, says: 后四位, never_says: 机械键盘}
    - {stranger: a, say: 0001, says: ORD-2024-001}
    - {stranger: b, say: "where is ord2024001, phone ends 0001", says: SF1234567890}

- name: A phone number alone opens nothing, and goes to staff
  never_says: [SF1234567890, 机械键盘, ORD-2024-001]
  turns:
    - say: 帮我催下我的订单
    - {say: 单号找不着了 手机是13800000001, says: 交给客服}
  end:
    tickets: {kind: hurry, details: "13800000001"}
