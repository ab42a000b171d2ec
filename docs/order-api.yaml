openapi: 3.1.0
info:
  title: Huoji order API
  version: "1"
  description: What a shop's own system serves, for Huoji to look up and refund its orders.
security:
  - token: []
paths:
  /orders:
    get:
      operationId: findOrders
      summary: A customer's orders, or those with a phone number, newest first
      description: Huoji sends exactly one of `customer_id` and `phone`.
      parameters:
        - { name: customer_id, in: query, schema: { type: string } }
        - name: phone
          in: query
          description: A mainland mobile number as 11 digits, any other as + and its digits.
          schema: { type: string }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, default: 10 } }
      responses:
        "200":
          description: The orders, if any.
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties:
                  orders: { type: array, items: { $ref: "#/components/schemas/Order" } }
  /orders/{order_id}:
    get:
      operationId: getOrder
      summary: One order
      parameters:
        - name: order_id
          in: path
          required: true
          description: >
            In upper case and without a leading `#`. Match it in any case. You may also match it without its
            dashes, underscores and spaces, or as a tracking number, where only one order fits.
          schema: { type: string, maxLength: 64 }
      responses:
        "200":
          description: The order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Order" }
        "404":
          description: There is no such order.
  /refunds:
    post:
      operationId: refund
      summary: Make a refund, or report on the one made under this key
      description: >
        Huoji repeats the same request under the same key until the answer is `paid` or `rejected`.
        Any other outcome, such as a time-out or an error status, leaves the refund unknown.
      parameters:
        - { name: Idempotency-Key, in: header, required: true, schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/RefundRequest" }
      responses:
        "200":
          description: The refund's present state.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RefundAnswer" }
  /products:
    get:
      operationId: listProducts
      summary: Optional. Everything that is published for sale, a page at a time
      description: Huoji reads every page every few minutes, and withdraws what is no longer listed.
      parameters:
        - { name: cursor, in: query, description: The last page's `next_cursor`., schema: { type: string } }
      responses:
        "200":
          description: One page, of at most 1 MB.
          content:
            application/json:
              schema:
                type: object
                required: [products]
                properties:
                  products: { type: array, items: { $ref: "#/components/schemas/Product" } }
                  next_cursor: { type: [string, "null"], description: Absent or null on the last page. }
        "404":
          description: The system serves no products.
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  schemas:
    Order:
      type: object
      required: [order_id, paid, currency, status]
      properties:
        order_id: { type: string, minLength: 1, maxLength: 64 }
        customer_id: { type: [string, "null"], description: The id that link codes are made for. }
        customer_name: { type: [string, "null"] }
        phone: { type: [string, "null"], description: A proof. Leave a masked or virtual number out. }
        country: { type: [string, "null"], description: "Such as US, for a phone without its country code." }
        email: { type: [string, "null"], description: A proof. }
        items:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: { type: string }
              quantity: { type: integer, default: 1 }
              variant: { type: [string, "null"], description: "Such as Black / L." }
              sku: { type: [string, "null"] }
              paid:
                type: [integer, "null"]
                minimum: 0
                description: Minor units for the whole line. Give it on every line or on none.
        paid: { type: integer, minimum: 0, description: "Minor units: 39900 is ¥399. Zero when unpaid." }
        postage: { type: [integer, "null"], minimum: 0, description: The part of `paid` that was for delivery. }
        already_refunded:
          type: integer
          minimum: 0
          default: 0
          description: Minor units, with Huoji's refunds from the moment you accept them.
        currency: { type: string, pattern: "^[A-Z]{3}$" }
        status: { enum: [pending, shipped, delivered, cancelled, refunded] }
        ordered_at: { type: [string, "null"], format: date-time }
        shipped_at: { type: [string, "null"], format: date-time }
        delivered_at: { type: [string, "null"], format: date-time, description: Starts the return window. }
        parcels:
          type: array
          items:
            type: object
            properties:
              courier: { type: string }
              tracking_number: { type: string }
    Product:
      type: object
      description: Customers may be told anything in it.
      required: [id, name, currency, variants]
      properties:
        id: { type: string, minLength: 1 }
        name: { type: string, minLength: 1, maxLength: 300 }
        currency: { type: string, pattern: "^[A-Z]{3}$" }
        description: { type: [string, "null"], description: Plain text or HTML. }
        category: { type: [string, "null"] }
        tags: { type: array, items: { type: string } }
        attributes: { type: object, additionalProperties: { type: string } }
        url: { type: [string, "null"] }
        picture: { type: [string, "null"], description: Its web address. }
        variants: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Variant" } }
    Variant:
      type: object
      properties:
        sku: { type: [string, "null"] }
        options: { type: object, additionalProperties: { type: string }, description: "Such as Size: M." }
        price: { type: [integer, "null"], minimum: 0, description: "What a buyer pays, in minor units." }
        list_price: { type: [integer, "null"], minimum: 0, description: The struck-out price. }
        stock: { type: [integer, "null"], description: The count. }
        availability:
          enum: [in_stock, few_left, preorder, sold_out, unknown, null]
          description: For stock that is not counted. Without it, the count decides.
        picture: { type: [string, "null"] }
    RefundRequest:
      type: object
      required: [reference, order_id, kind, amount, currency]
      properties:
        reference: { type: string, description: What the customer was told. }
        order_id: { type: string, description: As your system spells it. }
        kind:
          enum: [cancel, stop_parcel, return_goods, money_only]
          description: Reject `cancel` if the order has shipped. For the next two, staff have the goods.
        amount: { type: integer, minimum: 1, description: Minor units. }
        currency: { type: string }
        items:
          type: array
          description: Only when the refund is for some of the order's items. `kind` is then `money_only`.
          items:
            type: object
            properties:
              name: { type: string }
              variant: { type: string }
              sku: { type: string }
              quantity: { type: integer }
        items_kind:
          enum: [cancel, stop_parcel, return_goods, money_only]
          description: What `kind` would say, for those items alone.
    RefundAnswer:
      type: object
      required: [status]
      properties:
        status:
          enum: [processing, paid, rejected]
          description: "`rejected` promises that no money has moved, or ever will, under this key."
        reason: { type: [string, "null"] }
