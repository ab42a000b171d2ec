"""Every query that Huoji sends. `benchmarks/shopify_schema.py` validates them against Shopify's schema.

Shopify refuses a query that could cost over 1,000 points, and that sets the sizes of the pages.
"""

API_VERSION = "2026-04"

_PAGE_INFO = "pageInfo { hasNextPage endCursor }"

# The currency that the customer paid in, which is also the one that Shopify refunds in.
_MONEY = "fragment Money on MoneyBag { presentmentMoney { amount currencyCode } }"

_LINES = f"""
fragment Lines on LineItemConnection {{
  nodes {{
    title variantTitle sku quantity currentQuantity
    originalTotalSet {{ ...Money }}
    discountAllocations {{ allocatedAmountSet {{ ...Money }} }}
    taxLines {{ priceSet {{ ...Money }} }}
  }}
  {_PAGE_INFO}
}}
{_MONEY}"""

_ORDER = f"""
fragment WholeOrder on Order {{
  id name confirmationNumber processedAt cancelledAt displayFulfillmentStatus taxesIncluded
  email phone
  customer {{ id firstName lastName defaultPhoneNumber {{ phoneNumber }} }}
  shippingAddress {{ name phone countryCodeV2 }}
  billingAddress {{ name phone countryCodeV2 }}
  totalReceivedSet {{ ...Money }}
  lineItems(first: 6) {{ ...Lines }}
  shippingLines(first: 5) {{
    nodes {{ discountedPriceSet {{ ...Money }} taxLines {{ priceSet {{ ...Money }} }} }}
  }}
  fulfillments {{
    status displayStatus createdAt deliveredAt estimatedDeliveryAt
    trackingInfo {{ company number url }}
  }}
  refunds {{ createdAt transactions(first: 10) {{ nodes {{ kind status amountSet {{ ...Money }} }} }} }}
}}
{_LINES}"""

_VARIANTS = f"""
fragment Variants on ProductVariantConnection {{
  nodes {{
    sku price compareAtPrice availableForSale inventoryQuantity
    inventoryItem {{ tracked }}
    selectedOptions {{ name value }}
  }}
  {_PAGE_INFO}
}}"""

ORDERS = f"""
query Orders($search: String, $first: Int!, $after: String) {{
  orders(query: $search, first: $first, after: $after, sortKey: PROCESSED_AT, reverse: true) {{
    nodes {{ ...WholeOrder }}
    {_PAGE_INFO}
  }}
}}
{_ORDER}"""
ORDERS_A_PAGE = 5

ORDER_NUMBERS = """
query OrderNumbers($search: String) {
  orders(query: $search, first: 250, sortKey: PROCESSED_AT, reverse: true) {
    nodes { id name confirmationNumber }
  }
}"""

ORDER = f"query Order($id: ID!) {{ order(id: $id) {{ ...WholeOrder }} }}{_ORDER}"

MORE_LINES = f"""
query MoreLines($id: ID!, $after: String) {{
  order(id: $id) {{ lineItems(first: 50, after: $after) {{ ...Lines }} }}
}}
{_LINES}"""

CUSTOMER = """
query Customer($phone: String!) { customerByIdentifier(identifier: {phoneNumber: $phone}) { id } }"""

PRODUCTS = f"""
query Products($after: String) {{
  shop {{ currencyCode }}
  products(query: "status:active", first: 15, after: $after) {{
    nodes {{
      id handle title status descriptionHtml productType tags publishedAt onlineStoreUrl
      featuredMedia {{ preview {{ image {{ url }} }} }}
      variants(first: 12) {{ ...Variants }}
    }}
    {_PAGE_INFO}
  }}
}}
{_VARIANTS}"""

MORE_VARIANTS = f"""
query MoreVariants($id: ID!, $after: String) {{
  product(id: $id) {{ variants(first: 200, after: $after) {{ ...Variants }} }}
}}
{_VARIANTS}"""

ACCESS = "query Access { shop { name } currentAppInstallation { accessScopes { handle } } }"

ALL = (ORDERS, ORDER_NUMBERS, ORDER, MORE_LINES, CUSTOMER, PRODUCTS, MORE_VARIANTS, ACCESS)
