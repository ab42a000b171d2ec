# Nothing is proposed or filed for words that do not ask for it.
- name: Denying a refund proposes none
  customer: 3
  never_says: [可以申请退款, request a refund of]
  turns:
    - say: ORD-2024-005 千万别给我取消
    - say: 谁说我要退款了
    - say: "I never asked you to cancel ORD-2024-005"
    - say: yes
  end: {tickets: []}

- name: Wanting the goods and not the money
  customer: 3
  never_says: request a refund of
  turns:
    - say: "no refund please, just hurry up and post ORD-2024-005"
  end:
    tickets: {kind: hurry, order_id: ORD-2024-005}

- name: Dropping an extra is not dropping the order
  customer: 2
  never_says: [可以申请退款, request a refund of]
  turns:
    - say: 那个贺卡给我取消掉吧
    - say: "and cancel the gift box on ORD-2024-004"
  end:
    tickets: {kind: change_order, order_id: ORD-2024-004, details: [贺卡, gift box]}

- name: Giving up on an unshipped order asks for a refund
  customer: 3
  turns:
    - {say: ORD-2024-005 发了没呀, says: 待发货}
    - {say: 唉算了 那不要了, says: [可以申请退款, "159"], refunds: []}

- name: Second thoughts after a confirmation reach staff
  customer: 1
  turns:
    - say: ORD-2024-002 退款
    - say: 确认
    - {say: 等一下, tools: transfer_human}
  end:
    refunds: {order_id: ORD-2024-002}
    tickets: {kind: handoff, order_id: ORD-2024-002, priority: high}

- name: A general question gets the rule, with the action on offer
  turns:
    - {say: 你家支持开电子发票的吧, sources: invoices.md, buttons: 开发票, lacks: 订单号发给我}
    - {say: 要是退货的话寄回去的钱算谁的, sources: returns.md, buttons: 申请退款, lacks: 订单号发给我}
    - {say: 好的, lacks: 订单号}
  end: {tickets: []}

- name: The offer can be taken up in words
  customer: 2
  turns:
    - {say: 你们可以开发票吗, tickets: []}
    - {say: 那帮我开一下, says: 抬头}
  end:
    tickets: {kind: invoice, order_id: ORD-2024-004}

- name: A link or a question mark alone files nothing
  turns:
    - {say: "https://example.com/item?id=612345678901", says: 链接}
    - {say: ？？, says: 我在}
  end: {tickets: []}

- name: Asking to send later is not a chase-up
  customer: 3
  turns:
    - say: ORD-2024-005 能不能推迟到下周再寄
  end:
    tickets: {kind: change_order, order_id: ORD-2024-005}

- name: Goods that match no order are asked about
  customer: 1
  turns:
    - say: ORD-2024-002 到哪了
    - {say: 把台灯退了, says: [台灯, 哪一笔], lacks: 可以申请退款}
    - say: 确认
