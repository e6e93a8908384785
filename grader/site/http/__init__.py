"""The site's routes, and who may use them."""
