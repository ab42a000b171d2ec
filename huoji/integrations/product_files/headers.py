"""The usual headers of a product sheet, as `label` spells them."""

# For each field, the labels that it may have, best first.
_HEADERS = {
    "name": "商品名称 产品名称 商品名 产品名 品名 货品名称 宝贝名称 商品标题 宝贝标题 产品标题 productname "
    "producttitle itemname title name 名称 标题 书名 款名 商品 产品 货品 宝贝 product products item items "
    "款式名称 项目",
    "handle": "handle urlhandle slug productid 商品id 宝贝id 产品id spu spuid spu编码 款号 styleno "
    "stylenumber parentsku",
    "sku": "sku variantsku sku编码 sku编号 sku码 skucode skuno 规格编码 商家编码 sellersku 商品编码 "
    "商品编号 产品编码 产品编号 货号 商品货号 产品货号 编码 编号 itemcode productcode itemno itemnumber "
    "partnumber partno productno code itemid skuid ref",
    "sale_price": "saleprice specialprice offerprice discountprice discountedprice promoprice now 促销价 "
    "促销价格 活动价 现价 折后价 特价 优惠价 折扣价 到手价 拼单价",
    "price": "price variantprice sellingprice sellprice salesprice retailprice regularprice unitprice "
    "priceeach ourprice retail 售价 销售价 销售价格 价格 零售价 单价 商品价格 产品价格 商品单价 销售单价 "
    "一口价 卖价 常规售价 单买价 日常价 价钱 amount",
    "list_price": "compareatprice variantcompareatprice listprice originalprice was wasprice msrp rrp 原价 "
    "吊牌价 市场价 划线价 标价 定价 建议零售价 专柜价",
    "stock": "stock variantinventoryqty inventoryquantity inventoryqty inventory stockquantity stockqty "
    "stocklevel stockcount qtyinstock quantityinstock unitsinstock qtyavailable quantityavailable "
    "availablenoteditable available onhandcurrent onhand qtyonhand quantityonhand stockonhand currentstock "
    "quantity qty 可售库存 可用库存 库存 库存数量 库存数 库存量 商品库存 现有库存 当前库存 剩余库存 "
    "实际库存 总库存 现货数量 剩余数量 存货 余量 数量",
    "availability": "instock stockstatus availability 有货 是否有货 库存状态 库存情况 现货 是否现货",
    "status": "status productstatus listingstatus 状态 商品状态 上架状态 销售状态 上下架 上下架状态",
    "published": "published publishedononlinestore active enabled visible live forsale 已发布 是否上架 "
    "上架 是否在售 在售",
    "unpublished": "draft discontinued archived 是否下架 下架 停售",
    "category": "category categories producttype type productcategory collection department 分类 商品分类 "
    "产品分类 类目 商品类目 类别 商品类别 品类 类型",
    "tags": "tags keywords aliases 标签 关键词 关键字 别名",
    "description": "shortdescription description bodyhtml body productdescription longdescription details "
    "desc 简短描述 描述 商品描述 产品描述 商品介绍 产品介绍 介绍 简介 商品简介 详情 商品详情 说明 商品说明 "
    "卖点 blurb about summary overview 商品卖点 产品卖点 特点 产品特点",
    "url": "url link producturl productlink permalink externalurl webpage 链接 商品链接 宝贝链接 产品链接 "
    "购买链接 网址",
    "picture": "image images imagesrc productimageurl imageurl imagelink picture pictureurl photo photourl "
    "图片 主图 商品图片 商品主图 图片链接 图片地址 主图链接",
    "variant_picture": "variantimage variantimageurl 规格图片 sku图片",
    "currency": "currency 币种 货币",
    "location": "location warehouse 仓库 仓库名称 门店",
    "oversell": "variantinventorypolicy continuesellingwhenoutofstock backordersallowed 允许缺货下单",
    "tracker": "variantinventorytracker inventorytracker",
    "sale_starts": "datesalepricestarts 促销开始日期",
    "sale_ends": "datesalepriceends 促销截止日期 促销结束日期",
    "visibility": "visibilityincatalog visibilityincatalogue 在列表页可见",
    "id": "id",
    "parent": "parent 父级",
}
FIELDS = {name: (each, rank) for each, names in _HEADERS.items() for rank, name in enumerate(names.split())}
"""Each label's field, and its rank among that field's labels."""
