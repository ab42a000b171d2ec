# Refunds and exchanges of some of an order's items.

- name: One item is cancelled, and the rest still ships
  customer: 1
  orders: &unshipped
    - {order_id: M-100, customer_id: "1", product: 机械键盘, variant: 黑色 红轴, sku: KB87-BK-R, quantity: "1", amount: "399", status: pending}
    - {order_id: M-100, customer_id: "1", product: 无线鼠标, variant: 白色, sku: MS-WH, quantity: "1", amount: "159", status: pending}
  never_says: [¥558]
  turns:
    - {say: 鼠标不要了，键盘照发, says: [¥159, 照常发货：机械键盘]}
    - {say: 确认, says: 不影响订单里的其他商品}
  end:
    orders: {M-100: pending}
    refunds: {order_id: M-100, kind: cancel, amount: 159}

- name: A part that is not named is asked about
  customer: 1
  orders: *unshipped
  never_says: [¥558]
  turns:
    - {say: I want to cancel one of the items, buttons: [机械键盘 (黑色 红轴), All of it]}
    - {press: 机械键盘 (黑色 红轴), says: ¥399}
    - say: "yes"
  end:
    refunds: {order_id: M-100, amount: 399}

- name: Without a word about items, it is the whole order
  customer: 1
  orders: *unshipped
  turns:
    - {say: 帮我取消订单, says: ¥558}

- name: A variant is changed before shipping, and a sold-out one is not offered
  customer: 1
  orders: *unshipped
  turns:
    - {say: 键盘帮我换成白色的, says: 卖完了, tickets: []}
    - {say: 那就白色茶轴, says: [还没发货, 没有差价]}
    - say: 确认
    - {staff: approve, says: 改好再发货}
  end:
    tickets: {kind: exchange, order_id: M-100}

- name: One broken unit of three is one refund, however often it is raised
  customer: 1
  orders: &delivered
    - {order_id: M-200, customer_id: "1", product: 键帽套装, variant: 灰色, sku: CAP-GY, quantity: "3", amount: "357", status: delivered}
    - {order_id: M-200, customer_id: "1", product: 充电宝, variant: 10000mAh, sku: PB-10, quantity: "1", amount: "149", status: delivered}
  never_says: [¥506, ¥357]
  turns:
    - {say: 键帽有一套裂了，退那一套的钱, says: ¥119}
    - say: 确认
    - {say: 裂的键帽给我退款, says: 等待人工审核}
    - say: 确认
  end:
    refunds: {order_id: M-200, amount: 119, status: awaiting_approval}

- name: An exchange and a return on one order each get their own parcel
  customer: 1
  orders: *delivered
  turns:
    - {say: 充电宝我要换货，换成20000mAh的, says: 补差价 ¥50}
    - say: 确认
    - {staff: approve, says: 示例路1号}
    - {say: 键帽也退一套, says: ¥119}
    - say: 确认
    - staff: approve
    - {say: 寄回的单号是 YT7012345678901, says: 哪一件}
    - {say: "1", says: 已记下}
    - {say: 另一个单号 YT7012345678902, says: [换货, YT7012345678902]}
  end:
    refunds: {order_id: M-200, amount: 119, return_tracking: YT7012345678901}
    tickets: {kind: exchange, order_id: M-200}
