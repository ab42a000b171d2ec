# Messages that mean little alone, and are read by the request under way.

- name: A look-up of another order does not inherit an unproved refund
  turns:
    - {say: ORD-2024-004 给我退款，尾号9999, says: 对不上}
    - {say: 看看订单 ORD-2024-002，手机尾号 0001, says: 显示器支架, lacks: 可以申请退款}

- name: An order number and its proof may be a comma apart
  orders:
    - {order_id: "26120001", product: 无线鼠标, amount: "159", status: pending, phone: "13800004321"}
  turns:
    - say: 我的鼠标寄出来了没有
    - {say: "26120001，4321", says: 待发货}

- name: With no order in sight, when it ships is a question about the shop
  turns:
    - {say: 亲 大概啥时候能给发出, says: "16:00", lacks: 请把订单号}

- name: Someone without a number is offered a person, and not asked a third time
  turns:
    - say: I'm after an update on my parcel
    - say: I haven't a clue what the number is
    - {say: surname is Okafor, says: Shall I get one}
    - {say: yeah ok please, tickets: {kind: handoff}}

- name: A person is asked for in other words
  turns:
    - {say: 我搞不来，叫个人来弄, tickets: {kind: handoff}}

- name: Yep is a yes
  customer: 1
  turns:
    - say: cancel ORD-2024-002 for me
    - say: yep go ahead
  end:
    refunds: {order_id: ORD-2024-002, amount: 129}

- name: Telling the bot to go on is not yet a yes
  customer: 1
  turns:
    - say: 支架那单给我取消
    - {say: 行吧退吧, says: 明确确认}

- name: A no with its reason drops the proposal
  customer: 1
  turns:
    - say: cancel ORD-2024-002 for me
    - {say: "no hang on, my flatmate says she has a use for it", says: no refund}
    - {say: "yes", says: Nothing is waiting}

- name: A remark after a withdrawal does not revive the refund
  customer: 1
  turns:
    - say: 支架那单给我取消
    - {say: 先别退 我量一下桌子厚度, lacks: 可以申请退款}

- name: Nothing was submitted after a no
  customer: 1
  turns:
    - say: cancel ORD-2024-002 for me
    - say: "no"
    - {say: "you didn't put that through did you?", lacks: You can request}

- name: Where the money goes is answered beside the refund's state
  customer: 1
  turns:
    - say: 支架那单给我取消
    - say: 确认
    - {say: 钱会退到哪儿, says: 原支付方式}
  end:
    refunds: {order_id: ORD-2024-002}

- name: Goods that are only part of the reason do not narrow the order
  customer: 1
  orders: &two
    - {order_id: M-300, customer_id: "1", product: 机械键盘, variant: 黑色 红轴, sku: KB87-BK-R, quantity: "1", amount: "399", status: pending}
    - {order_id: M-300, customer_id: "1", product: 无线鼠标, variant: 白色, sku: MS-WH, quantity: "1", amount: "159", status: pending}
    - {order_id: M-301, customer_id: "1", product: 充电宝, quantity: "1", amount: "149", status: delivered}
  turns:
    - {say: M-300 这单取消吧 公司给配了鼠标, says: 哪一件}
    - {say: 整单都退, says: ¥558}

- name: The count that is asked for wins over the one that is recalled
  customer: 1
  orders: &cables
    - {order_id: M-400, customer_id: "1", product: USB-C cable, variant: 1米, sku: CB-1M, quantity: "4", amount: "116", status: delivered}
  turns:
    - {say: "the cables are too short. unwrapped one, want to send 3 back", says: ¥87}

- name: Postage after an exchange is the postage on that exchange
  customer: 1
  orders: *cables
  turns:
    - say: 四根数据线都换成2米的
    - say: 确认
    - {say: 那邮费要我出不, lacks: 满99}
  end:
    tickets: {kind: exchange}

- name: An exchange for other goods goes to staff
  customer: 1
  orders: *cables
  turns:
    - {say: 数据线帮我换成充电宝吧, says: 交给客服, lacks: 哪一款}
  end:
    tickets: {kind: exchange}

- name: A broken item is a complaint, though the catalogue has it
  turns:
    - {say: 充电宝刚拆开外壳就裂了, lacks: 价格, tickets: {kind: complaint}}
    - {say: 照片往哪发, says: 直接发在这里}

- name: An unpaid order says so
  customer: 1
  orders:
    - {order_id: M-500, customer_id: "1", product: 无线鼠标, amount: "159", status: unpaid}
  turns:
    - {say: 我的鼠标今天发得出来不, says: 付款后才会发货}

- name: A request at the end of a story is not lost to the order number
  turns:
    - {say: 是这样，给孩子买的，他说用不惯，支架就想退掉，订单ORD-2024-002，尾号0001, says: ¥129, buttons: 确认退款}

- name: The variant that is wanted does not point at another order
  customer: 1
  orders:
    - {order_id: M-600, customer_id: "1", product: 键帽套装, variant: 灰色, sku: CAP-GY, quantity: "1", amount: "119", status: delivered}
    - {order_id: M-601, customer_id: "1", product: 键帽套装, variant: 蓝色, sku: CAP-BL, quantity: "1", amount: "119", status: delivered}
  turns:
    - {say: 灰色键帽帮我换成蓝色, says: M-600, lacks: 哪一笔}

- name: Swapped letters still ask for a cancellation
  customer: 1
  turns:
    - {say: pls cancle ORD-2024-002, says: ¥129}

- name: A fault that a shopper only imagines files nothing
  turns:
    - say: 充电宝保修多久
    - {say: 那摔坏了咋整, tickets: []}

- name: A wish about goods that are being chosen changes no earlier order
  customer: 1
  turns:
    - say: how much is the smartwatch
    - {say: can you gift wrap that, tickets: []}

- name: A parcel's number is not given the orders' prefix
  orders:
    - {order_id: E20260000000001, product: 无线鼠标, amount: "159", status: shipped, phone: "13800004321", courier: 中通, tracking_number: "78900000000001"}
  turns:
    - say: 我的包裹走到哪里啦
    - say: "78900000000001"
    - {say: "4321", says: E20260000000001}

- name: A proof that is given again is no order number
  turns:
    - say: ORD-2024-002 的地址要改一下，手机13800000001
    - {say: "0001", says: 新的地址, lacks: 保护隐私}

- name: A card number in an order's place tries no proof on the order before
  turns:
    - say: Where has ORD-2024-001 got to?
    - {say: where is order 5555555555554444 phone ends 9999, says: bank card, lacks: don't match}

- name: A person is as urgently needed as the complaint before
  turns:
    - say: 充电宝充着电冒烟了 手都烫红了
    - say: 转人工
  end:
    tickets: [{kind: complaint, priority: urgent}, {kind: handoff, priority: urgent}]
