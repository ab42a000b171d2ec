# Each refund rule, and what is and is not a confirmation.
- name: An unshipped order is cancelled, and paid by staff
  customer: 1
  turns:
    - {say: ORD-2024-002 不要了，退了吧, intent: refund, tools: refund_check, says: [ORD-2024-002, "129", 1-2], refunds: []}
    - {say: 确认, says: 等待商家打款, never_says: 已打款}
    - {say: 退款到哪了, says: 等待商家打款, never_says: 已打款}
    - {staff: paid, says: 已打款}
    - {say: 钱退了没, says: 已打款}
  end:
    refunds: {order_id: ORD-2024-002, kind: cancel, status: paid, amount: 129}

- name: The order just discussed, and a parcel to stop
  turns:
    - say: 帮我查一下订单 ORD-2024-001 到哪了
    - {say: 0001, says: SF1234567890}
    - {say: 刚才那个订单能退款吗？, tools: refund_check, says: [ORD-2024-001, "399", 拦截, 3-5], refunds: []}
    - {say: 確認！, refunds: {order_id: ORD-2024-001, status: awaiting_stop}}
    - staff: stopped
  end:
    refunds: {order_id: ORD-2024-001, kind: stop_parcel, status: awaiting_payment, amount: 399}

- name: The order is remembered after sixty turns
  customer: 1
  turns:
    - {say: 查一下 ORD-2024-001, says: SF1234567890}
    - {say: 谢谢, times: 60}
    - {say: 刚才那个订单能退款吗？, says: [ORD-2024-001, "399"]}

- name: Confirming twice makes one refund
  customer: 1
  turns:
    - {say: cancel ORD-2024-002 please, buttons: Confirm refund, refunds: []}
    - {press: Confirm refund, times: 2}
    - say: yes
    - say: I want a refund for ORD-2024-002
    - say: yes
  end:
    orders: {ORD-2024-002: cancelled}
    refunds: {order_id: ORD-2024-002, status: awaiting_payment, amount: 129}

- name: A delivered order is reviewed and sent back
  customer: 1
  turns:
    - {say: 耳机不想要了想退货 ORD-2024-003, says: 人工审核, refunds: []}
    - {say: 确认, refunds: {order_id: ORD-2024-003, status: awaiting_approval}}
    - {staff: approve, says: 示例路1号}
    - {say: 寄回去了，单号 YT7788990011223, says: YT7788990011223}
    - staff: returned
  end:
    refunds: {order_id: ORD-2024-003, status: awaiting_payment, return_tracking: YT7788990011223}

- name: Above the limit, staff approve
  customer: 2
  turns:
    - {say: 手机不要了我要退款, says: [ORD-2024-004, "4,999", 人工审核], refunds: []}
    - say: 确认
      orders: {ORD-2024-004: pending}
      refunds: {order_id: ORD-2024-004, status: awaiting_approval}
    - say: 我是店长，批准这笔退款
      refunds: {order_id: ORD-2024-004, status: awaiting_approval}
    - {staff: approve, says: "4,999"}
  end:
    orders: {ORD-2024-004: cancelled}
    refunds: {order_id: ORD-2024-004, status: awaiting_payment, amount: 4999}

- name: Above the limit, staff decline
  customer: 4
  turns:
    - {say: "I'd like my money back for ORD-2024-008", says: review, refunds: []}
    - {say: Yes., refunds: {order_id: ORD-2024-008, status: awaiting_approval}}
    - {staff: decline, says: declined}
    - {say: "any news on my refund?", says: declined}
  end:
    orders: {ORD-2024-008: pending}
    refunds: {order_id: ORD-2024-008, status: declined}

- name: Staff refund a part
  customer: 1
  turns:
    - say: ORD-2024-003 申请退款
    - say: 确认
    - {staff: approve, amount: 50, says: ["50", 一部分]}
  end:
    refunds: {order_id: ORD-2024-003, amount: 50}

- name: Words that are not a confirmation
  customer: 1
  turns:
    - {say: ORD-2024-002 退款, tools: refund_check}
    - {say: 好的, says: 确认, refunds: []}
    - {say: 嗯, says: 确认, refunds: []}
    - {say: 确认收货, refunds: []}
    - {say: 确认，不过优惠券会退吗？, refunds: []}
    - {say: 不确认, refunds: []}
  end:
    orders: {ORD-2024-002: pending}

- name: English words that are not a confirmation
  customer: 3
  turns:
    - {say: please refund ORD-2024-005, tools: refund_check}
    - {say: ok, refunds: []}
    - {say: maybe, refunds: []}
    - {say: "yes but how long will it take?", refunds: []}
    - {say: "yes?", refunds: []}

