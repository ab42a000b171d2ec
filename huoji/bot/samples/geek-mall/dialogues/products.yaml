# Talk before a sale, answered from products/products.csv. All dialogues here are model-written.
- name: A sold-out variant, the nearest one, and a wish to be told
  turns:
    - {say: 白色红轴的键盘还有吗, intent: faq, says: [没货, 黑色 红轴]}
    - {say: 到货了通知我一下, says: [一到货, 白色 红轴]}
    - {say: 那茶轴的呢, says: [白色 茶轴, 有货, ¥399], lacks: KB87}
  end: {tickets: []}

- name: The product in focus carries over
  turns:
    - {say: "How much is the power bank?", says: [¥149, ¥199]}
    - {say: "the 20000mAh one, is it in stock?", says: [in stock, ¥199], lacks: ¥149}

- name: A total with the promotion that applies
  turns:
    - {say: 两个鼠标加一个键盘一共多少钱, says: [¥717, ¥687]}
    - {say: 现在有什么活动, says: 满¥500减¥30}

- name: What the shop does not sell
  turns:
    - {say: 你们卖打印机吗, says: 没有找到}
    - {say: 你家都卖啥, says: [机械键盘, 充电宝]}

- name: A recommendation for a use and a budget
  turns:
    - {say: 预算500以内 通勤用 有什么推荐, says: 无线蓝牙耳机, lacks: 智能手机}

- name: Another product's fact does not answer
  turns:
    - {say: 鼠标多重, says: 78克}
    - {say: 防水吗, lacks: IPX4}

- name: A bulk enquiry goes to staff
  turns:
    - {say: 公司要采购80个鼠标 什么价, says: 工单}
  end: {tickets: [{kind: bulk_enquiry}]}

- name: Goods that are also a topic
  turns:
    - {say: "do you sell washing machines?", sources: [], says: washing machine, lacks: keycaps}
