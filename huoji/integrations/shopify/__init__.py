"""A Shopify store's orders and products, read through the Admin GraphQL API."""
