"""Product files: owners' own sheets, Shopify's and WooCommerce's exports, and JSON."""
