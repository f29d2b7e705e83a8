"""What tools/seed.py fills a site with. Rows are made as the product makes them, and stored in bulk."""