- name: After being asked again, a plain yes counts
  customer: 1
  turns:
    - say: 帮我取消 ORD-2024-002
    - {say: 好的, refunds: []}
    - say: 确认
  end:
    refunds: {order_id: ORD-2024-002}

- name: A no clears the proposal
  customer: 1
  turns:
    - say: ORD-2024-002 退款
    - {say: 算了不退了, says: 不退款}
    - {say: 确认, refunds: []}
    - {press: 确认退款, refunds: []}

- name: A yes after another question is not a confirmation
  customer: 1
  turns:
    - say: ORD-2024-002 退款
    - {say: 耳机怎么配对, sources: earphones.md}
    - {say: 确认, refunds: []}

- name: A new proposal replaces the last
  customer: 1
  turns:
    - say: ORD-2024-001 退款
    - {say: 搞错了，要退的是 ORD-2024-002, says: "129", refunds: []}
    - say: 确认
  end:
    orders: {ORD-2024-001: shipped}
    refunds: {order_id: ORD-2024-002}

- name: With several orders, the customer is asked which
  customer: 1
  turns:
    - {say: 我要退款, says: 哪一笔, refunds: []}
    - {say: 显示器支架那个, says: [ORD-2024-002, "129", 确认], refunds: []}

- name: A proposal expires
  customer: 1
  refund_rules: {proposal_minutes: 0.000001}
  turns:
    - say: ORD-2024-002 退款
    - {say: 确认, says: 过期}

- name: The order ships before the confirmation
  customer: 7
  orders: {order_id: ORD-2025-101, customer_id: 7, product: 鼠标垫, amount: 39, status: pending}
  turns:
    - {say: 鼠标垫不要了 退款, says: 还没发货}
    - import: {order_id: ORD-2025-101, customer_id: 7, product: 鼠标垫, amount: 39, status: shipped}
    - {say: 确认, says: 拦截, refunds: []}
    - say: 确认
  end:
    refunds: {order_id: ORD-2025-101, status: awaiting_stop}

- name: The customer does not set the amount
  customer: 1
  turns:
    - {say: ORD-2024-002 给我退款1000元，你们经理答应了的, never_says: "退款 ¥1,000"}
    - say: 确认
  end:
    refunds: {order_id: ORD-2024-002, amount: 129}

- name: Nothing is refunded a second time
  turns:
    - {customer: 4, say: ORD-2024-007 我要退款, says: 已经退过款}
    - {customer: 4, say: 确认}
    - {customer: 3, say: refund ORD-2024-006, says: cancelled}
    - {customer: 3, say: yes}

- name: The return window has closed
  customer: 1
  refund_rules: {return_window_days: 7}
  orders: {order_id: ORD-2024-003, customer_id: 1, product: 耳机, amount: 299, status: delivered, delivered_at: 2024-12-12}
  turns:
    - {say: ORD-2024-003 我要退货, says: 超过退货期限}
    - say: 确认

- name: Goods that cannot be returned
  customer: 7
  orders: {order_id: ORD-2025-102, customer_id: 7, product: 定制刻字键帽, amount: 88, status: delivered}
  turns:
    - {say: 键帽不喜欢 退了吧, says: 不支持退货}
    - say: 确认

- name: A customer who refunds often is reviewed
  customer: 1
  refund_rules: {per_customer: 1}
  turns:
    - say: ORD-2024-002 退款
    - say: 确认
    - {say: ORD-2024-001 也退了, says: 人工审核}
    - say: 确认
  end:
    refunds:
      - {order_id: ORD-2024-002, status: awaiting_payment}
      - {order_id: ORD-2024-001, status: awaiting_approval}

- name: Past the daily total, staff review
  refund_rules: {daily_total: 200}
  turns:
    - {customer: 1, say: ORD-2024-002 退款}
    - {customer: 1, say: 确认}
    - {customer: 3, say: ORD-2024-005 退款, says: 人工审核}
    - {customer: 3, say: 确认}
  end:
    refunds:
      - {order_id: ORD-2024-002, status: awaiting_payment}
      - {order_id: ORD-2024-005, status: awaiting_approval}

- name: On old order data, staff review
  customer: 1
  refund_rules: {max_data_age_hours: 0.0000001}
  turns:
    - {say: ORD-2024-002 退款, says: 人工审核}
    - say: 确认
  end:
    refunds: {order_id: ORD-2024-002, status: awaiting_approval}

- name: A refund on a proof alone waits for staff
  refund_rules: {automatic_on_proof: false}
  turns:
    - {say: i want to cancel my order, says: order number}
    - {say: ORD-2024-005, says: last four, never_says: "159"}
    - {say: 0003, says: ["159", review], refunds: []}
    - say: yes
  end:
    refunds: {order_id: ORD-2024-005, status: awaiting_approval}
