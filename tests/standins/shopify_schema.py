"""The part of Shopify's Admin API that the stand-in serves, and what a query on it costs."""

import graphql

SCHEMA = graphql.build_schema("""
schema { query: QueryRoot }
scalar DateTime scalar Decimal scalar HTML scalar Money scalar URL
enum CurrencyCode { CNY EUR GBP JPY USD }
enum CountryCode { CN DE GB JP US }
enum OrderSortKeys { ID PROCESSED_AT }
enum OrderDisplayFulfillmentStatus { UNFULFILLED PARTIALLY_FULFILLED FULFILLED }
enum FulfillmentStatus { SUCCESS CANCELLED ERROR FAILURE }
enum FulfillmentDisplayStatus { CANCELED DELIVERED FULFILLED IN_TRANSIT PICKED_UP }
enum OrderTransactionKind { REFUND VOID }
enum OrderTransactionStatus { SUCCESS PENDING AWAITING_RESPONSE FAILURE ERROR UNKNOWN }
enum ProductStatus { ACTIVE ARCHIVED DRAFT UNLISTED }
input CustomerIdentifierInput { phoneNumber: String }

type QueryRoot {
  orders(query: String, first: Int, after: String, sortKey: OrderSortKeys, reverse: Boolean): OrderConnection!
  order(id: ID!): Order
  customerByIdentifier(identifier: CustomerIdentifierInput!): Customer
  products(query: String, first: Int, after: String): ProductConnection!
  product(id: ID!): Product
  shop: Shop!
  currentAppInstallation: AppInstallation!
}
type PageInfo { hasNextPage: Boolean! endCursor: String }
type OrderConnection { nodes: [Order!]! pageInfo: PageInfo! }
type LineItemConnection { nodes: [LineItem!]! pageInfo: PageInfo! }
type ShippingLineConnection { nodes: [ShippingLine!]! pageInfo: PageInfo! }
type OrderTransactionConnection { nodes: [OrderTransaction!]! pageInfo: PageInfo! }
type ProductConnection { nodes: [Product!]! pageInfo: PageInfo! }
type ProductVariantConnection { nodes: [ProductVariant!]! pageInfo: PageInfo! }

type Shop { name: String! currencyCode: CurrencyCode! }
type AppInstallation { accessScopes: [AccessScope!]! }
type AccessScope { handle: String! }
type MoneyV2 { amount: Decimal! currencyCode: CurrencyCode! }
type MoneyBag { presentmentMoney: MoneyV2! }

type Order {
  id: ID! name: String! confirmationNumber: String processedAt: DateTime! cancelledAt: DateTime
  displayFulfillmentStatus: OrderDisplayFulfillmentStatus! taxesIncluded: Boolean!
  email: String phone: String customer: Customer
  shippingAddress: MailingAddress billingAddress: MailingAddress
  totalReceivedSet: MoneyBag!
  lineItems(first: Int, after: String): LineItemConnection!
  shippingLines(first: Int): ShippingLineConnection!
  fulfillments: [Fulfillment!]!
  refunds: [Refund!]!
}
type Customer { id: ID! firstName: String lastName: String defaultPhoneNumber: CustomerPhoneNumber }
type CustomerPhoneNumber { phoneNumber: String! }
type MailingAddress { name: String phone: String countryCodeV2: CountryCode }
type LineItem {
  title: String! variantTitle: String sku: String quantity: Int! currentQuantity: Int!
  originalTotalSet: MoneyBag! discountAllocations: [DiscountAllocation!]! taxLines: [TaxLine!]!
}
type DiscountAllocation { allocatedAmountSet: MoneyBag! }
type TaxLine { priceSet: MoneyBag! }
type ShippingLine { discountedPriceSet: MoneyBag! taxLines: [TaxLine!]! }
type Fulfillment {
  status: FulfillmentStatus! displayStatus: FulfillmentDisplayStatus createdAt: DateTime!
  deliveredAt: DateTime estimatedDeliveryAt: DateTime trackingInfo: [FulfillmentTrackingInfo!]!
}
type FulfillmentTrackingInfo { company: String number: String url: URL }
type Refund { createdAt: DateTime transactions(first: Int): OrderTransactionConnection! }
type OrderTransaction { kind: OrderTransactionKind! status: OrderTransactionStatus! amountSet: MoneyBag! }

type Product {
  id: ID! handle: String! title: String! status: ProductStatus! descriptionHtml: HTML! productType: String!
  tags: [String!]! publishedAt: DateTime onlineStoreUrl: URL featuredMedia: Media
  variants(first: Int, after: String): ProductVariantConnection!
}
interface Media { preview: MediaPreviewImage }
type MediaImage implements Media { preview: MediaPreviewImage }
type MediaPreviewImage { image: Image }
type Image { url: URL! }
type ProductVariant {
  sku: String price: Money! compareAtPrice: Money availableForSale: Boolean! inventoryQuantity: Int
  inventoryItem: InventoryItem! selectedOptions: [SelectedOption!]!
}
type InventoryItem { tracked: Boolean! }
type SelectedOption { name: String! value: String! }
""")


def requested_cost(document, variables):
    """A scalar costs nothing, an object one point, and a connection two and its nodes times `first`."""
    fragments = {each.name.value: each for each in document.definitions if each.kind == "fragment_definition"}

    def cost(node, page_size=1):
        total = 0
        for field in node.selection_set.selections:
            if field.kind == "fragment_spread":
                total += cost(fragments[field.name.value], page_size)
            elif field.selection_set and field.name.value != "pageInfo":
                given = {each.name.value: each.value for each in field.arguments or ()}
                if "first" in given:
                    total += 2 + cost(field, graphql.value_from_ast_untyped(given["first"], variables))
                else:
                    total += (1 + cost(field)) * (page_size if field.name.value == "nodes" else 1)
        return total

    return cost(graphql.get_operation_ast(document))


def actual_cost(data):
    """The objects that came back."""
    if isinstance(data, list):
        return sum(map(actual_cost, data))
    return 1 + actual_cost(list(data.values())) if isinstance(data, dict) else 0
