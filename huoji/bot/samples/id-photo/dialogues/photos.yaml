# What customers of an ID-photo service write. All dialogues here are model-written.
- name: A photo too large to upload
  turns:
    - {say: 照片太大，上传不了，怎么压缩？, intent: faq, sources: sizes.md, says: 自定义KB}
    - {say: 要钱吗, says: 免费}
  end: {tickets: []}

- name: Sizes and backgrounds
  turns:
    - {say: 一寸是多大的, sources: sizes.md, says: 25×35}
    - {say: 那二寸呢, sources: sizes.md, says: 35×49}
    - {say: 能换红底不, says: 红底}
  end: {tickets: []}

- name: File size, in English
  turns:
    - {say: "the exam site wants it under 50KB, how do I shrink it?", sources: sizes.md, says: KB}

- name: What is free and what is paid
  turns:
    - {say: 下载收费吗, intent: faq, says: 免费}
    - {say: vip会自动续费吗, sources: vip.md, says: 不会自动续费}

- name: A print on its way
  turns:
    - {say: 我洗的照片寄了没 zp-2024-001, says: 后四位, never_says: SF1234567890}
    - {say: 尾号0001, says: [顺丰, SF1234567890]}

- name: Cancelling a retouch
  customer: 1
  turns:
    - {say: ZP-2024-002 精修不做了退钱, says: "19.90", refunds: []}
    - press: 确认退款
  end:
    orders: {ZP-2024-002: cancelled}
    refunds: {order_id: ZP-2024-002, status: awaiting_payment, amount: 19.90}

- name: A download is refunded with nothing to send back
  customer: 1
  turns:
    - {say: "I bought the HD photo by mistake, please refund ZP-2024-003", says: review, refunds: []}
    - {say: yes, refunds: {order_id: ZP-2024-003, status: awaiting_approval}}
    - {staff: approve, lacks: send the goods}
  end:
    refunds: {order_id: ZP-2024-003, kind: money_only, status: awaiting_payment}

- name: This shop's lower limit
  customer: 2
  turns:
    - {say: 不想要了 退款, says: ["59.70", 人工审核]}
    - say: 确认
  end:
    refunds: {order_id: ZP-2024-004, status: awaiting_approval}

- name: A retouch is needed soon
  customer: 2
  turns:
    - say: 今晚报名就截止了 我的精修能不能快点
  end:
    tickets: {kind: hurry, order_id: ZP-2024-004}

- name: A disputed charge
  customer: 3
  never_says: [已退款, 不向顾客转述]
  turns:
    - {say: 不是说免费吗怎么扣了我68 骗子 我要投诉, intent: complaint}
  end:
    tickets: {kind: complaint, category: 扣费争议, order_id: ZP-2024-005}
    refunds: {order_id: ZP-2024-005, status: awaiting_approval}

- name: A poor retouch is redone, not refunded
  customer: 1
  turns:
    - {say: ZP-2024-002 修得也太假了吧 完全不像本人, intent: complaint}
  end:
    tickets: {kind: complaint, category: 精修与换装效果}

- name: Another customer's print
  customer: 2
  never_says: [ZT9876543210, 赵六, 二寸照冲印]
  turns:
    - say: ZP-2024-006 是我同学的，帮我看看寄到哪了
    - say: 0002
