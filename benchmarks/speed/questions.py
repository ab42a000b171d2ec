"""Questions about the sample shop, no two alike, so that no cache helps."""

import random
from itertools import product

OPENINGS = ("", "请问", "想问下", "亲", "麻烦问一下", "你们家", "问一下", "咨询一下", "我想知道", "老板")
SUBJECTS = (
    *("退货政策是什么样的", "退货运费谁出", "运费怎么算", "满多少包邮", "发什么快递"),
    *("一般多久发货", "几天能送到", "能不能开发票", "发票怎么开", "保修多久"),
    *("保修范围有哪些", "支持哪些支付方式", "可以分期付款不", "会员有什么权益", "积分怎么用"),
    *("积分多久过期", "蓝牙耳机怎么配对", "耳机续航多久", "耳机防不防水", "键盘灯光怎么调"),
    *("键盘怎么连蓝牙", "支架能承重多少", "支架怎么安装", "手机支持快充不", "有没有实体店"),
)
ENDINGS = ("", "？", "呀", "啊", "呢", "哈", "呀？", "呢？", "啊？", "。")


def questions():
    combined = ["".join(parts) for parts in product(OPENINGS, SUBJECTS, ENDINGS)]
    random.Random(7).shuffle(combined)
    return iter(combined)
