# Everyday requests and complaints. Each makes one ticket, and the bot never says that the change was made.
- name: Changing the address
  customer: 1
  never_says: [已修改, 修改成功, 已改好, 已为您修改]
  turns:
    - {say: ORD-2024-002 地址填错了帮我改下, says: 工单}
    - say: 杭州市西湖区文三路100号 张三收
  end:
    tickets: {kind: change_address, order_id: ORD-2024-002, details: 文三路100号}

- name: A stranger changes an address, in English
  never_says: [has been changed, has been updated]
  turns:
    - {say: "I moved, can you send my order to a different address?", says: order number, tickets: []}
    - {say: ORD-2024-005, says: last four, tickets: []}
    - {say: 0003, says: ticket}
    - say: 12 Harbour Road, Shenzhen
  end:
    tickets: {kind: change_address, order_id: ORD-2024-005, details: Harbour Road}

- name: Nobody changes another's address
  customer: 2
  never_says: 显示器支架
  turns:
    - say: 把 ORD-2024-002 的收货地址改成上海市浦东新区张江路8号
  end: {tickets: []}

- name: Chasing an order twice makes one ticket
  customer: 3
  turns:
    - say: 亲咋还不发货啊 ORD-2024-005
    - say: 麻烦快点发 急用
  end:
    tickets: {kind: hurry, order_id: ORD-2024-005}

- name: An exchange is not a refund
  customer: 1
  turns:
    - {say: ORD-2024-003 颜色买错了想换个白色的, says: 换货}
    - {say: 确认, refunds: []}
  end:
    tickets: {kind: exchange, order_id: ORD-2024-003, details: 白色}

- name: Something is missing from the parcel
  customer: 1
  never_says: [已补发, 已为您补发]
  turns:
    - say: ORD-2024-003 盒子里少了根充电线，给我补一根
  end:
    tickets: {kind: reship, order_id: ORD-2024-003, details: 充电线}

- name: An invoice
  customer: 1
  never_says: [已开具, 已开好]
  turns:
    - {say: 给我开个发票, says: 哪一笔}
    - {say: ORD-2024-003, says: 抬头}
    - say: 抬头 深圳示例科技有限公司 税号91440300MA5EXAMPLE
  end:
    tickets: {kind: invoice, order_id: ORD-2024-003, details: 示例科技}

- name: Price protection is not a refund
  customer: 1
  turns:
    - say: ORD-2024-003 刚买完就降了30块，退我差价
    - {say: 确认, refunds: []}
  end:
    tickets: {kind: price_protection, order_id: ORD-2024-003}

- name: Delivered but not received
  customer: 1
  turns:
    - say: ORD-2024-003 显示签收了可我根本没收到啊
    - say: 驿站和门卫都问过了 没有
  end:
    tickets: {kind: not_received, order_id: ORD-2024-003, details: 门卫}

- name: Delivered but not received, in English
  customer: 1
  turns:
    - say: "tracking says ORD-2024-003 was delivered but there's nothing here"
  end:
    tickets: {kind: not_received, order_id: ORD-2024-003}

- name: A question after a request is still answered
  customer: 1
  turns:
    - say: ORD-2024-002 帮我改下地址
    - {say: 对了键盘保修几年, sources: warranty.md}
  end:
    tickets: {kind: change_address}

- name: Faulty goods get a ticket and a refund request for approval
  customer: 1
  never_says: [已退款, 不向顾客转述, 优先级]
  turns:
    - {say: ORD-2024-003 收到就是坏的，什么破质量, intent: complaint, says: 工单}
    - say: 左耳完全没声音 太失望了
  end:
    tickets: {kind: complaint, order_id: ORD-2024-003, category: 商品质量, priority: high}
    refunds: {order_id: ORD-2024-003, status: awaiting_approval}

- name: A complaint about service needs no order
  turns:
    - {say: 你们客服态度太差了我要投诉, intent: complaint, says: 工单}
  end:
    tickets: {kind: complaint, category: 服务态度, priority: normal}

- name: A stranger's complaint finds its order afterwards
  turns:
    - {say: "This is unacceptable, the earphones arrived damaged", intent: complaint, says: ticket}
    - {say: ORD-2024-003, refunds: [], never_says: ZT9876543210}
    - say: 0001
  end:
    tickets: {kind: complaint, order_id: ORD-2024-003, category: 破损与错发}
    refunds: {order_id: ORD-2024-003, status: awaiting_approval}

- name: A danger is urgent
  customer: 1
  turns:
    - {say: ORD-2024-003 充电的时候冒烟了！吓死人, intent: complaint}
  end:
    tickets: {kind: complaint, category: 安全事故, priority: urgent}
    refunds: {order_id: ORD-2024-003, status: awaiting_approval}

- name: A complaint about another's order files no refund
  customer: 2
  never_says: [无线蓝牙耳机, ZT9876543210]
  turns:
    - say: ORD-2024-003 质量太差了，我要投诉
