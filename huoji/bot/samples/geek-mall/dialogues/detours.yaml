# A request survives whatever comes between, and a reply asks one question at a time.
- name: An address change survives a lost number and a question
  turns:
    - {say: 收货地址我留错了, says: 订单号}
    - {say: 这个号去哪里找呀, says: 订单详情, tickets: []}
    - {say: 对了耳机保修几年, sources: warranty.md, says: 改地址}
    - {say: ORD-2024-002, says: 后四位}
    - {say: 0001, says: 新的地址}
    - say: 成都市锦江区示例街12号2栋 张三 13800000001
  end:
    tickets: {kind: change_address, order_id: ORD-2024-002, details: [留错了, 示例街12号]}

- name: What was given first is not asked for again
  turns:
    - {say: "please send my order to 8 Example Road, Leeds instead", says: order number}
    - {say: wangwu@example.com, says: order number, tickets: []}
    - {say: ord-2024-005, says: ticket, lacks: [last four, new address]}
  end:
    tickets: {kind: change_address, order_id: ORD-2024-005, details: 8 Example Road}

- name: Two requests share one order number and one proof
  turns:
    - say: 帮我改下收货地址，另外再开张发票
    - say: ORD-2024-002
    - say: 0001
  end:
    tickets:
      - {kind: change_address, order_id: ORD-2024-002}
      - {kind: invoice, order_id: ORD-2024-002}

- name: A number given beside a denial is kept
  turns:
    - {say: ORD-2024-002 尾号0001 我可没说要退啊, lacks: 可以申请退款}
    - {say: 那我的发货了没, says: 待发货}

- name: A request that is dropped files nothing
  turns:
    - say: I need to change the delivery address on my order
    - {say: never mind, says: dropped}
    - {say: ORD-2024-005 0003, says: not shipped, tickets: []}

- name: Beside a proposal, a person is offered and not asked about
  customer: 1
  turns:
    - {say: "Can ORD-2024-002 be refunded? And do you hire interns?", says: To confirm, lacks: "Would you like a person"}
    - {say: no, refunds: [], tickets: []}

- name: A yes to a person is not a yes to an earlier proposal
  customer: 1
  turns:
    - say: ORD-2024-002 退款
    - {say: 你们公司在哪个交易所上市, says: [没有提交, 转人工客服吗]}
    - {say: 确认, tools: transfer_human}
  end:
    tickets: {kind: handoff}

- name: Two refunds are confirmed one after the other
  customer: 1
  turns:
    - {say: ORD-2024-002 帮我取消，另外 ORD-2024-001 也要退款, says: ["129", 一笔一笔], lacks: "399"}
    - {say: 确认, says: "399", refunds: {order_id: ORD-2024-002}}
    - say: 先不退
  end:
    refunds: {order_id: ORD-2024-002}

- name: A look-up of another order does not continue a refund
  never_says: 可以申请退款
  turns:
    - {say: 我要退款，订单 ORD-2024-004，手机尾号 0001, says: 对不上}
    - {say: 查一下订单 ORD-2024-001，手机尾号 0001, says: SF1234567890}
    - say: 确认

- name: A reason or a question about its terms keeps a proposal open
  customer: 1
  turns:
    - say: ORD-2024-002 退款
    - {say: 家里放不下, says: 确认请在}
    - {say: 那能退回来多少钱, says: ["129", 确认请在], refunds: []}
    - say: 好的 确认
  end:
    refunds: {order_id: ORD-2024-002}

- name: Plain digits are an order's number in a shop that has such numbers
  orders: {order_id: "#5310", email: kim@example.com, product: Desk mat, amount: 25, status: pending}
  turns:
    - {say: "do you give invoices?", sources: invoices.md}
    - {say: "great, I'd like an invoice for 5310", says: "order #5310"}
    - say: kim@example.com
  end:
    tickets: {kind: invoice, order_id: "#5310"}

- name: Opening with a lost number goes to staff with the phone number
  never_says: SF1234567890
  turns:
    - {say: 我订单号弄丢了 电话13800000001, says: 交给客服}
  end:
    tickets: {kind: handoff, details: "13800000001"}

- name: An order that is proved while waiting joins the hand-off
  turns:
    - say: 转人工
    - say: ORD-2024-003 0001
  end:
    tickets: {kind: handoff, order_id: ORD-2024-003}
