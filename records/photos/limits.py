MOST_BYTES = 10 * 2**20
MOST_PIXELS = 52_000_000  # What is sold as 50 megapixels is a little more.
LONGEST_SIDE = 1600  # Of what is kept.
THUMBNAIL_SIDE = 240
MOST_SECONDS = 30
MOST_MEMORY = 1200 * 2**20  # The largest WebP is held four times over as it is decoded.
